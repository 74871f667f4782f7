import { isGap, isPartlyRead, mayHold } from '../model/coverage.js';
import { clusterKey } from '../model/fleet.js';
import { groupBy } from '../text/group-by.js';
import type { CoverageRow } from './answers.js';
import { type ApiClient, collect } from './client.js';

/** Worst first. */
export const GAP_LEVELS = ['blind', 'stale', 'not-swept', 'aws-only', 'partly-read'] as const;
export const COVERAGE_LEVELS = [...GAP_LEVELS, 'full'] as const;

/** A row's status as people are shown it. Programs rely on `status`, in which a row that was partly read is `full`. */
export type CoverageLevel = (typeof COVERAGE_LEVELS)[number];

export const levelOf = (row: CoverageRow): CoverageLevel => (isPartlyRead(row) ? 'partly-read' : row.status);

export const byLevel = (a: CoverageRow, b: CoverageRow): number =>
  COVERAGE_LEVELS.indexOf(levelOf(a)) - COVERAGE_LEVELS.indexOf(levelOf(b));

/** One cluster's row, or those of the regions of one account in which not even the clusters are known. */
export type GapRows = [CoverageRow, ...CoverageRow[]];

export const gapKey = ({ account, region, cluster, status }: CoverageRow): string =>
  cluster ? clusterKey({ account, region, cluster }) : `${account} ${status}`;

/** Worst first. */
export const gapsOf = (rows: readonly CoverageRow[]): GapRows[] => groupBy(rows.filter(isGap).sort(byLevel), gapKey);

export type CoverageFilters = Partial<Record<'status' | 'account' | 'region' | 'cluster', string>>;

/** The cluster is matched here, since an older stack's filter drops the account that could not be read. */
export async function readCoverage(api: ApiClient, filters: CoverageFilters = {}): Promise<CoverageRow[]> {
  const { status, account, region, cluster } = filters;
  const rows = await collect(api.items<CoverageRow>('/coverage', { status, account, region }));
  return rows.filter((row) => mayHold(row, { cluster }));
}
