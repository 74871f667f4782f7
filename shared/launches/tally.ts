import { HOUR_MS } from '../model/time.js';
import { addHistogram, addTime, type Histogram } from './histogram.js';
import {
  LAPSES,
  LAUNCH_OUTCOMES,
  LAUNCH_TRAITS,
  type Lapse,
  type LaunchOutcome,
  type LaunchRecord,
  type LaunchTraits,
  wastedSecondsOf,
} from './record.js';

/** Each launch has one outcome. The lapses are parts of `ready`. */
export interface LaunchSums extends Record<LaunchOutcome | Lapse, number> {
  wastedSeconds: number;
  /** These hold only the times that are known. */
  registerSeconds: Histogram;
  readySeconds: Histogram;
}

/** The launches of one combination of traits in one period. */
export interface LaunchTally extends LaunchTraits, LaunchSums {
  /** When the period starts, in epoch milliseconds. Of a window that is one period, the hour of the first launch. */
  periodAt: number;
}

const SUMMED = [...LAUNCH_OUTCOMES, ...LAPSES, 'wastedSeconds'] as const;

export const launchedIn = (sums: LaunchSums): number => LAUNCH_OUTCOMES.reduce((all, one) => all + sums[one], 0);

export const periodOf = (at: number, periodMs = HOUR_MS): number => at - (at % periodMs);

const noSums = (): LaunchSums => ({
  ready: 0,
  failed: 0,
  pending: 0,
  excused: 0,
  unknown: 0,
  lost: 0,
  faltering: 0,
  unconfirmed: 0,
  wastedSeconds: 0,
  registerSeconds: {},
  readySeconds: {},
});

function addSums(sums: LaunchSums, part: LaunchSums): LaunchSums {
  for (const name of SUMMED) if (part[name]) sums[name] += part[name];
  addHistogram(sums.registerSeconds, part.registerSeconds);
  addHistogram(sums.readySeconds, part.readySeconds);
  return sums;
}

function addRecord(sums: LaunchSums, record: LaunchRecord, now: number): LaunchSums {
  sums[record.outcome] += 1;
  if (record.lapse) sums[record.lapse] += 1;
  sums.wastedSeconds += wastedSecondsOf(record, now);
  addTime(sums.registerSeconds, record.registerSeconds);
  addTime(sums.readySeconds, record.readySeconds);
  return sums;
}

export const mergeSums = (parts: readonly LaunchSums[]): LaunchSums => parts.reduce(addSums, noSums());

/** `now` ends the waste of those that still run. */
export const sumsOf = (records: readonly LaunchRecord[], now: number): LaunchSums =>
  records.reduce((sums, record) => addRecord(sums, record, now), noSums());

/** How finely launches are told apart. The coarser, the less memory a long window takes. */
export interface TallyGrain {
  /** An hour, unless given; `Infinity` for one period. Launches that are stored as sums go no finer than the hour. */
  periodMs?: number;
  /** Without it, all of them. A tally's other traits are those of any one of its launches. */
  traits?: readonly (keyof LaunchTraits)[];
  /** Such launches get tallies of their own, whatever the traits. */
  isUnrecorded?(launch: LaunchTraits, periodAt: number, periodMs: number): boolean;
}

/** Keeps one tally for each combination of traits and period. A launch belongs to the period in which it was launched. */
export function openTallies({ periodMs = HOUR_MS, traits = LAUNCH_TRAITS, isUnrecorded }: TallyGrain) {
  const tallies = new Map<string, LaunchTally>();
  function tallyOf(launch: LaunchTraits, at: number): LaunchTally {
    const isOnePeriod = periodMs === Infinity;
    const periodAt = periodOf(at, isOnePeriod ? HOUR_MS : periodMs);
    const period = isOnePeriod || [periodAt, isUnrecorded?.(launch, periodAt, periodMs)];
    const key = JSON.stringify([period, traits.map((name) => launch[name])]);
    const { account, region, cluster, group, team, ami, amiName, type, zone, capacityType } = launch;
    const tally =
      tallies.get(key) ??
      Object.assign(noSums(), {
        account,
        region,
        cluster,
        group,
        team,
        ami,
        amiName,
        type,
        zone,
        capacityType,
        periodAt,
      });
    tally.periodAt = Math.min(tally.periodAt, periodAt);
    tallies.set(key, tally);
    return tally;
  }
  return {
    addTallies(parts: readonly LaunchTally[]): void {
      for (const part of parts) addSums(tallyOf(part, part.periodAt), part);
    },
    addRecords(records: readonly LaunchRecord[], now: number): void {
      for (const record of records) addRecord(tallyOf(record, record.launchedAt), record, now);
    },
    all: (): LaunchTally[] => [...tallies.values()],
  };
}

/** The records' tallies, merged with `earlier` ones. */
export function talliesOf(
  records: readonly LaunchRecord[],
  now: number,
  grain: TallyGrain = {},
  earlier: readonly LaunchTally[] = [],
): LaunchTally[] {
  const tallies = openTallies(grain);
  tallies.addTallies(earlier);
  tallies.addRecords(records, now);
  return tallies.all();
}
