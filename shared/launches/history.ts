import type { Coverage } from '../model/coverage.js';
import { clusterKey } from '../model/fleet.js';
import { MINUTE_MS } from '../model/time.js';
import { groupBy } from '../text/group-by.js';
import type { LaunchRecord } from './record.js';
import { type LaunchTally, type TallyGrain, talliesOf } from './tally.js';

/** EC2 lists a terminated instance for about an hour. A look sees every launch of this long before it, and no more. */
export const LISTED_FOR_MS = 45 * MINUTE_MS;

/** A place and a time of which the launches are not all known. Without `cluster`, the whole scope. */
export interface BlindSpot extends Pick<Coverage, 'account' | 'region' | 'cluster' | 'team'> {
  /**
   * `aws-only`: launches are counted, and most outcomes are `unknown`. `blind` and `not-swept`: launches are missing.
   * `before-first-look`: only the instances that outlived the time are counted, so failures are missing.
   */
  reason: 'aws-only' | 'blind' | 'not-swept' | 'before-first-look';
  /** Absent when it is not known how long ago it began. */
  from?: number;
  /** Absent while it lasts. */
  to?: number;
}

/** Launch times, in epoch milliseconds, from `from` and before `to`. */
export interface LaunchWindow extends TallyGrain {
  from: number;
  to?: number;
}

/** All that is known of a window's launches, from a deployment or from one look. */
export interface LaunchHistory {
  source: 'deployment' | 'one-look';
  /** The window that was answered, which for a deployment may be rounded to the hour. */
  from: number;
  to: number;
  /** Every launch of the window, once. */
  tallies: LaunchTally[];
  /** Those of any age that are still known one by one: all that run, and those that ended in the last hours. */
  records: LaunchRecord[];
  /** Those that last, and those that overlap the window. */
  blindSpots: BlindSpot[];
  /** As it is now. */
  coverage: readonly Coverage[];
}

export const isWithin = (at: number, { from, to = Infinity }: LaunchWindow): boolean => from <= at && at < to;

export const overlaps = (spot: Pick<BlindSpot, 'from' | 'to'>, { from, to = Infinity }: LaunchWindow): boolean =>
  spot.to === undefined || (spot.to > from && (spot.from ?? 0) < to);

/** Tells whether a launch's cluster went unseen for a whole period, so that only what outlived it was counted. */
export function unrecordedIn(spots: readonly BlindSpot[]): NonNullable<TallyGrain['isUnrecorded']> {
  const byPlace = new Map(groupBy(spots, clusterKey).map((same) => [clusterKey(same[0]), same]));
  return (launch, at, periodMs) =>
    (byPlace.get(clusterKey(launch)) ?? []).some(
      ({ reason, from = 0, to = 0 }) => at + periodMs <= to && (from <= at || reason === 'before-first-look'),
    );
}

export const blindSpotsIn = (coverage: readonly Coverage[]): BlindSpot[] =>
  coverage.flatMap(({ account, region, cluster, team, status }) =>
    status === 'full' ? [] : { account, region, cluster, team, reason: status },
  );

/** From a scan's records and coverage. */
export function historyOfOneLook(
  records: LaunchRecord[],
  coverage: readonly Coverage[],
  window: LaunchWindow,
  now: number,
): LaunchHistory {
  const earlier = coverage.flatMap(({ account, region, cluster, team, status }): BlindSpot[] =>
    status === 'blind'
      ? []
      : [{ account, region, cluster, team, reason: 'before-first-look', to: now - LISTED_FOR_MS }],
  );
  const launched = records.filter(({ launchedAt }) => isWithin(launchedAt, window));
  return {
    source: 'one-look',
    from: window.from,
    to: window.to ?? now,
    tallies: talliesOf(launched, now, window),
    records,
    coverage,
    blindSpots: [...blindSpotsIn(coverage), ...earlier].filter((spot) => overlaps(spot, window)),
  };
}
