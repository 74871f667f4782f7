import { expect, it } from 'vitest';
import { PERMISSIONS, RESOURCES, type Switch } from '../../infra/permissions/actions.js';
import { tableOf, withSections } from './generated-section.js';

const WHEN: Record<Switch, string> = {
  readUserData: 'Unless `readUserData: false`',
  readConsoleOutput: 'Unless `readConsoleOutput: false`',
  organization: 'With `organization`',
  vpc: 'With `vpc`',
  kmsKeyArn: 'With `kmsKeyArn`',
  secrets: 'When a secret is named',
};

const cellsOf = ({ actions, on, why, needs }) => [
  actions.map((action) => `\`${action}\``).join(' '),
  RESOURCES[on],
  why,
  needs ? WHEN[needs] : 'Always',
];

it('keeps the tables of docs/security.md true', async () => {
  const header = ['Actions', 'On', 'Why', 'Granted'];
  const ofMember = PERMISSIONS.filter(({ roles }) => roles.includes('member'));
  const ofFunctions = (byAws: boolean) =>
    tableOf(
      ['Function', ...header],
      PERMISSIONS.filter((row) => !ofMember.includes(row) && Boolean(row.byAws) === byAws).map((row) => [
        row.roles.join(', '),
        ...cellsOf(row),
      ]),
    );
  const page = withSections('docs/security.md', {
    member: tableOf(header, ofMember.map(cellsOf)),
    functions: ofFunctions(false),
    'by-aws': ofFunctions(true),
  });
  await expect(page).toMatchFileSnapshot('../../docs/security.md');
});
