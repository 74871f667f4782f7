// How the CLI and the dashboard read findings in the one order, from this version's API or an older one's.
import { InputError } from '../model/errors.js';
import { worstFirst } from '../model/finding-order.js';
import { exactName, fitsNames, type NameFilters } from '../model/name-filters.js';
import type { FindingRow, FindingsPage } from './answers.js';
import type { ApiClient, Query } from './client.js';
import { MAX_FINDINGS_PER_PAGE } from './limits.js';

export type FindingFilters = Query & NameFilters;

/** Null from an older stack, which knows no order. */
export const readRankedPage = (api: ApiClient, query: Query): Promise<FindingsPage | null> =>
  api.get<FindingsPage>('/findings', { ...query, order: 'worst' }).catch((error: unknown) => {
    if (error instanceof InputError && error.message.includes('no such parameter')) return null;
    throw error;
  });

/**
 * Reads newest first, which over many pages loses and repeats nothing, and ranks here. Names are matched here too,
 * since an older stack knows no team and would take a pattern for a cluster's name.
 */
export async function readAndRank(api: ApiClient, filters: FindingFilters, maxPages = Infinity): Promise<FindingsPage> {
  const { accountName, cluster, group, team, ...rest } = filters;
  const query = { ...rest, cluster: exactName(cluster), limit: MAX_FINDINGS_PER_PAGE };
  const items: FindingRow[] = [];
  let cursor: string | undefined;
  for (let left = maxPages; left > 0; left--) {
    const page = await api.get<FindingsPage>('/findings', { ...query, cursor });
    items.push(...page.items.filter((finding) => fitsNames(filters, finding)));
    cursor = page.cursor ?? undefined;
    if (!cursor) break;
  }
  return { items: items.sort(worstFirst), cursor: null, truncated: cursor !== undefined };
}

/** At least the worst `wanted`, if there are so many. */
export async function readWorstFindings(
  api: ApiClient,
  filters: FindingFilters,
  wanted: number,
): Promise<FindingRow[]> {
  const page = wanted <= MAX_FINDINGS_PER_PAGE ? await readRankedPage(api, { ...filters, limit: wanted }) : null;
  const isEnough = page && !page.truncated && (page.items.length === wanted || !page.cursor);
  return isEnough ? page.items : (await readAndRank(api, filters)).items;
}
