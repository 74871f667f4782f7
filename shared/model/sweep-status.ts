import * as z from 'zod';
import { count, listOf } from '../text/words.js';
import { coverageSchema } from './coverage.js';
import { findingSchema, RESOLUTION_TEXTS } from './finding.js';
import { duration } from './time.js';

const sweptFindingSchema = findingSchema.pick({ id: true, group: true, kind: true, resolution: true }).extend({
  outcome: z
    .enum(['failing', 'still-open', 'resolved'])
    .describe('`still-open`: the sweep saw neither the failure nor a recovery.'),
});

const sweptClusterSchema = coverageSchema.pick({ cluster: true, reason: true, instances: true, matched: true }).extend({
  outcome: z
    .enum(['not-seen', 'not-found', 'failing', 'still-open', 'resolved', 'partly-seen', 'healthy'])
    .describe('The first that applies. A row without `cluster` stands for clusters that could not be listed.'),
  isWhole: z.boolean().describe('The sweep read all that it asked for here.'),
  findings: z.array(sweptFindingSchema).describe('Those that are open, and those that the last sweep resolved.'),
});

export const sweepStatusSchema = z.object({
  account: z.string(),
  region: z.string(),
  state: z.enum(['not-requested', 'waiting', 'overdue', 'swept']),
  requestedAt: z.iso.datetime().optional(),
  sweptAt: z.iso.datetime().optional().describe('When the last sweep ended, even if it began before the request.'),
  clusters: z.array(sweptClusterSchema).describe('What the last sweep found. Empty unless the state is `swept`.'),
});

export type SweptFinding = z.infer<typeof sweptFindingSchema>;
export type ClusterOutcome = z.infer<typeof sweptClusterSchema>;
export type SweepStatus = z.infer<typeof sweepStatusSchema>;

export const isAwaited = ({ state }: SweepStatus): boolean => state === 'waiting' || state === 'overdue';

export const OVERDUE_ADVICE = 'The request still stands. To find out why it waits, run rollcall doctor.';

/** "Swept 2 s ago". */
export const sweptText = (sweptAt: string, now: string): string =>
  `Swept ${duration(Date.parse(now) - Date.parse(sweptAt))} ago`;

const STILL_OPEN = 'still open: it saw neither the failure nor a recovery';

function resolvedText(findings: readonly SweptFinding[]): string {
  const how = new Set(findings.flatMap(({ resolution }) => (resolution ? RESOLUTION_TEXTS[resolution] : [])));
  return how.size > 0 ? `resolved: ${[...how].join('; ')}` : 'resolved';
}

/** What a sweep made of a cluster, to follow "Swept 2 s ago, ". */
export function clusterOutcomeText({ outcome, reason, isWhole, findings, instances, matched }: ClusterOutcome): string {
  const groups = (of: SweptFinding['outcome']) =>
    listOf([...new Set(findings.filter((one) => one.outcome === of).map(({ group }) => group))]);
  switch (outcome) {
    case 'not-seen':
      return `could not look${reason ? ` (${reason})` : ''}, so it proves nothing`;
    case 'not-found':
      return 'no such cluster was found';
    case 'failing':
      return `still failing: ${groups('failing')}`;
    case 'still-open':
      return `${STILL_OPEN} in ${groups('still-open')}`;
    case 'resolved':
      return `${resolvedText(findings)}${isWhole ? '' : '. The cluster was only partly seen'}`;
    case 'partly-seen':
      return `no findings, but the cluster was only partly seen${reason ? ` (${reason})` : ''}`;
    case 'healthy':
      return matched < instances
        ? `no findings so far, with ${matched} of ${count(instances, 'instance')} joined`
        : 'healthy';
  }
}

/** The same for one of its findings. One that the sweep does not list was resolved before it. */
export function findingOutcomeText(cluster: ClusterOutcome, id: string): string {
  if (cluster.outcome === 'not-seen' || cluster.outcome === 'not-found') return clusterOutcomeText(cluster);
  const finding = cluster.findings.find((one) => one.id === id);
  if (finding && finding.outcome !== 'resolved') return finding.outcome === 'failing' ? 'still failing' : STILL_OPEN;
  const others = cluster.findings.filter(({ outcome }) => outcome !== 'resolved').length;
  const rest = others > 0 ? `. The cluster has ${count(others, 'other open finding')}` : '';
  if (finding) return `${resolvedText([finding])}${rest}`;
  return `${cluster.isWhole ? 'not failing now' : 'not seen failing, but the cluster was only partly seen'}${rest}`;
}
