// What all the charts of one answer share, so that they can be compared by eye.
import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from '../../../../shared/model/time.js';
import type { JoinStep, Joins, RowTraits } from '../../../../shared/rollouts/answers.js';
import { isInPlace } from '../../../../shared/rollouts/selection.js';
import { MIN_FOR_RATE } from './rollout-figures.js';
import { utc } from './words.js';

const MAX_TICKS = 5;
const TICKS_MS = [
  ...[1, 5, 15, 30].map((minutes) => minutes * MINUTE_MS),
  ...[1, 2, 3, 6, 12].map((hours) => hours * HOUR_MS),
  ...[1, 2, 7, 14, 28].map((days) => days * DAY_MS),
];

/** From the left, in percent. */
export interface PlotSpan {
  left: number;
  width: number;
}

export interface Scales {
  stepMs: number;
  topSeconds: number;
  ticks: { left: number; label: string }[];
  /** Where launches may be missing. */
  unseen: PlotSpan[];
  spanOf(step: JoinStep): PlotSpan;
}

function merged(spans: { from: number; to: number }[]) {
  const all: typeof spans = [];
  for (const span of spans.toSorted((a, b) => a.from - b.from)) {
    const last = all.at(-1);
    if (last && span.from <= last.to) last.to = Math.max(last.to, span.to);
    else all.push({ ...span });
  }
  return all;
}

/** One launch that took hours must not flatten every chart, so the rows of many launches set the scale. */
function topSecondsOf({ rows, total, overTime }: Joins): number {
  const steps = overTime?.rows.flatMap((row) => row.steps) ?? [];
  const telling = [...rows, ...steps].filter(({ ready, differs }) => ready >= MIN_FOR_RATE || differs.length > 0);
  const most = Math.max(1, ...[total, ...telling].map(({ p95Seconds = 0 }) => p95Seconds));
  return Math.ceil((1.1 * most) / 60) * 60;
}

/** A row that is one place is shown only the blind spots of that place. */
export function scalesOf(joins: Joins, { account, region, cluster }: Partial<RowTraits> = {}): Scales {
  const place = { account, region, exactCluster: cluster };
  const stepMs = (joins.overTime?.stepSeconds ?? 1) * SECOND_MS;
  const [from, to] = [Date.parse(joins.from), Date.parse(joins.to)];
  const start = from - (from % stepMs);
  const end = to - (to % stepMs) + stepMs;
  const leftOf = (at: number) => (100 * (Math.min(Math.max(at, start), end) - start)) / (end - start);
  const stretch = (a: number, b: number) => ({ left: leftOf(a), width: leftOf(b) - leftOf(a) });

  const tickMs = TICKS_MS.find((ms) => ms * MAX_TICKS >= end - start) ?? end - start;
  const ticks: Scales['ticks'] = [];
  for (let at = Math.ceil(start / tickMs) * tickMs; at < end; at += tickMs)
    ticks.push({ left: leftOf(at), label: at % DAY_MS === 0 ? utc(at).slice(5, 10) : utc(at).slice(11) });

  const timeOr = (time: string | undefined, otherwise: number) => (time ? Date.parse(time) : otherwise);
  const spans = [
    ...joins.blindSpots.filter((spot) => spot.reason !== 'aws-only' && isInPlace(spot, place)),
    ...(joins.expiredBefore ? [{ from: undefined, to: joins.expiredBefore }] : []),
  ].map((spot) => ({ from: timeOr(spot.from, start), to: timeOr(spot.to, end) }));

  return {
    stepMs,
    topSeconds: topSecondsOf(joins),
    // A label runs to the right of its tick.
    ticks: ticks.filter(({ left }) => left < 88),
    unseen: merged(spans).map((span) => stretch(span.from, span.to)),
    spanOf: (step) => stretch(Date.parse(step.from), Date.parse(step.from) + stepMs),
  };
}
