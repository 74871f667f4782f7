import type { Route } from '../config/alert-settings.js';
import type { AlertSubject, RiskSubject } from '../model/alert.js';
import type { Coverage } from '../model/coverage.js';
import { worstFirst } from '../model/finding-order.js';
import { scopeKey } from '../model/fleet.js';
import type { RiskNotice, SummaryLog, SuppressedFinding } from '../model/incident.js';
import type { ScopeRecord } from '../model/schedule.js';
import type { Silence } from '../model/silence.js';
import { MINUTE_MS } from '../model/time.js';
import { byPlace } from './risks.js';
import { routesFor } from './routes.js';
import { isSilenced } from './silences.js';

/** How long a summary waits for scopes that have not been swept. */
const SUMMARY_TIMEOUT_MS = 20 * MINUTE_MS;
const SUMMARY_GAP_MS = 10 * MINUTE_MS;

interface SummaryInputs {
  now: number;
  scopes: readonly ScopeRecord[];
  deniedRegions: readonly string[];
  suppressed: readonly SuppressedFinding[];
  silences: readonly Silence[];
  summaryLog: SummaryLog | undefined;
  /** Absent when preflight is switched off. */
  notices?: readonly RiskNotice[];
  /** Notify has not yet read every changed finding and risk. */
  behind: boolean;
}

export interface AccountSummary {
  /** The accounts that have had no summary before. Only `findings` may be about other accounts. */
  accounts: { id: string; name?: string }[];
  coverage: Coverage[];
  unswept: { account: string; region: string }[];
  findings: AlertSubject[];
  silenced: AlertSubject[];
  risks: RiskSubject[];
}

/** Under `regions: all`, an account's first sweep names regions that have no scope yet. */
function unsweptOf(scopes: readonly ScopeRecord[], deniedRegions: readonly string[]): AccountSummary['unswept'] {
  const swept = new Set(scopes.flatMap(({ scope, sweptAt }) => (sweptAt ? scopeKey(scope) : [])));
  const expected = scopes.flatMap(({ scope: { account, region }, enabledRegions = [] }) =>
    [region, ...enabledRegions.filter((name) => !deniedRegions.includes(name))].map((name) => `${account}/${name}`),
  );
  return [...new Set(expected)]
    .filter((key) => !swept.has(key))
    .map((key) => {
      const [account = '', region = ''] = key.split('/');
      return { account, region };
    });
}

/** Preflight runs just after a scope's first sweep, and leaves the clusters that it had no room for due. */
const awaitsPreflight = ({ coverage = [], preflight }: ScopeRecord): boolean =>
  (preflight?.dueAt ?? 0) < (preflight?.ranAt ?? Infinity) && coverage.some(({ cluster }) => cluster !== undefined);

/** One summary for every account and old finding that waits for one, once all are ready or the first has waited too long. */
export function dueSummary(inputs: SummaryInputs): AccountSummary | undefined {
  const { now, scopes, deniedRegions, silences, summaryLog, notices } = inputs;
  const done = new Set(summaryLog?.accounts);
  const fresh = scopes.filter(({ scope }) => !done.has(scope.account));
  const old = inputs.suppressed.filter(({ until }) => until === 'summary');
  const unsilenced = old.filter(({ subject }) => !isSilenced(subject, silences, now));
  const waits = [...fresh.map(({ addedAt }) => addedAt), ...unsilenced.map(({ since }) => since)];
  if (!waits.length || now - (summaryLog?.at ?? -Infinity) < SUMMARY_GAP_MS) return undefined;

  const concerned = new Set(unsilenced.map(({ subject }) => subject.account));
  const awaited = scopes.filter(({ scope }) => !done.has(scope.account) || concerned.has(scope.account));
  const ready =
    !inputs.behind && !unsweptOf(awaited, deniedRegions).length && !(notices && fresh.some(awaitsPreflight));
  if (!ready && waits.every((since) => now - since < SUMMARY_TIMEOUT_MS)) return undefined;

  const names = new Map(fresh.map(({ scope }) => [scope.account, scope.accountName]));
  const listed = new Set(unsilenced);
  return {
    accounts: [...names].map(([id, name]) => ({ id, name })),
    coverage: fresh.flatMap(({ coverage = [] }) => coverage),
    unswept: unsweptOf(fresh, deniedRegions),
    findings: unsilenced.map(({ subject }) => subject).sort(worstFirst),
    silenced: old.filter((each) => !listed.has(each) && names.has(each.subject.account)).map(({ subject }) => subject),
    risks: (notices ?? [])
      .flatMap(({ subject, warns }) => (warns && !subject.ending && names.has(subject.account) ? subject : []))
      .filter((subject) => !isSilenced(subject, silences, now))
      .sort(byPlace),
  };
}

/** The part of a summary that concerns one route, if any does. */
export function summaryFor(
  route: Route,
  summary: AccountSummary,
  routes: readonly Route[],
): AccountSummary | undefined {
  const takes = (target: Parameters<typeof routesFor>[0]) => routesFor(target, routes).includes(route);
  const findings = summary.findings.filter(takes);
  const coverage = summary.coverage.filter(takes);
  const risks = route.risks ? summary.risks.filter(takes) : [];
  const seen = new Set([...findings, ...risks, ...coverage].map(({ account }) => account));
  const accounts = summary.accounts.filter(({ id }) => seen.has(id) || takes({ account: id }));
  if (!accounts.length && !findings.length) return undefined;
  const ids = new Set(accounts.map(({ id }) => id));
  return {
    accounts,
    coverage,
    findings,
    risks,
    unswept: summary.unswept.filter(({ account }) => ids.has(account)),
    silenced: summary.silenced.filter(takes),
  };
}
