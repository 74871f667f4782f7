import type { FindingRow, FindingsPage } from '../../../../shared/api/answers.js';
import type { ApiClient } from '../../../../shared/api/client.js';
import { MAX_FINDINGS_PER_PAGE, MAX_SUMMARY_ITEMS } from '../../../../shared/api/limits.js';
import { readAndRank, readRankedPage } from '../../../../shared/api/worst-findings.js';
import { worstFirst } from '../../../../shared/model/finding-order.js';
import type { Params } from './route.js';

export interface FindingList {
  /** Worst first. */
  findings: FindingRow[];
  hasMore: boolean;
  /** There were too many to rank them all, so a worse one may be missing. */
  isPartial: boolean;
}

/** Gives a function that reads the worst so many findings, and asks for no page twice. */
export function openFindingsReader(api: ApiClient, { status = 'open', ...rest }: Params) {
  const filters = { ...rest, status: status === 'all' ? undefined : status };
  const pages = new Map<string | undefined, FindingsPage>();

  const readPage = async (limit: number, cursor?: string) =>
    (await readRankedPage(api, { ...filters, limit, cursor })) ??
    readAndRank(api, filters, MAX_SUMMARY_ITEMS / MAX_FINDINGS_PER_PAGE);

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
