import * as z from 'zod';
import type { Coverage } from './coverage.js';
import { causeSchema, uncheckedSchema } from './finding.js';
import type { ClusterUpgrade } from './insight.js';

/** Worst first. */
export const FORECAST_VERDICTS = ['will-fail', 'unknown', 'at-risk', 'clear'] as const;

const texts = z.array(z.string());

/** Whether one group's next machine would join. */
const groupForecastSchema = z.object({
  account: z.string(),
  accountName: z.string().optional(),
  region: z.string(),
  cluster: z.string(),
  group: z.string(),
  groupType: z.enum(['managed', 'karpenter', 'auto-mode', 'kops', 'auto-scaling', 'none']),
  team: z.string().optional(),
  /** Those of the cluster's tags that routes match. */
  tags: z.record(z.string(), z.string()).optional(),
  verdict: z.enum(FORECAST_VERDICTS),
  /** Firmest first. One that holds in only some of the group's subnets lists them. */
  causes: z.array(causeSchema),
  unchecked: z.array(uncheckedSchema),
  mayGrow: z.boolean(),
  fingerprint: z.string(),
  subnets: texts,
  /** Present when launches fail in some of `subnets` and not in the others. */
  failingSubnets: texts.optional(),
  /** The OS families of its AMIs, and the bootstrappers that its user data calls, as far as they are known. */
  os: texts,
  bootstrappers: texts,
  images: z.array(z.object({ id: z.string(), name: z.string().optional() })),
});

export type GroupForecast = z.infer<typeof groupForecastSchema>;
export type ForecastVerdict = GroupForecast['verdict'];

/** Numbers of groups. A group counts under each of its OS families, bootstrappers and causes. */
export interface ForecastTotals {
  verdicts: Record<ForecastVerdict, number>;
  os: Record<string, number>;
  bootstrappers: Record<string, number>;
  causes: Record<string, number>;
}

/** What `rollcall preflight --json` prints. */
export interface PreflightReport {
  version: 1;
  at: string;
  totals: ForecastTotals;
  /** Worst first. */
  groups: GroupForecast[];
  coverage: Coverage[];
  /** The change that the groups were judged under. */
  whatIf?: { to?: string; ami?: string };
  /** With `whatIf.to`, one for each cluster. */
  upgrades?: ClusterUpgrade[];
  /** Requests made, retries included. */
  calls: Record<string, number>;
}
