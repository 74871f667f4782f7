// What is known of one AMI's launches: the evidence that the gate judges.

import { countIn } from '../launches/histogram.js';
import { isWithin, type LaunchHistory } from '../launches/history.js';
import type { LaunchRecord, LaunchTraits } from '../launches/record.js';
import { type LaunchSums, type LaunchTally, launchedIn, mergeSums, sumsOf } from '../launches/tally.js';
import { isPartlyRead } from '../model/coverage.js';
import { clusterKey } from '../model/fleet.js';
import { iso } from '../model/time.js';
import { isAmiNamed } from '../text/ami.js';
import { groupBy } from '../text/group-by.js';
import { listOf } from '../text/words.js';
import type { Rollout, RolloutCounts } from './answers.js';
import { basisOf, type LaunchFilter, mayBeNamed, select } from './selection.js';

const MAX_FAILING_GROUPS = 20;
const MAX_NAMED = 5;

export interface RolloutQuestion extends LaunchFilter {
  ami: string;
  splitAt?: number;
}

const hasTurnedNotReady = ({ lapse, kind }: LaunchRecord) => lapse === 'faltering' && kind === 'not-ready';

const groupOf = ({ account, region, cluster, group }: LaunchTraits) =>
  JSON.stringify([account, region, cluster, group]);

/** A faltering launch has not ended, so it is among `records`. */
function countsOf(sums: LaunchSums, records: readonly LaunchRecord[]): RolloutCounts {
  const { ready, failed, lost, faltering, unconfirmed, excused, registerSeconds, readySeconds } = sums;
  const notReady = records.filter(hasTurnedNotReady).length;
  return {
    working: ready - lost - faltering - unconfirmed,
    failed,
    lost,
    notReady,
    pending: sums.pending + faltering - notReady,
    unknown: sums.unknown + unconfirmed,
    excused,
    untimed: ready - Math.min(ready, Math.max(countIn(registerSeconds), countIn(readySeconds))),
    readySeconds,
  };
}

function failuresOf(tallies: readonly LaunchTally[], records: readonly LaunchRecord[]): Rollout['failures'] {
  const broken = records.filter((one) => one.outcome === 'failed' || one.lapse === 'lost' || hasTurnedNotReady(one));
  const byGroup = new Map(groupBy(broken, groupOf).map((same) => [groupOf(same[0]), same]));
  return groupBy(tallies, groupOf)
    .map((same) => {
      const { account, region, cluster, group } = same[0];
      const own = byGroup.get(groupOf(same[0])) ?? [];
      const { failed, lost, notReady } = countsOf(mergeSums(same), own);
      const instances = own.slice(0, MAX_NAMED).map(({ id }) => id);
      return { account, region, cluster, group, count: failed + lost + notReady, instances };
    })
    .filter(({ count }) => count > 0)
    .sort((a, b) => b.count - a.count)
    .slice(0, MAX_FAILING_GROUPS);
}

const mostLaunched = (tallies: readonly LaunchTally[]): string[] =>
  groupBy(tallies, ({ ami, amiName }) => amiName ?? ami)
    .map((same) => ({ name: same[0].amiName ?? same[0].ami, launched: launchedIn(mergeSums(same)) }))
    .sort((a, b) => b.launched - a.launched)
    .slice(0, MAX_NAMED)
    .map(({ name }) => name);

function undetectableIn({ coverage }: LaunchHistory, tallies: readonly LaunchTally[]): string[] {
  const reached = new Set(tallies.map(clusterKey));
  const rows = coverage.filter((row) => isPartlyRead(row) && reached.has(clusterKey(row)));
  return groupBy(rows, ({ undetectable = '' }) => undetectable)
    .slice(0, MAX_NAMED)
    .map((same) => `In ${listOf(same.map(({ cluster = '' }) => cluster))}: ${same[0].undetectable}`);
}

export function rolloutOf(history: LaunchHistory, { ami, splitAt, ...filter }: RolloutQuestion): Rollout {
  const there = select(history, filter);
  const isWanted = (launch: LaunchTraits) => isAmiNamed(ami, { id: launch.ami, name: launch.amiName });
  const tallies = there.tallies.filter(isWanted);
  const records = there.records.filter((one) => isWanted(one) && isWithin(one.launchedAt, { from: history.from }));
  const later = splitAt === undefined ? undefined : records.filter(({ launchedAt }) => launchedAt >= splitAt);
  const unnamed = there.tallies.filter((one) => mayBeNamed(ami, one));
  const firstLaunchAt = tallies.reduce((first, { periodAt }) => Math.min(first, periodAt), Infinity);
  return {
    ...basisOf(history, { ...filter, ami }),
    amis: groupBy(tallies, (one) => one.ami).map(([one]) => ({ id: one.ami, name: one.amiName, region: one.region })),
    otherAmis: tallies.length > 0 ? [] : mostLaunched(there.tallies),
    counts: countsOf(mergeSums(tallies), records),
    later: later && countsOf(sumsOf(later, history.to), later),
    unnamed: countsOf(mergeSums(unnamed), []),
    undetectable: undetectableIn(there, tallies),
    firstLaunchAt: tallies.length > 0 ? iso(firstLaunchAt) : undefined,
    failures: failuresOf(tallies, records),
  };
}
