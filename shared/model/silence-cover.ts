import * as z from 'zod';
import { count, listOf } from '../text/words.js';
import { SEVERITIES } from './finding.js';
import type { Matchers } from './silence.js';

const placeSchema = z.object({
  account: z.string(),
  accountName: z.string().optional(),
  region: z.string(),
  cluster: z.string().optional(),
});

const coveredSchema = placeSchema.extend({
  id: z.string(),
  severity: z.enum(SEVERITIES),
  group: z.string().optional(),
  summary: z.string(),
});

const some = <T extends z.ZodType>(item: T) =>
  z.object({ count: z.int(), items: z.array(item).describe('The first of them.') });

/** What a silence with some matchers holds now, and where it would hold what comes. */
export const silenceCoverSchema = z.object({
  findings: some(coveredSchema).describe('Open findings, worst first.'),
  gaps: some(coveredSchema).describe('Coverage gaps that are open.'),
  risks: some(coveredSchema).describe('Groups that will fail.'),
  clusters: some(placeSchema).describe('The known clusters in which it would hold future alerts.'),
  notRead: z.array(z.string()).describe('What could not be read. With any, the counts are lower bounds.'),
});

export type SilenceCover = z.infer<typeof silenceCoverSchema>;
export type CoveredPlace = z.infer<typeof placeSchema>;
export type CoveredAlert = z.infer<typeof coveredSchema>;

export interface CoveringSilence {
  matchers: Matchers;
  isSaved: boolean;
}

export const DEPLOY_FOR_COVERS = 'To see what silences cover, deploy this version of Rollcall.';

/** "2 open findings and 1 risk", or "nothing now". */
export function coveredNowText({ findings, gaps, risks, notRead }: SilenceCover): string {
  const parts = [
    findings.count > 0 && count(findings.count, 'open finding'),
    gaps.count > 0 && count(gaps.count, 'coverage gap'),
    risks.count > 0 && count(risks.count, 'risk'),
  ].filter((part) => part !== false);
  if (notRead.length > 0) return parts.length > 0 ? `at least ${listOf(parts)}` : 'nothing in what could be read';
  return listOf(parts) || 'nothing now';
}

export const coverHeadline = (cover: SilenceCover, { isSaved }: CoveringSilence): string =>
  `${isSaved ? 'Covers' : 'Would cover'} ${coveredNowText(cover)}.`;

const WHOLE_CLUSTER: readonly string[] = ['account', 'region', 'cluster'];

/** The one finding, gap or risk that the matchers name. */
export const onlyIdOf = ({ finding }: Matchers): string | undefined => (finding?.includes('*') ? undefined : finding);

/** A sentence on the alerts that are yet to come, without its full stop. */
export function coveredLaterText({ clusters, notRead }: SilenceCover, { matchers, isSaved }: CoveringSilence): string {
  const holds = isSaved ? 'It holds' : 'It would hold';
  if (onlyIdOf(matchers)) return `${holds} nothing else, now or later`;
  if (clusters.count === 0) return `No ${notRead.length > 0 ? 'cluster that could be read' : 'known cluster'} matches`;
  const isWhole = Object.entries(matchers).every(([name, value]) => !value || WHOLE_CLUSTER.includes(name));
  return `${holds} ${isWhole ? 'every future alert' : 'future alerts that match'} in ${count(clusters.count, 'cluster')}`;
}
