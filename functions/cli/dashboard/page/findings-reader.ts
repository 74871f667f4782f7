import type { FindingRow, FindingsPage } from '../../../../shared/api/answers.js';
import type { ApiClient } from '../../../../shared/api/client.js';
import { MAX_FINDINGS_PER_PAGE, MAX_SUMMARY_ITEMS } from '../../../../shared/api/limits.js';
import { InputError } from '../../../../shared/model/errors.js';
import { worstFirst } from '../../../../shared/model/finding-order.js';
import { fitsNames } from '../../../../shared/model/name-filters.js';
import { isPattern } from '../../../../shared/text/wildcard.js';
import type { Params } from './route.js';

export interface FindingList {
  /** Worst first. */
  findings: FindingRow[];
  hasMore: boolean;
  /** There were too many to rank them all, so a worse one may be missing. */
  isPartial: boolean;
}

/** Undefined for a pattern. */
export const exactName = (name?: string): string | undefined => (isPattern(name ?? '') ? undefined : name);

/** An older stack knows no order, team or pattern, so its list is read as far as a newer one's, and sifted here. */
async function readUnranked(api: ApiClient, filters: Params): Promise<FindingsPage> {
  const { accountName, cluster, group, team, ...rest } = filters;
  const query = { ...rest, cluster: exactName(cluster), limit: MAX_FINDINGS_PER_PAGE };
  const items: FindingRow[] = [];
  let cursor: string | undefined;
  for (let left = MAX_SUMMARY_ITEMS; left > 0; left -= MAX_FINDINGS_PER_PAGE) {
    const page = await api.get<FindingsPage>('/findings', { ...query, cursor });
    items.push(...page.items.filter((finding) => fitsNames(filters, finding)));
    cursor = page.cursor ?? undefined;
    if (!cursor) break;
  }
  return { items, cursor: null, truncated: cursor !== undefined };
}

/** Gives a function that reads the worst so many findings, and asks for no page twice. */
export function openFindingsReader(api: ApiClient, { status = 'open', ...rest }: Params) {
  const filters = { ...rest, status: status === 'all' ? undefined : status };
  const pages = new Map<string | undefined, FindingsPage>();

  async function readPage(limit: number, cursor?: string): Promise<FindingsPage> {
    try {
      return await api.get<FindingsPage>('/findings', { ...filters, order: 'worst', limit, cursor });
    } catch (error) {
      if (cursor || !(error instanceof InputError)) throw error;
      return readUnranked(api, filters);
    }
  }

  return async (wanted: number): Promise<FindingList> => {
    // One whose rank changes between two pages is on both.
    const found = new Map<string, FindingRow>();
    let isPartial = false;
    let cursor: string | undefined;
    do {
      const page: FindingsPage = pages.get(cursor) ?? (await readPage(Math.min(wanted, MAX_FINDINGS_PER_PAGE), cursor));
      pages.set(cursor, page);
      for (const finding of page.items) found.set(finding.id, finding);
      isPartial ||= page.truncated === true;
      cursor = page.cursor ?? undefined;
    } while (cursor && found.size < wanted);
    const findings = [...found.values()].sort(worstFirst).slice(0, wanted);
    return { findings, hasMore: cursor !== undefined || found.size > wanted, isPartial };
  };
}
