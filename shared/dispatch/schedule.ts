import { scopeKey } from '../model/fleet.js';
import type { QueuedScopes, ScopeRecord } from '../model/schedule.js';
import { HOUR_MS, MINUTE_MS } from '../model/time.js';

const BUSY_INTERVAL_MS = 5 * MINUTE_MS;
export const EMPTY_INTERVAL_MS = 30 * MINUTE_MS;
/** A new account's role often arrives a little after the account does. */
const BLIND_PATIENCE_MS = HOUR_MS;
/** After this, a queued job counts as lost. Until then the scope is not queued again, so no backlog builds up. */
export const IN_FLIGHT_MS = 10 * MINUTE_MS;
/** How far back dispatch reads what it has queued. That is beyond the above, so that it sees which jobs were lost. */
export const QUEUED_MEMORY_MS = IN_FLIGHT_MS + 5 * MINUTE_MS;

export const tickOf = (now: number): number => now - (now % MINUTE_MS);

export interface Served {
  dueAt: number;
  hasClusters: boolean;
  blindSince?: number;
  wakeAts: readonly number[];
}

/** From the tick and not from completion, so that the interval does not drift. */
export function nextDueAt({ dueAt, hasClusters, blindSince, wakeAts }: Served): number {
  const busy = hasClusters || (blindSince !== undefined && dueAt - blindSince < BLIND_PATIENCE_MS);
  return Math.max(dueAt + MINUTE_MS, Math.min(dueAt + (busy ? BUSY_INTERVAL_MS : EMPTY_INTERVAL_MS), ...wakeAts));
}

/** Its last sweep could read it, and found no cluster. */
export const isKnownEmpty = ({ coverage }: ScopeRecord): boolean => coverage?.length === 0;

/** The records with their `queuedDueAt`. `queued` is oldest first. */
export function withQueued(records: readonly ScopeRecord[], queued: readonly QueuedScopes[]): ScopeRecord[] {
  const dueAts = new Map(queued.flatMap(({ dueAt, scopeKeys }) => scopeKeys.map((key) => [key, dueAt])));
  return records.map((record) => {
    const queuedDueAt = dueAts.get(scopeKey(record.scope)) ?? 0;
    return queuedDueAt > (record.queuedDueAt ?? 0) ? { ...record, queuedDueAt } : record;
  });
}

export function isInFlight({ queuedDueAt = 0, servedDueAt = 0 }: ScopeRecord, now: number): boolean {
  return queuedDueAt > servedDueAt && now - queuedDueAt < IN_FLIGHT_MS;
}

export function isDue(record: ScopeRecord, now: number): boolean {
  const { nextDueAt = 0, servedDueAt = 0, requestedAt = 0 } = record;
  return tickOf(now) > servedDueAt && !isInFlight(record, now) && (nextDueAt <= now || requestedAt > servedDueAt);
}
