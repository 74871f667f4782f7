// Join figures over time.
import { type LaunchHistory, unrecordedIn } from '../launches/history.js';
import { EXACT_FOR_MS } from '../launches/ledger.js';
import { type LaunchTally, launchedIn, mergeSums } from '../launches/tally.js';
import { DAY_MS, HOUR_MS, iso, MINUTE_MS, SECOND_MS } from '../model/time.js';
import { groupBy } from '../text/group-by.js';
import type { JoinStep, Joins } from './answers.js';
import { differencesAmong } from './differences.js';
import { rowsBy } from './dimensions.js';
import { joinFiguresOf } from './joins.js';
import { type LaunchFilter, select } from './selection.js';

export const MAX_STEPS = 120;
export const MAX_ROWS_WITH_STEPS = 20;

const STEPS_MS = [
  ...[1, 2, 5, 10, 15, 30].map((minutes) => minutes * MINUTE_MS),
  ...[1, 2, 3, 6, 12].map((hours) => hours * HOUR_MS),
];

/** The shortest round step of which so many span the window. Older launches are stored by the hour, and go no finer. */
export function stepMsOf({ from, to }: { from: number; to?: number }, steps: number, now: number): number {
  // The caller's "an hour ago" is a moment older when it arrives.
  const lengthMs = (to ?? now) - from - MINUTE_MS;
  const leastMs = Math.max(lengthMs / steps, from < now - EXACT_FOR_MS ? HOUR_MS : 0);
  return STEPS_MS.find((ms) => ms >= leastMs) ?? Math.ceil(leastMs / DAY_MS) * DAY_MS;
}

/** Each step of each series is judged against all the other launches together, as the rows of a table are. */
function stepsOf(series: readonly LaunchTally[][], isUnrecorded: (tally: LaunchTally) => boolean): JoinStep[][] {
  const cells = series.map((tallies) =>
    groupBy(tallies, ({ periodAt }) => String(periodAt))
      .sort(([a], [b]) => a.periodAt - b.periodAt)
      .map((same) => ({
        at: same[0].periodAt,
        sums: mergeSums(same),
        recorded: mergeSums(same.filter((tally) => !isUnrecorded(tally))),
      })),
  );
  const all = cells.flat();
  // Unrecorded failures are missing, and every recorded step would seem to fail more.
  const differences = differencesAmong(
    all.map(({ sums, recorded }) => ({ ...recorded, readySeconds: sums.readySeconds })),
  );
  const differs = new Map(all.map((cell, i) => [cell, differences[i] ?? []]));
  return cells.map((row) =>
    row.map((cell) => ({
      from: iso(cell.at),
      ...joinFiguresOf(cell.sums),
      readyPercent: joinFiguresOf(cell.recorded).readyPercent,
      unrecorded: launchedIn(cell.sums) - launchedIn(cell.recorded),
      differs: differs.get(cell) ?? [],
    })),
  );
}

/** For the first rows of `joins`, from the same history, whose tallies are by `stepMs`. */
export function overTimeOf(
  history: LaunchHistory,
  filter: LaunchFilter,
  { by, rows }: Joins,
  stepMs: number,
): Joins['overTime'] {
  const { tallies, blindSpots } = select(history, filter);
  const isMissed = unrecordedIn(blindSpots);
  const isUnrecorded = (tally: LaunchTally) => isMissed(tally, tally.periodAt, stepMs);
  const byKey = new Map(rowsBy(tallies, by).map(({ traits, items }) => [traits.key, items]));
  const keys = rows.slice(0, MAX_ROWS_WITH_STEPS).map(({ key }) => key);
  const others = [...byKey].flatMap(([key, items]) => (keys.includes(key) ? [] : items));
  const series = stepsOf([...keys.map((key) => byKey.get(key) ?? []), others], isUnrecorded);
  return {
    stepSeconds: stepMs / SECOND_MS,
    total: stepsOf([tallies], isUnrecorded)[0] ?? [],
    rows: keys.map((key, i) => ({ key, steps: series[i] ?? [] })),
  };
}
