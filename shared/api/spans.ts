import type { Finding } from '../model/finding.js';

/** A time for which a finding was open, in epoch milliseconds. `to` is `Infinity` while it still is. */
export interface Span {
  from: number;
  to: number;
}

export const overlaps = (a: Span, b: Span): boolean => a.from <= b.to && b.from <= a.to;

export const currentSpan = ({ openedAt, resolvedAt }: Pick<Finding, 'openedAt' | 'resolvedAt'>): Span => ({
  from: Date.parse(openedAt),
  to: resolvedAt ? Date.parse(resolvedAt) : Infinity,
});

/** The earlier episodes. Where old entries have been dropped from the history, the finding counts as open. */
export function earlierSpans({ firstSeenAt, openedAt, history }: Finding): Span[] {
  const spans: Span[] = [];
  let from = Date.parse(firstSeenAt);
  let isOpen = true;
  for (const { at, event } of history) {
    const time = Date.parse(at);
    if (time > Date.parse(openedAt)) break;
    if (event === 'resolved' || (event === 'reopened' && isOpen)) spans.push({ from, to: time });
    if (event === 'reopened') from = time;
    isOpen = event !== 'resolved';
  }
  return spans;
}
