import { expect, it } from 'vitest';
import { STAGE_TITLES } from '../../shared/model/finding.js';
import { RULES } from '../../shared/rules/registry.js';
import { tableOf, withSections } from './generated-section.js';

const codes = (names) => names.map((name) => `\`${name}\``).join(', ');

const entryOf = ({ id, cause, why, stage, kinds, needs, uses = [], yieldsTo = [] }) =>
  [
    `### ${id}`,
    `${cause.replace(/\.?$/, '.')} ${why}`,
    [
      `- Stage: ${STAGE_TITLES[stage]}. Explains: ${codes(kinds)}.`,
      needs.length > 0 && `- Needs: ${codes(needs)}.`,
      uses.length > 0 && `- Also reads: ${codes(uses)}.`,
      yieldsTo.length > 0 && `- Yields to: ${codes(yieldsTo)}.`,
    ]
      .filter(Boolean)
      .join('\n'),
  ].join('\n\n');

it('docs/rules.md is made from the rules', async () => {
  const index = tableOf(
    ['Rule', 'Cause'],
    RULES.map(({ id, cause }) => [`[\`${id}\`](#${id.replace('/', '')})`, cause]),
  );
  await expect(withSections('docs/rules.md', { index, rules: RULES.map(entryOf).join('\n\n') })).toMatchFileSnapshot(
    '../../docs/rules.md',
  );
});

it('each rule has an id of its own, and yields only to rules that exist and do not yield back', () => {
  const yields = (from, to) =>
    from !== to && from.yieldsTo?.some((pattern) => to.id.startsWith(pattern.replace('*', '')));
  expect(new Set(RULES.map(({ id }) => id)).size).toBe(RULES.length);
  expect(
    RULES.flatMap(({ yieldsTo = [] }) => yieldsTo).filter(
      (pattern) => !RULES.some(({ id }) => id.startsWith(pattern.replace('*', ''))),
    ),
  ).toEqual([]);
  expect(
    RULES.flatMap((a) => RULES.filter((b) => yields(a, b) && yields(b, a)).map((b) => `${a.id} and ${b.id}`)),
  ).toEqual([]);
});
