import type { Subject } from '../model/alert.js';
import type { CoverageGap } from '../model/coverage.js';
import { bySeverity, type Finding, type Kind } from '../model/finding.js';
import type { AlertRecord } from '../model/incident.js';
import { listedOf } from '../model/listed-finding.js';
import { HOUR_MS } from '../model/time.js';
import { subjectOf } from './subject.js';

/** A finding that reopens within this long is flapping. */
const FLAP_WINDOW_MS = HOUR_MS;
/** An ordinary scale-in looks like these for a moment. */
const NEED_SECOND_SWEEP: readonly Kind[] = ['left-cluster', 'stale-node'];
/** An old problem is worse once it has twice the failing machines, and at least this many more. */
const MIN_GROWTH = 3;

/** A finding or a coverage gap as it now stands. */
export interface Change {
  subject: Subject;
  episode: number;
  openedAt: number;
  preexisting: boolean;
  confirmed: boolean;
}

export function changeOf(source: Finding | CoverageGap): Change {
  const openedAt = Date.parse(source.openedAt);
  if ('coverage' in source) {
    // Gaps do not count their episodes, but no two open at the same time.
    return { subject: subjectOf(source), episode: openedAt, openedAt, preexisting: false, confirmed: true };
  }
  const { episode, preexisting, sightings, kind } = source;
  const confirmed = sightings > 1 || !NEED_SECOND_SWEEP.includes(kind);
  return { subject: subjectOf(listedOf(source)), episode, openedAt, preexisting, confirmed };
}

export interface Triage {
  /** `announce`: it belongs in an incident on each of its routes. Whatever the action, incidents that hold it follow it. */
  action: 'announce' | 'await-summary' | 'await-silence' | 'none';
  record: AlertRecord | undefined;
  worsened?: boolean;
}

type Level = NonNullable<AlertRecord['old']>;

const levelOf = ({ severity, impact }: Subject): Level => ({
  severity,
  failing: impact ? impact.expected - impact.joined : 0,
});

const isWorse = (now: Level, before: Level): boolean =>
  bySeverity(now, before) < 0 || now.failing >= Math.max(2 * before.failing, before.failing + MIN_GROWTH);

/** Whether a change is news, given what notify recorded when it last saw the finding. */
export function triage(
  { subject, episode, openedAt, preexisting, confirmed }: Change,
  last: AlertRecord | undefined,
  { shadow, silenced }: { shadow: boolean; silenced: boolean },
): Triage {
  const known = last?.episode === episode;
  const resolvedAt = subject.resolvedAt === undefined ? undefined : Date.parse(subject.resolvedAt);
  // With no end on record, the last episode ended and this one began between two runs.
  const flapping = known ? last.flapping : last && openedAt - (last.resolvedAt ?? openedAt) < FLAP_WINDOW_MS;
  const record: AlertRecord = { episode, resolvedAt, flapping };
  const baseline = known ? last.old : undefined;
  const level = levelOf(subject);

  // A first sweep's findings go in its summary without waiting, or they would need a second summary.
  if (!confirmed && !preexisting) return { action: 'none', record: last && record };
  if (resolvedAt !== undefined) {
    // It came and went while notify could not run, and is still worth one message.
    const missed = !known && !preexisting && !shadow && !silenced;
    return { action: missed ? 'announce' : 'none', record };
  }
  if (baseline && !isWorse(level, baseline)) return { action: 'none', record: { ...record, old: baseline } };
  if (known ? baseline && shadow : preexisting || shadow) {
    return { action: 'await-summary', record: { ...record, old: level } };
  }
  return { action: silenced ? 'await-silence' : 'announce', record, worsened: baseline !== undefined };
}
