// Which sets of launches are worse than the others by more than chance.
import { SIGNIFICANCE } from '../analysis/comparison/contrasts.js';
import { fisherTail, type Margins, testsThatCount } from '../analysis/comparison/exact-test.js';
import { countAbove, countIn, type Histogram, percentile } from '../launches/histogram.js';
import { type LaunchSums, mergeSums } from '../launches/tally.js';
import type { JoinRow } from './answers.js';

export type RowDifference = JoinRow['differs'][number];

export const DIFFERENCE_TEXTS: Record<RowDifference, string> = { 'fails-more': 'fails more', slower: 'slower' };

/** Among many launches, one second is more than chance, and of no interest. */
const SLOWER_BY = 1.1;
const TAIL_SHARE = 0.05;

interface RowTest {
  difference: RowDifference;
  margins: Margins;
  hits: number;
}

/** The test is symmetric in its two margins, and costs as much as the one called `failed`. */
const marginsOf = (total: number, a: number, b: number): Margins => ({
  total,
  failed: Math.min(a, b),
  marked: Math.max(a, b),
});

/** Each time at which all the launches can be cut in two, with how many took longer. */
const cutsOf = (all: Histogram) =>
  Object.keys(all)
    .slice(0, -1)
    .map((seconds) => ({ seconds: Number(seconds), above: countAbove(all, Number(seconds)) }));

/**
 * Is the row too common in the slower half, in the slowest 5%, or among as many of the slowest as it has launches?
 * The cuts depend on the row's size and not on its times, which keeps the tests exact.
 */
function slownessTests(own: Histogram, cuts: ReturnType<typeof cutsOf>, total: number): RowTest[] {
  const size = countIn(own);
  if (cuts.length === 0 || size === 0) return [];
  const nearest = (wanted: number) =>
    cuts.reduce((best, cut) => (Math.abs(cut.above - wanted) < Math.abs(best.above - wanted) ? cut : best));
  return [...new Set([total / 2, total * TAIL_SHARE, size].map(nearest))].map(({ seconds, above }) => ({
    difference: 'slower',
    margins: marginsOf(total, above, size),
    hits: countAbove(own, seconds),
  }));
}

function isMuchSlower(own: Histogram, all: Histogram): boolean {
  const rest = Object.fromEntries(Object.entries(all).map(([bucket, count]) => [bucket, count - (own[+bucket] ?? 0)]));
  return [50, 95].some((percent) => (percentile(own, percent) ?? 0) >= SLOWER_BY * (percentile(rest, percent) ?? 0));
}

/** For each row, how it is worse than the rest. Where none is, any is marked at most once in a hundred times. */
export function differencesAmong(rows: readonly LaunchSums[]): RowDifference[][] {
  const all = mergeSums(rows);
  const [cuts, timed] = [cutsOf(all.readySeconds), countIn(all.readySeconds)];
  const tested = rows.map(({ ready, failed, readySeconds }) => {
    const margins = marginsOf(all.ready + all.failed, all.failed, ready + failed);
    const failures: RowTest = { difference: 'fails-more', margins, hits: failed };
    return { readySeconds, tests: [failures, ...slownessTests(readySeconds, cuts, timed)] };
  });
  const tried = tested.flatMap(({ tests }) => tests.map(({ margins }) => margins));
  const level = SIGNIFICANCE / testsThatCount(tried, SIGNIFICANCE);
  return tested.map(({ readySeconds, tests }) => {
    const found = tests.filter(({ margins, hits }) => fisherTail(margins, hits) <= level);
    return [...new Set(found.map(({ difference }) => difference))].filter(
      (difference) => difference !== 'slower' || isMuchSlower(readySeconds, all.readySeconds),
    );
  });
}
