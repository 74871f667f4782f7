// Puts a deployment's ledgers and days together.
import { scopeKey } from '../model/fleet.js';
import type { ScopeRecord } from '../model/schedule.js';
import { DAY_MS, MINUTE_MS } from '../model/time.js';
import { groupBy } from '../text/group-by.js';
import { dayOf, isFolded, type LaunchDay } from './day.js';
import { type BlindSpot, blindSpotsIn, isWithin, type LaunchHistory, type LaunchWindow, overlaps } from './history.js';
import { EXACT_FOR_MS, type LedgerPage } from './ledger.js';
import { asUnseen, type LaunchRecord } from './record.js';
import { type LaunchTally, periodOf, talliesOf } from './tally.js';

/** A scope's sweep is late when this long has passed since it was due. */
const SWEEP_LATE_MS = 10 * MINUTE_MS;

export interface StoredLaunches {
  scopes: readonly ScopeRecord[];
  pages: readonly LedgerPage[];
  days: readonly Omit<LaunchDay, 'tallies'>[];
  /** The days' launches that fall within the window. */
  folded: readonly LaunchTally[];
}

/** An end that may fall among launches that are stored by the hour moves back to the start of its hour. */
export function answerableWindow(window: LaunchWindow, now: number): LaunchWindow {
  const rounded = (at: number) => (at < now - EXACT_FOR_MS ? periodOf(at) : at);
  return { ...window, from: rounded(window.from), to: window.to && rounded(window.to) };
}

function blindSpotsNow(record: ScopeRecord, now: number): BlindSpot[] {
  const { scope, coverage = [], sweptAt, nextDueAt = 0, launchesSeenAt } = record;
  const isCurrent = sweptAt !== undefined && launchesSeenAt === sweptAt && now <= nextDueAt + SWEEP_LATE_MS;
  if (isCurrent) return blindSpotsIn(coverage);
  return [{ account: scope.account, region: scope.region, reason: 'not-swept', from: launchesSeenAt }];
}

export const pastBlindSpots = (pages: readonly LedgerPage[]): BlindSpot[] =>
  pages.flatMap(({ account, region, cluster, missed }) =>
    missed.flatMap((span) => (span.to === undefined ? [] : { account, region, cluster, ...span })),
  );

export function historyOfStored(
  { scopes, pages, days, folded }: StoredLaunches,
  window: LaunchWindow,
  now: number,
): LaunchHistory {
  const lasting = scopes.flatMap((record) => blindSpotsNow(record, now));
  const placeOf = (spot: Pick<BlindSpot, 'account' | 'region' | 'cluster'>) =>
    `${scopeKey(spot)}/${spot.cluster ?? ''}`;
  const unlisted = new Set(lasting.filter(({ reason }) => reason !== 'aws-only').map(placeOf));
  const dayKey = (scope: Pick<LaunchDay, 'account' | 'region'>, dayAt: number) => `${scopeKey(scope)}/${dayAt}`;
  const partsOf = new Map(
    groupBy(days, (day) => dayKey(day, day.dayAt)).map((parts) => [dayKey(parts[0], parts[0].dayAt), parts]),
  );

  const records = pages.flatMap((page) => {
    const isUnseen = unlisted.has(placeOf(page)) || unlisted.has(placeOf({ ...page, cluster: undefined }));
    return page.entries
      .filter((entry) => !isFolded(entry, page, partsOf.get(dayKey(page, dayOf(entry.launchedAt))) ?? []))
      .map(({ foldAt: _, ...record }): LaunchRecord => (isUnseen ? asUnseen(record) : record));
  });
  const damaged = [
    ...pages.flatMap(({ account, region, cluster, damaged }) => (damaged ? { account, region, cluster } : [])),
    ...days.flatMap(({ account, region, dayAt, damaged }) =>
      damaged ? { account, region, from: dayAt, to: dayAt + DAY_MS } : [],
    ),
  ].map((spot): BlindSpot => ({ ...spot, reason: 'blind' }));
  const launched = records.filter(({ launchedAt }) => isWithin(launchedAt, window));
  return {
    source: 'deployment',
    from: window.from,
    to: window.to ?? now,
    tallies: talliesOf(launched, now, window, folded),
    records,
    coverage: scopes.flatMap(({ coverage }) => coverage ?? []),
    blindSpots: [...lasting, ...pastBlindSpots(pages), ...damaged].filter((spot) => overlaps(spot, window)),
  };
}
