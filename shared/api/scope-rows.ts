import { ALL_REGIONS } from '../model/coverage.js';
import type { ScopeRecord } from '../model/schedule.js';
import { readScopesFrom } from '../store/scopes.js';
import type { Table } from '../store/table.js';
import { MAX_SCOPES_READ } from './limits.js';
import type { RowSource } from './paging.js';

/**
 * The rows of the scopes, for a list whose keys begin `ACCOUNT/REGION/`, from a position in it. An account's rows are
 * given only once its last scope has been read, since any of them may hold its row for all regions.
 */
export function scopeRows<T>(
  table: Table,
  { account, position }: { account?: string; position: string },
  rowsOf: (record: ScopeRecord) => T[],
): RowSource<T> {
  const [fromAccount = '', fromRegion = ''] = position.split('/');
  const from = fromRegion > ALL_REGIONS ? `${fromAccount}/${fromRegion}` : fromAccount;
  let after: string | undefined;
  return {
    maxItems: MAX_SCOPES_READ,
    async read(size) {
      const { records, stoppedAt } = await readScopesFrom(table, { account, from, after }, size);
      after = stoppedAt;
      return { rows: records.flatMap(rowsOf), itemsRead: records.length, through: stoppedAt?.split('/')[0] };
    },
  };
}
