import * as z from 'zod';
import { groupBy } from '../text/group-by.js';
import { notCheckedTexts } from '../text/not-checked.js';
import { count } from '../text/words.js';
import { riskSchema } from './risk.js';
import { silenceSchema } from './silence.js';

/** Worst first: the verdicts, and the want of one. */
export const RISK_STATES = ['will-fail', 'at-risk', 'unknown', 'not-judged', 'clear'] as const;

/** A risk as lists show it. A row without `id` stands for groups, or clusters, that could not be named. */
export const listedRiskSchema = riskSchema
  .partial({ id: true, cluster: true, group: true, groupType: true, mayGrow: true, amis: true, judgedAt: true })
  .extend({
    verdict: z.enum(RISK_STATES),
    stale: z.boolean().describe('It is more than an hour past its next judgement.'),
    silencedBy: silenceSchema.optional(),
  });

export type RiskRow = z.infer<typeof listedRiskSchema>;

/** Silenced ones go after the others that need a look. Of one verdict: those that fail already, then those that can. */
export function worstRiskFirst(a: RiskRow, b: RiskRow): number {
  const rankOf = ({ verdict, silencedBy }: RiskRow) =>
    silencedBy ? RISK_STATES.indexOf('clear') - 0.5 : RISK_STATES.indexOf(verdict);
  const urgencyOf = ({ finding, mayGrow }: RiskRow) => (finding ? 2 : mayGrow === false ? 0 : 1);
  return rankOf(a) - rankOf(b) || urgencyOf(b) - urgencyOf(a);
}

/** A sentence for each read that the verdicts had to do without, commonest first. */
export function skippedChecksOf(rows: readonly RiskRow[]): string[] {
  const skipped = rows.flatMap(({ id, verdict, unchecked }) =>
    !id || verdict === 'unknown' ? [] : groupBy(unchecked, ({ call }) => call).map(([first]) => first),
  );
  return groupBy(skipped, ({ call }) => call)
    .sort((a, b) => b.length - a.length)
    .map((same) => `Not checked in ${count(same.length, 'group')}: ${notCheckedTexts([same[0]])}.`);
}
