/** Counts by bucket. A bucket is named by the most seconds that it holds, so histograms merge by adding. */
export type Histogram = Record<number, number>;

const EXACT_UP_TO = 200;

/** Whole seconds are exact up to 200. Longer times are rounded up, by less than 2.5%, so no limit passes by rounding. */
function bucketOf(seconds: number): number {
  let step = 1;
  for (let limit = EXACT_UP_TO; seconds > limit; limit *= 10) step = limit / 40;
  return Math.ceil(seconds / step) * step;
}

/** A time that is not known is left out. */
export function addTime(histogram: Histogram, seconds: number | undefined): void {
  if (seconds !== undefined) histogram[bucketOf(seconds)] = (histogram[bucketOf(seconds)] ?? 0) + 1;
}

export function addHistogram(histogram: Histogram, other: Histogram): void {
  for (const bucket of Object.keys(other).map(Number))
    histogram[bucket] = (histogram[bucket] ?? 0) + (other[bucket] ?? 0);
}

export const countIn = (histogram: Histogram): number => Object.values(histogram).reduce((a, b) => a + b, 0);

export const countAbove = (histogram: Histogram, seconds: number): number =>
  Object.entries(histogram).reduce((sum, [bucket, count]) => sum + (Number(bucket) > seconds ? count : 0), 0);

/** By nearest rank: the least time within which that percentage of them fall. Undefined when there are none. */
export function percentile(histogram: Histogram, percent: number): number | undefined {
  let left = Math.ceil((countIn(histogram) * percent) / 100);
  // Integer keys come in ascending order.
  for (const [bucket, count] of Object.entries(histogram)) {
    left -= count;
    if (left <= 0) return Number(bucket);
  }
}
