import { DAY_MS, MINUTE_MS } from '../../shared/model/time.js';
import { savePage } from '../../shared/store/launches.js';
import { addScope, markServed } from '../../shared/store/scopes.js';
import { groupBy } from '../../shared/text/group-by.js';
import { aScope } from './builders.js';

/** As `api.swept`, of a sweep that also recorded these launches. `missed` has each cluster's past blind spots. */
export async function sweptWithLaunches(api, coverage, launches, missed = {}) {
  const [{ account, accountName, region }] = coverage;
  const now = api.clock.now();
  const scope = aScope({ account, accountName, region });
  await addScope(api.table, scope);
  const served = { servedDueAt: now + 1, sweptAt: now, nextDueAt: now + 5 * MINUTE_MS, launchesSeenAt: now, coverage };
  await markServed(api.table, scope, served);
  for (const entries of groupBy(launches.flat(), ({ cluster }) => cluster)) {
    const [{ cluster }] = entries;
    const page = { account, region, cluster, page: 0, entries, missed: missed[cluster] ?? [] };
    await savePage(api.table, page, now + DAY_MS);
  }
}
