import * as z from 'zod';
import { clusterAccessSchema } from './cluster-access.js';

/** Best first. */
export const COVERAGE_STATUSES = ['full', 'aws-only', 'blind'] as const;
const COVERAGE_REASONS = [
  'unauthorized',
  'forbidden',
  'unreachable',
  'no-credentials',
  'role-not-assumable',
  'denied',
  'error',
] as const;

/** One row for each cluster; one without `cluster` where an account or region could not be read. */
export const coverageSchema = z.object({
  account: z.string(),
  accountName: z.string().optional(),
  region: z.string(),
  cluster: z.string().optional(),
  flavour: z.string().optional(),
  team: z.string().optional(),
  /** Those of the cluster's tags that routes match. */
  tags: z.record(z.string(), z.string()).optional(),
  status: z.enum(COVERAGE_STATUSES),
  reason: z.enum(COVERAGE_REASONS).optional(),
  /** What happened. */
  detail: z.string().optional(),
  /** What cannot be detected here. A `full` row has it too when a side read, such as the autoscaler's, failed. */
  undetectable: z.string().optional(),
  /** Prose, and commands on lines of their own that start with two spaces. */
  fix: z.string().optional(),
  /** Running instances, those matched with a Node, and those that could not be verified. */
  instances: z.number(),
  matched: z.number(),
  unverified: z.number(),
  /** What `rollcall onboard` needs: whoever reads a deployment's coverage has no credentials in its accounts. */
  access: clusterAccessSchema.optional(),
  /** The setting, where it names any, so that `rollcall onboard` prints their Roles. */
  podNamespaces: z.array(z.string()).optional(),
  /** Set when the RBAC manifest is confined: the namespaces whose Deployments and DaemonSets could be listed. */
  confinedTo: z.array(z.string()).optional(),
});

export type Coverage = z.infer<typeof coverageSchema>;
export type CoverageReason = (typeof COVERAGE_REASONS)[number];

/** The region of the row that says that an account's regions could not be listed. */
export const ALL_REGIONS = 'all';

type Sight = Pick<Coverage, 'undetectable'> & { status: string };

/** The instances and Nodes were read, and something beside them was not. */
export const isPartlyRead = ({ status, undetectable }: Sight): boolean => status === 'full' && Boolean(undetectable);

/** A failure here can be missed. */
export const isGap = (row: Sight): boolean => row.status !== 'full' || isPartlyRead(row);

/** What could not be read may hold the region or cluster that was asked for. */
export const mayHold = (
  row: Pick<Coverage, 'region' | 'cluster'>,
  { region, cluster }: Partial<Pick<Coverage, 'region' | 'cluster'>>,
): boolean =>
  (!region || row.region === region || row.region === ALL_REGIONS) &&
  (!cluster || !row.cluster || row.cluster === cluster);

/** Coverage that has been blind, or worse than it once was, for three sweeps running. It alerts as a finding does. */
const coverageGapSchema = z.object({
  id: z.string(),
  status: z.enum(['open', 'resolved']),
  partition: z.string(),
  /** The row as it was when the gap opened. */
  coverage: coverageSchema,
  /** When the first of the three sweeps ran. */
  lostAt: z.iso.datetime(),
  openedAt: z.iso.datetime(),
  resolvedAt: z.iso.datetime().optional(),
  /** `removed`: the cluster is gone, or the scope is no longer audited. */
  resolution: z.enum(['restored', 'removed']).optional(),
});

export type CoverageGap = z.infer<typeof coverageGapSchema>;
