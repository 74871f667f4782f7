import type { LaunchRecord } from '../../launches/record.js';
import { isInstanceId } from '../../model/finding-names.js';
import { clusterKey } from '../../model/fleet.js';
import { iso } from '../../model/time.js';
import { findLaunches } from '../../store/launches.js';
import type { Table } from '../../store/table.js';
import { groupBy } from '../../text/group-by.js';
import { count, listOf } from '../../text/words.js';
import type { CoverageRow } from '../answers.js';
import { MAX_CLUSTERS_SEARCHED } from '../limits.js';
import type { SearchResult } from './answers.js';
import { isAmiMeant } from './matches.js';
import type { SearchPart } from './places.js';

function instanceResult(launch: LaunchRecord, row?: CoverageRow): SearchResult {
  const { id, account, region, cluster, group, outcome, lapse, launchedAt, endedAt } = launch;
  const story = {
    ready: lapse === 'lost' ? 'joined, and then stopped working' : 'joined',
    failed: 'failed to join',
    pending: 'was still within its grace at the last sweep',
    excused: 'is excused from joining',
    unknown: 'could not be checked',
  }[outcome];
  const place = { account, accountName: row?.accountName, region, cluster, group };
  const times = { launchedAt: iso(launchedAt), endedAt: endedAt === undefined ? undefined : iso(endedAt) };
  const why = `${id} ${story}.${endedAt === undefined ? '' : ' It no longer runs.'}`;
  return { type: 'instance', matched: 'instance', why, launch: { id, ...place, outcome, ...times } };
}

function clusterResult(running: [LaunchRecord, ...LaunchRecord[]], row: CoverageRow): SearchResult {
  const amis = [...new Set(running.map(({ ami, amiName }) => (amiName ? `${amiName} (${ami})` : ami)))];
  const why = `It has ${count(running.length, 'running instance')} of ${listOf(amis)}.`;
  return { type: 'cluster', matched: 'ami', why, coverage: { ...row, cluster: running[0].cluster } };
}

/** An instance that EC2 lists or lately did, whatever became of it; or the clusters that run an AMI. */
export async function searchLaunches(table: Table, text: string, rows: readonly CoverageRow[]): Promise<SearchPart> {
  const isInstance = isInstanceId(text);
  const isWanted = ({ id, ami, amiName, endedAt }: LaunchRecord) =>
    isInstance ? id === text : endedAt === undefined && isAmiMeant(text, ami, amiName);
  const { launches, isCut } = await findLaunches(table, isWanted, MAX_CLUSTERS_SEARCHED);
  const byCluster = new Map(rows.map((row) => [clusterKey(row), row]));
  const items = groupBy(launches, clusterKey).flatMap((same) => {
    const row = byCluster.get(clusterKey(same[0]));
    return isInstance ? instanceResult(same[0], row) : row ? clusterResult(same, row) : [];
  });
  return {
    items,
    notRead: isCut ? [`Only the launches of the first ${MAX_CLUSTERS_SEARCHED} clusters were read.`] : [],
  };
}
