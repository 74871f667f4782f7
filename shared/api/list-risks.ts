import { riskSubjectOf } from '../alerts/risks.js';
import { clusterKey } from '../model/fleet.js';
import { PREFLIGHT_INTERVAL_MS, willFail } from '../model/risk.js';
import type { RiskRow } from '../model/risk-row.js';
import type { ScopeRecord } from '../model/schedule.js';
import { HOUR_MS, iso } from '../model/time.js';
import { readRisksFrom, type StoredRisks } from '../store/risks.js';
import type { Table } from '../store/table.js';
import { idsAndNames } from '../text/ami.js';
import { fitsWildcard } from '../text/wildcard.js';
import { MAX_CLUSTERS_READ } from './limits.js';
import { type ListPage, pageOfSources, positionOf } from './paging.js';
import type { RisksQuery } from './requests.js';
import { scopeRows } from './scope-rows.js';
import { readSilenceFinder } from './silences.js';

const STALE_AFTER_MS = PREFLIGHT_INTERVAL_MS + HOUR_MS;
/** Sorts before any character of a name, so rows are in the order of their clusters' keys. */
const AFTER_CLUSTER = '\u0001';

const keyOf = (row: RiskRow) =>
  `${clusterKey(row)}${AFTER_CLUSTER}${row.group ?? ''}${AFTER_CLUSTER}${row.groupType ?? ''}`;

/** A row for each group, and one without a group where the cluster may have more. */
export function riskRowsOf({ value }: StoredRisks, now: number): RiskRow[] {
  if (!value) return [];
  const { account, accountName, region, cluster, risks, unlisted, triedAt } = value;
  const rest = { account, accountName, region, cluster, causes: [], unchecked: unlisted, judgedAt: iso(triedAt) };
  return [...risks, ...(unlisted.length > 0 ? [{ ...rest, verdict: 'unknown' as const }] : [])].map((row) => ({
    ...row,
    stale: now - Date.parse(row.judgedAt) > STALE_AFTER_MS,
  }));
}

/** A row for each cluster, in case it has no judgement, and one without a cluster where a scope could not be read. */
function notJudgedIn({ scope, coverage }: ScopeRecord, isOn: boolean): RiskRow[] {
  const { account, accountName, region } = scope;
  const rowOf = (cluster: string | undefined, reason: string, team?: string): RiskRow => ({
    ...{ account, accountName, region, cluster, team },
    verdict: 'not-judged',
    causes: [],
    unchecked: [{ call: 'preflight', reason: isOn ? reason : 'Switched off by the setting preflight.', rules: [] }],
    stale: false,
  });
  if (!coverage) return [rowOf(undefined, 'No sweep has finished here yet.')];
  return coverage
    .filter((row) => row.region === region)
    .map(({ cluster, status, team }) =>
      rowOf(
        cluster,
        status === 'blind' ? 'Nothing can be read here: see rollcall coverage.' : 'It has not run here yet.',
        team,
      ),
    );
}

function matches(row: RiskRow, query: RisksQuery): boolean {
  const { verdict, rule, ami } = query;
  const isWanted = verdict
    ? verdict === 'all' || verdict === row.verdict
    : row.verdict !== 'clear' || row.stale || query.id;
  // What could not be looked at may hold the cluster, group or team that was asked for.
  const mayBe = (field: 'cluster' | 'group' | 'team') =>
    !query[field] || row[field] === query[field] || (!row.id && row[field] === undefined);
  return (
    Boolean(isWanted) &&
    (['id', 'region'] as const).every((field) => !query[field] || row[field] === query[field]) &&
    (['cluster', 'group', 'team'] as const).every(mayBe) &&
    (!rule || row.causes.some((cause) => cause.rule === rule)) &&
    (!ami || idsAndNames({ amis: row.amis ?? [], amiNames: row.amiNames }).some((name) => fitsWildcard(ami, name)))
  );
}

/** The stored clusters' rows, from a position. It adds the keys of those that have a judgement to `judged`. */
function judgedRows(table: Table, { account, region }: RisksQuery, position: string, judged: Set<string>) {
  const prefix = account ? `${account}/${region ? `${region}/` : ''}` : '';
  const [from = ''] = position.split(AFTER_CLUSTER);
  let after: string | undefined;
  let finder: ReturnType<typeof readSilenceFinder> | undefined;

  async function marked(stored: StoredRisks): Promise<RiskRow[]> {
    const rows = riskRowsOf(stored, table.clock.now());
    const failing = new Map(stored.value?.risks.filter(willFail).map((risk) => [risk.id, risk]));
    if (failing.size === 0) return rows;
    finder ??= readSilenceFinder(table);
    const silenceFor = await finder;
    return rows.map((row) => {
      const risk = failing.get(row.id ?? '');
      return risk ? { ...row, silencedBy: silenceFor(riskSubjectOf(risk)) } : row;
    });
  }

  async function read(size: number) {
    const { clusters, isLast } = await readRisksFrom(table, prefix, from, size, after);
    after = clusters.at(-1)?.sk;
    const live = clusters.filter(({ value }) => value && (value.closed ?? 'opted-out') === 'opted-out');
    for (const { sk } of live) judged.add(sk);
    const through = isLast ? undefined : `${after}${AFTER_CLUSTER}\uffff`;
    return { rows: (await Promise.all(live.map(marked))).flat(), itemsRead: clusters.length, through };
  }
  return { maxItems: MAX_CLUSTERS_READ, read };
}

/** In order of account, region, cluster and group. Stops with a cursor when the page is full or enough has been read. */
export async function listRisks(table: Table, query: RisksQuery, isOn: boolean): Promise<ListPage<RiskRow>> {
  const { limit, cursor, ...filters } = query;
  const binding = { list: 'risks', ...filters };
  const position = positionOf(cursor, binding) ?? '';
  const judged = new Set<string>();
  const sources = [
    judgedRows(table, query, position, judged),
    scopeRows(table, { account: filters.account, position }, (record) => notJudgedIn(record, isOn)),
  ];
  const isWanted = (row: RiskRow) =>
    !(row.verdict === 'not-judged' && judged.has(clusterKey(row))) && matches(row, query);
  return pageOfSources(sources, { keyOf, isWanted }, { limit, position }, binding);
}
