import type { LaunchHistory } from '../launches/history.js';
import type { LaunchRecord } from '../launches/record.js';
import { clusterKey } from '../model/fleet.js';
import { SECOND_MS } from '../model/time.js';
import type { FleetInventory } from './answers.js';
import { type Dimension, MAX_ROWS, rowsBy } from './dimensions.js';
import { basisOf, type LaunchFilter, select } from './selection.js';

/** `records` are oldest first. */
function stockOf(records: readonly LaunchRecord[], of: number, now: number): FleetInventory['total'] {
  const ageOf = (record?: LaunchRecord) => record && Math.max(0, Math.round((now - record.launchedAt) / SECOND_MS));
  const [oldest] = records;
  return {
    running: records.length,
    working: records.filter(({ outcome, lapse }) => outcome === 'ready' && !lapse).length,
    // Rounded down, so that 100 means that there is no straggler.
    percent: of > 0 ? Math.floor((10_000 * records.length) / of) / 100 : 0,
    clusters: new Set(records.map(clusterKey)).size,
    newestAgeSeconds: ageOf(records.at(-1)),
    medianAgeSeconds: ageOf(records[Math.floor(records.length / 2)]),
    oldestAgeSeconds: ageOf(oldest),
    oldest: oldest && {
      account: oldest.account,
      region: oldest.region,
      cluster: oldest.cluster,
      group: oldest.group,
      instance: oldest.id,
    },
  };
}

/** What runs at the end of the history's window, commonest first. An instance in a warm pool is not counted. */
export function inventoryOf(history: LaunchHistory, filter: LaunchFilter, by: Dimension[]): FleetInventory {
  const running = select(history, filter)
    .records.filter(({ endedAt, outcome }) => endedAt === undefined && outcome !== 'excused')
    .sort((a, b) => a.launchedAt - b.launchedAt || a.id.localeCompare(b.id));
  const rows = rowsBy(running, by)
    .map(({ traits, items }) => ({ ...traits, ...stockOf(items, running.length, history.to) }))
    .sort((a, b) => b.running - a.running || a.key.localeCompare(b.key));
  const basis = basisOf(history, filter, 'records');
  return {
    ...basis,
    blindSpots: basis.blindSpots.filter(({ to }) => to === undefined),
    by,
    rows: rows.slice(0, MAX_ROWS),
    omittedRows: Math.max(0, rows.length - MAX_ROWS),
    total: stockOf(running, running.length, history.to),
  };
}
