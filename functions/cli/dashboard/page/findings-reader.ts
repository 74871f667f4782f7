import type { FindingRow } from '../../../../shared/api/answers.js';
import type { ApiClient, Query } from '../../../../shared/api/client.js';
import { MAX_FINDINGS_PER_PAGE, MAX_SUMMARY_ITEMS } from '../../../../shared/api/limits.js';
import { InputError } from '../../../../shared/model/errors.js';
import { worstFirst } from '../../../../shared/model/finding-order.js';

type Page = { items: FindingRow[]; cursor: string | null; truncated?: boolean };

export interface FindingList {
  /** Worst first. */
  findings: FindingRow[];
  hasMore: boolean;
  /** There were too many to rank them all, so a worse one may be missing. */
  isPartial: boolean;
}

/** An older stack lists only the newest first, so they are all read, as far as a newer one would, and ranked here. */
async function readUnranked(api: ApiClient, filters: Query): Promise<Page> {
  const items: FindingRow[] = [];
  let cursor: string | undefined;
  for (let left = MAX_SUMMARY_ITEMS; left > 0; left -= MAX_FINDINGS_PER_PAGE) {
    const page = await api.get<Page>('/findings', { ...filters, limit: MAX_FINDINGS_PER_PAGE, cursor });
    items.push(...page.items);
    cursor = page.cursor ?? undefined;
    if (!cursor) break;
  }
  return { items, cursor: null, truncated: cursor !== undefined };
}

/** Gives a function that reads the worst so many findings, and asks for no page twice. */
export function openFindingsReader(api: ApiClient, { status = 'open', ...rest }: Record<string, string | undefined>) {
  const filters = { ...rest, status: status === 'all' ? undefined : status };
  const pages = new Map<string | undefined, Page>();

  async function readPage(limit: number, cursor?: string): Promise<Page> {
    try {
      return await api.get<Page>('/findings', { ...filters, order: 'worst', limit, cursor });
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
      const page: Page = pages.get(cursor) ?? (await readPage(Math.min(wanted, MAX_FINDINGS_PER_PAGE), cursor));
      pages.set(cursor, page);
      for (const finding of page.items) found.set(finding.id, finding);
      isPartial ||= page.truncated === true;
      cursor = page.cursor ?? undefined;
    } while (cursor && found.size < wanted);
    const findings = [...found.values()].sort(worstFirst).slice(0, wanted);
    return { findings, hasMore: cursor !== undefined || found.size > wanted, isPartial };
  };
}
