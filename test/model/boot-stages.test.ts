import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { bootStepsOf, consistentStages, failedAtStage } from '../../shared/model/boot-stages.js';
import { KINDS, STAGES } from '../../shared/model/finding.js';
import { traitsOf } from '../../shared/model/kinds.js';

const MARKS = { '+': 'passed', X: 'failed', '?': 'unknown', '.': 'not-reached' };
const stagesIn = (marks) =>
  [...marks].map((mark, i) => ({
    stage: STAGES[i],
    status: MARKS[mark],
    ...('+X'.includes(mark) && { detail: 'Seen' }),
  }));
const marksOf = (steps) =>
  steps.map(({ status }) => Object.keys(MARKS).find((mark) => MARKS[mark] === status)).join('');

describe('the story of a boot', () => {
  // The stages on the left are as the first release stored them.
  it.each([
    ['not-ready', 'X.+..+.', '++++++?X', 'Not Ready'],
    ['not-ready', '+++++++', '+++++++X', 'Stopped being Ready'],
    ['not-ready', '++++++X', '++++++X', 'Ready'],
    ['left-cluster', '++++++X', '++++++?X', 'Left the cluster'],
    ['degraded', '++++++X', '+++++++X', 'Degraded'],
    ['not-usable', '+++X.++', '+++++++X', 'Not usable'],
    ['never-registered', '++X+...', '++X?...', 'Ready'],
    ['never-registered', 'X+.+...', '++++??.', 'Ready'],
    ['never-registered', 'X......', 'X......', 'Ready'],
    ['never-registered', '+??X...', '+??X...', 'Ready'],
  ])('of a %s machine with %s is %s', (kind, stored, told, last) => {
    const steps = bootStepsOf(kind, stagesIn(stored));
    expect([marksOf(steps), steps.at(-1).title]).toEqual([told, last]);
  });

  it('keeps what a stage showed beyond the failure, for when the failure turns out to lie later', () => {
    const stages = consistentStages('never-registered', stagesIn('++X+...'));
    expect(bootStepsOf('never-registered', stages)[3]).toMatchObject({ text: 'in part', proof: 'Seen' });
    expect(marksOf(failedAtStage('never-registered', stages, 'authenticate', 'Refused'))).toBe('++++?X.');
  });

  it('never contradicts itself, whatever the proofs and the cause', () => {
    const kinds = fc.constantFrom(...KINDS.filter((kind) => traitsOf({ kind }).subject === 'instance'));
    const proofs = fc.array(fc.constantFrom('+', '?', '.'), { minLength: STAGES.length, maxLength: STAGES.length });
    const property = fc.property(kinds, proofs, fc.nat(STAGES.length), (kind, marks, failedAt) => {
      const stages = consistentStages(kind, stagesIn(marks.map((mark, at) => (at === failedAt ? 'X' : mark))));
      expect(consistentStages(kind, stages)).toEqual(stages);
      expect(marksOf(bootStepsOf(kind, stages))).toMatch(
        traitsOf({ kind }).duringBoot ? /^\+*\?*(X\?*\.*|\.?)$/ : /^\+{6}[+?]?X$/,
      );
    });
    fc.assert(property, { seed: 17, numRuns: 400 });
  });
});
