import type { FindingRow, FindingsPage } from '../../../shared/api/answers.js';
import { type ApiClient, collect, type Query } from '../../../shared/api/client.js';
import { MAX_FINDINGS_PER_PAGE } from '../../../shared/api/limits.js';
import { InputError } from '../../../shared/model/errors.js';
import { worstFirst } from '../../../shared/model/finding-order.js';
import { fitsNames, type NameFilters } from '../../../shared/model/name-filters.js';
import { isPattern } from '../../../shared/text/wildcard.js';

/** Worst first: at least the worst `wanted`, if there are so many. */
export async function readWorstFindings(api: ApiClient, query: Query, names: NameFilters, wanted: number) {
  const readAll = (more: Query) =>
    collect(api.items<FindingRow>('/findings', { ...query, ...more, limit: MAX_FINDINGS_PER_PAGE }));
  try {
    if (wanted <= MAX_FINDINGS_PER_PAGE) {
      const page = await api.get<FindingsPage>('/findings', { ...query, ...names, order: 'worst', limit: wanted });
      if (!page.truncated && (page.items.length === wanted || !page.cursor)) return page.items;
    }
    // Over several pages, only this order loses and repeats nothing.
    return (await readAll({ ...names, order: 'newest' })).sort(worstFirst);
  } catch (error) {
    if (!(error instanceof InputError && error.message.includes('no such parameter'))) throw error;
    // An older stack, which would take a pattern for a cluster's name.
    const all = await readAll({ cluster: names.cluster && !isPattern(names.cluster) ? names.cluster : undefined });
    return all.filter((finding) => fitsNames(names, finding)).sort(worstFirst);
  }
}
