import { mentionsIn } from '../../model/finding-names.js';
import { getGapItem } from '../../store/findings.js';
import { readRisksUpTo } from '../../store/risks.js';
import { readScopesUpTo } from '../../store/scopes.js';
import { isExpired, type Table } from '../../store/table.js';
import { groupBy } from '../../text/group-by.js';
import { count, listOf } from '../../text/words.js';
import type { CoverageRow } from '../answers.js';
import { coverageRowsOf } from '../coverage.js';
import { gapsOf } from '../gaps.js';
import { MAX_CLUSTERS_SEARCHED, MAX_SCOPES_READ } from '../limits.js';
import { riskRowsOf } from '../list-risks.js';
import type { SearchMatch, SearchPage, SearchResult } from './answers.js';
import { placeMatch, riskMatch } from './matches.js';

export type SearchPart = { items: SearchResult[] } & Partial<Pick<SearchPage, 'notRead' | 'blindSpots'>>;

/** Accounts and clusters, healthy or not. */
export async function searchScopes(table: Table, text: string): Promise<SearchPart & { rows: CoverageRow[] }> {
  const { records, isCut } = await readScopesUpTo(table, MAX_SCOPES_READ);
  const rows = records.flatMap((record) => coverageRowsOf(record, table.clock.now()));
  const clusters = rows.flatMap(({ cluster, ...row }): SearchResult[] => {
    if (cluster === undefined) return [];
    const match: SearchMatch | undefined = mentionsIn([row.detail, row.undetectable]).includes(text)
      ? { matched: 'mention', why: `Its coverage names ${text}.` }
      : placeMatch(text, { ...row, cluster });
    return match ? [{ type: 'cluster', ...match, coverage: { ...row, cluster } }] : [];
  });
  const accounts = groupBy(records, ({ scope }) => scope.account).flatMap(([{ scope }]): SearchResult[] => {
    const { account, accountName } = scope;
    const match = placeMatch(text, { account, accountName });
    if (!match) return [];
    const own = rows.filter((row) => row.account === account);
    const unreadRegions = own.flatMap(({ cluster, region }) => (cluster === undefined ? region : []));
    const clusters = own.length - unreadRegions.length;
    return [{ type: 'account', ...match, account: { account, accountName, clusters, unreadRegions } }];
  });
  const unseen = gapsOf(rows).length;
  const places = count(unseen, 'cluster or account', 'clusters or accounts');
  return {
    rows,
    items: [...accounts, ...clusters],
    notRead: isCut ? [`Only the first ${MAX_SCOPES_READ} accounts and regions were read.`] : [],
    blindSpots: unseen > 0 ? [`Rollcall lacks full coverage of ${places}, so it may not know of it.`] : [],
  };
}

export async function searchRisks(table: Table, text: string): Promise<SearchPart> {
  const { clusters, isCut } = await readRisksUpTo(table, MAX_CLUSTERS_SEARCHED);
  const items = clusters
    .flatMap((stored) => riskRowsOf(stored, table.clock.now()))
    .flatMap((risk): SearchResult[] => {
      const match = riskMatch(text, risk);
      return match ? [{ type: 'risk', ...match, risk }] : [];
    });
  const damaged = clusters.flatMap(({ cluster, value }) => (value ? [] : cluster));
  return {
    items,
    notRead: [
      ...(isCut ? [`Only the risks of the first ${MAX_CLUSTERS_SEARCHED} clusters were read.`] : []),
      ...(damaged.length > 0 ? [`The risks of ${listOf(damaged)} could not be read.`] : []),
    ],
  };
}

/** The gap that has this id, or the others among `ids`, which led to it as `why` says. */
export async function searchGaps(
  table: Table,
  text: string,
  ids: readonly string[],
  why = `It named ${text}.`,
): Promise<SearchPart> {
  const stored = await Promise.all(ids.filter((id) => id.startsWith('g-')).map((id) => getGapItem(table, id)));
  const items = stored.flatMap((item): SearchResult[] => {
    if (!item || isExpired(item, table.clock.now())) return [];
    const { id, status, coverage } = item.gap;
    const { account, accountName, region, cluster } = coverage;
    const match: SearchMatch = id === text ? { matched: 'id', why: `Its id is ${id}.` } : { matched: 'mention', why };
    return [{ type: 'gap', ...match, gap: { id, status, account, accountName, region, cluster } }];
  });
  return { items };
}
