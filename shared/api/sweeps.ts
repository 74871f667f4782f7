import pLimit from 'p-limit';
import { type Coverage, isGap } from '../model/coverage.js';
import type { ListedFinding } from '../model/listed-finding.js';
import type { ClusterMemory } from '../model/memory.js';
import type { ScopeRecord } from '../model/schedule.js';
import type { ClusterOutcome, SweepStatus, SweptFinding } from '../model/sweep-status.js';
import { iso, MINUTE_MS } from '../model/time.js';
import { getFinding } from '../store/finding-queries.js';
import { loadMemories } from '../store/memory.js';
import { getScope, listScopes, requestSweep } from '../store/scopes.js';
import type { Table } from '../store/table.js';
import type { SweepAnswer, SweepStatuses } from './answers.js';
import { MAX_SWEPT_FINDINGS_READ, SWEEP_OVERDUE_MINUTES, SWEEP_SHOWN_MINUTES } from './limits.js';
import { ApiError } from './problem.js';
import type { SweepRequest, SweepsQuery } from './requests.js';
import { readUpToBound } from './summary.js';

const READS_AT_ONCE = 8;

const notAudited = ({ account, region }: SweepRequest) =>
  new ApiError(404, `Rollcall does not audit account ${account}${region ? ` in ${region}` : ''}.`);

export async function requestSweeps(table: Table, { account, region }: SweepRequest): Promise<SweepAnswer> {
  const regions = region ? [region] : (await listScopes(table, account)).map(({ scope }) => scope.region);
  const scopes = regions.map((region) => ({ account, region }));
  const accepted = await Promise.all(scopes.map((scope) => requestSweep(table, scope)));
  const requested = scopes.filter((_, i) => accepted[i]);
  if (requested.length > 0) return { requested };
  throw notAudited({ account, region });
}

/** A sweep begins after its due time, so one that was due before the request may have looked before the fix. */
function stateOf({ servedDueAt = 0 }: ScopeRecord, requestedAt: number | undefined, now: number): SweepStatus['state'] {
  if (requestedAt === undefined) return 'not-requested';
  if (servedDueAt >= requestedAt) return 'swept';
  return now - requestedAt < SWEEP_OVERDUE_MINUTES * MINUTE_MS ? 'waiting' : 'overdue';
}

/** `row` is the cluster's own, or the one that says why it has none. */
function outcomeOf(cluster: string | undefined, row: Coverage | undefined, findings: SweptFinding[]): ClusterOutcome {
  const { status, reason, unverified = 0, instances = 0, matched = 0 } = row ?? {};
  const isWhole = row !== undefined && !isGap(row) && unverified === 0;
  const worst = (['failing', 'still-open', 'resolved'] as const).find((each) =>
    findings.some(({ outcome }) => outcome === each),
  );
  const rest = { cluster, reason, instances, matched, isWhole };
  if (status === 'blind') return { ...rest, outcome: 'not-seen', findings: [] };
  return { ...rest, outcome: row ? (worst ?? (isWhole ? 'healthy' : 'partly-seen')) : 'not-found', findings };
}

/**
 * Gives a function that says what a scope's last sweep found. The index of open findings lags behind a sweep, so the
 * clusters' memories name them too, and each is read again.
 */
async function openOutcomeReader(table: Table, only: string | undefined) {
  const open = (await readUpToBound(table, 'open')).findings;
  const limit = pLimit(READS_AT_ONCE);
  let readsLeft = MAX_SWEPT_FINDINGS_READ;

  async function findingsOf(memory: ClusterMemory | undefined, listed: ListedFinding[]): Promise<SweptFinding[]> {
    const named = new Map(listed.map(({ id, group, kind }) => [id, { id, group, kind }]));
    for (const [id, { group, kind }] of Object.entries(memory?.open ?? {}))
      named.set(id, { id, group: group.name, kind });
    return limit.map(named.values(), async (finding) => {
      const stored = readsLeft-- > 0 ? await getFinding(table, finding.id) : undefined;
      if (stored?.status === 'resolved') return { ...finding, outcome: 'resolved', resolution: stored.resolution };
      return { ...finding, outcome: memory?.open[finding.id]?.notSeenFailing ? 'still-open' : 'failing' };
    });
  }

  return async ({ scope, coverage = [] }: ScopeRecord): Promise<ClusterOutcome[]> => {
    const rows = coverage.filter(({ region }) => region === scope.region);
    if (rows.length === 0 && only === undefined) return [];
    const { clusters } = await loadMemories(table, scope);
    const here = open.filter(({ account, region }) => account === scope.account && region === scope.region);
    const rowOf = (name?: string) => rows.find(({ cluster }) => cluster === name);
    return Promise.all(
      (only === undefined ? rows.map(({ cluster }) => cluster) : [only]).map(async (name) => {
        const listed = here.filter(({ cluster }) => cluster === name);
        return outcomeOf(name, rowOf(name) ?? rowOf(undefined), await findingsOf(clusters.get(name ?? ''), listed));
      }),
    );
  };
}

/** How each scope's requested sweep stands, and what it found. */
export async function getSweeps(table: Table, query: SweepsQuery): Promise<SweepStatuses> {
  const { account, region, cluster, since } = query;
  const now = table.clock.now();
  const records = region
    ? [(await getScope(table, { account, region })) ?? []].flat()
    : await listScopes(table, account, { ConsistentRead: true });
  if (records.length === 0) throw notAudited(query);

  let reader: ReturnType<typeof openOutcomeReader> | undefined;
  async function statusOf(record: ScopeRecord): Promise<SweepStatus> {
    const { scope, sweptAt } = record;
    const requestedAt = since ? Date.parse(since) : record.requestedAt;
    const state = stateOf(record, requestedAt, now);
    const place = { account, region: scope.region, sweptAt: sweptAt === undefined ? undefined : iso(sweptAt) };
    if (
      requestedAt === undefined ||
      (state === 'swept' && !since && now - requestedAt > SWEEP_SHOWN_MINUTES * MINUTE_MS)
    )
      return { ...place, state: 'not-requested', clusters: [] };
    // To the millisecond, since it may come back as `since`.
    const status = { ...place, state, requestedAt: new Date(requestedAt).toISOString() };
    if (state !== 'swept') return { ...status, clusters: [] };
    reader ??= openOutcomeReader(table, cluster);
    return { ...status, clusters: await (await reader)(record) };
  }
  return { at: iso(now), items: await pLimit(READS_AT_ONCE).map(records, statusOf) };
}
