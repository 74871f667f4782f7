import type { Counts, CoverageRow, FindingRow, Summary } from '../../../../shared/api/answers.js';
import { type GapRows, gapsOf } from '../../../../shared/api/gaps.js';
import { isGap } from '../../../../shared/model/coverage.js';
import { clusterKey } from '../../../../shared/model/fleet.js';
import { count } from '../../../../shared/text/words.js';
import type { FindingList } from './findings-reader.js';
import { byName } from './words.js';

export type ClusterRow = CoverageRow & { cluster: string };

/** What the first screen can say, from those of its reads that have answered. */
export interface FleetOverview {
  open: Counts & { total: number; silenced: number };
  brokenCount: number;
  /** More findings are open than could be counted. */
  isCut: boolean;
  /** Absent while coverage is not known. */
  seen?: {
    gaps: GapRows[];
    /** Fully covered, and without an open finding. */
    quiet: ClusterRow[];
    clusterCount: number;
  };
  isUnaudited: boolean;
}

function countsOf(findings: readonly FindingRow[]): FleetOverview['open'] {
  const counts = { critical: 0, warning: 0, info: 0, total: findings.length, silenced: 0 };
  for (const { severity, silencedBy } of findings) {
    counts[severity]++;
    if (silencedBy) counts.silenced++;
  }
  return counts;
}

export function fleetOf(list: FindingList, summary?: Summary, rows?: CoverageRow[]): FleetOverview {
  // A whole list is counted itself, so that the figures never disagree with the rows under them.
  const isWhole = !list.hasMore && !list.isPartial;
  const counted = isWhole ? undefined : summary;
  const broken = new Set([...list.findings, ...(counted?.clusters ?? [])].map(clusterKey));
  const isCut = !isWhole && (counted?.truncated ?? true);
  const clusters = (rows ?? []).filter((row): row is ClusterRow => row.cluster !== undefined);
  const quiet = isCut ? [] : clusters.filter((row) => !isGap(row) && !broken.has(clusterKey(row)));
  return {
    open: counted?.open ?? countsOf(list.findings),
    brokenCount: broken.size,
    isCut,
    seen: rows && {
      gaps: gapsOf(rows),
      quiet: quiet.sort((a, b) => byName(a.cluster, b.cluster)),
      clusterCount: new Set([...broken, ...clusters.map(clusterKey)]).size,
    },
    isUnaudited: summary?.scopes === 0 && broken.size === 0,
  };
}

export function headlineOf({ brokenCount, isCut, seen, isUnaudited }: FleetOverview, coverageError?: string): string {
  if (isUnaudited) return 'Nothing is audited yet';
  const atLeast = isCut ? 'At least ' : '';
  const have = `${brokenCount === 1 ? 'has' : 'have'} open findings`;
  if (!seen) {
    const unread = coverageError ? 'could not be read' : 'has not been read yet';
    return brokenCount > 0
      ? `${atLeast}${count(brokenCount, 'cluster')} ${have}, and coverage ${unread}`
      : `Coverage ${unread}`;
  }
  const gaps = seen.gaps.length > 0 ? `, with ${count(seen.gaps.length, 'gap')} in coverage` : '';
  if (seen.clusterCount === 0) return `No cluster has been found${gaps}`;
  const clusters = count(seen.clusterCount, 'cluster');
  return brokenCount > 0
    ? `${atLeast}${brokenCount} of ${clusters} ${have}${gaps}`
    : `No open findings in ${clusters}${gaps}`;
}
