import { DeleteCommand, QueryCommand } from '@aws-sdk/lib-dynamodb';
import { type Coverage, isGap, isPartlyRead } from '../model/coverage.js';
import { type Scope, scopeKey } from '../model/fleet.js';
import type { ScopeRecord } from '../model/schedule.js';
import { jsonBytes } from '../text/json-bytes.js';
import type { Key } from './layout.js';
import { checkFormat, getItem, type Item, queryPartition, type Table } from './table.js';
import { updateItem } from './update.js';

const PARTITION = 'scopes';

type ScopeId = Pick<Scope, 'account' | 'region'>;

const keyOf = (scope: ScopeId): Key => ({ pk: PARTITION, sk: scopeKey(scope) });

/** Every audited scope, or one account's. */
export const listScopes = (
  table: Table,
  account?: string,
  options?: { ConsistentRead: boolean },
): Promise<ScopeRecord[]> =>
  queryPartition<Item & ScopeRecord>(table, PARTITION, { ...options, prefix: account && `${account}/` });

/** Up to `limit` of those, from a key or on from `after`. `stoppedAt` is the last one's key, if more may follow. */
export async function readScopesFrom(
  table: Table,
  { account, from, after }: { account?: string; from: string; after?: string },
  limit: number,
): Promise<{ records: ScopeRecord[]; stoppedAt?: string }> {
  // Keys start with a digit, and the digit 0 follows the slash.
  const [first, last] = account ? [`${account}/`, `${account}0`] : ['0', '~'];
  if (from > last) return { records: [] };
  const { Items = [], LastEvaluatedKey } = await table.documents.send(
    new QueryCommand({
      TableName: table.name,
      KeyConditionExpression: 'pk = :pk AND sk BETWEEN :from AND :to',
      ExpressionAttributeValues: { ':pk': PARTITION, ':from': from > first ? from : first, ':to': last },
      ExclusiveStartKey: after ? { pk: PARTITION, sk: after } : undefined,
      Limit: limit,
    }),
  );
  return { records: (Items as (Item & ScopeRecord)[]).map(checkFormat), stoppedAt: LastEvaluatedKey?.sk };
}

/** The first `max` scopes, of one account or of all. `isCut`: there may be more. */
export async function readScopesUpTo(table: Table, max: number, account?: string) {
  const records: ScopeRecord[] = [];
  let after: string | undefined;
  do {
    const read = await readScopesFrom(table, { account, from: '', after }, max - records.length);
    records.push(...read.records);
    after = read.stoppedAt;
  } while (after && records.length < max);
  return { records, isCut: after !== undefined };
}

export const getScope = (table: Table, scope: ScopeId): Promise<ScopeRecord | undefined> =>
  getItem<Item & ScopeRecord>(table, keyOf(scope));

/** Tells notify of a new scope, so that it need not read them all each minute. */
const LAST_ADDED: Key = { pk: 'scope-added', sk: 'last' };

export async function addScope(table: Table, scope: Scope): Promise<boolean> {
  const addedAt = table.clock.now();
  const added = await updateItem(table, keyOf(scope), { scope, addedAt }, { expression: 'attribute_not_exists(#pk)' });
  if (added) await updateItem(table, LAST_ADDED, { addedAt });
  return added;
}

export const lastScopeAddedAt = async (table: Table): Promise<number> =>
  (await getItem<Item & { addedAt: number }>(table, LAST_ADDED))?.addedAt ?? -Infinity;

/** Makes dispatch queue the scope on its next tick. False when the scope is not audited. */
export const requestSweep = (table: Table, scope: ScopeId): Promise<boolean> =>
  updateItem(table, keyOf(scope), { requestedAt: table.clock.now() }, { expression: 'attribute_exists(#pk)' });

export const schedulePreflight = (table: Table, scope: ScopeId, preflight: ScopeRecord['preflight']) =>
  updateItem(table, keyOf(scope), { preflight }, { expression: 'attribute_exists(#pk)' });

export type SweepOutcome = Required<Pick<ScopeRecord, 'servedDueAt' | 'nextDueAt' | 'sweptAt' | 'coverage'>> &
  Pick<ScopeRecord, 'enabledRegions' | 'launchesSeenAt'>;

/** DynamoDB's items hold 400 KB. */
const MAX_COVERAGE_BYTES = 300_000;
const LEFT_OUT = 'Left out to save space. Run rollcall scan to see it.';

/** Over the limit, rows lose their texts, and then one row replaces the rest. Rows with a gap are dropped last. */
function fitted(rows: Coverage[]): Coverage[] {
  if (jsonBytes(rows) <= MAX_COVERAGE_BYTES) return rows;
  const kept: Coverage[] = [];
  let bytes = 0;
  for (const row of rows.toSorted(
    (a, b) => Number(a.status === 'full') - Number(b.status === 'full') || Number(isGap(b)) - Number(isGap(a)),
  )) {
    const { account, accountName, region, detail } = row;
    const bare = {
      ...row,
      access: undefined,
      fix: undefined,
      // Only this tells a row that was partly read from one that is fully covered.
      undetectable: isPartlyRead(row) ? LEFT_OUT : undefined,
      detail: detail && LEFT_OUT,
    };
    const next = bytes < MAX_COVERAGE_BYTES / 3 ? row : bare;
    bytes += jsonBytes(next);
    if (bytes > MAX_COVERAGE_BYTES) {
      const cut = `${rows.length - kept.length} more clusters are audited here, and their rows do not fit. See rollcall scan.`;
      return [
        ...kept,
        {
          account,
          accountName,
          region,
          status: 'blind',
          reason: 'error',
          detail: cut,
          instances: 0,
          matched: 0,
          unverified: 0,
        },
      ];
    }
    kept.push(next);
  }
  return kept;
}

/** False when a later sweep has already been recorded. */
export const markServed = (table: Table, scope: Scope, outcome: SweepOutcome): Promise<boolean> =>
  updateItem(
    table,
    keyOf(scope),
    // With the scope, since its account may have a new name.
    { ...outcome, scope, coverage: fitted(outcome.coverage) },
    {
      expression: 'attribute_exists(#pk) AND (attribute_not_exists(#servedDueAt) OR #servedDueAt < :served)',
      values: { ':served': outcome.servedDueAt },
    },
  );

export async function removeScope(table: Table, scope: ScopeId): Promise<void> {
  await table.documents.send(new DeleteCommand({ TableName: table.name, Key: keyOf(scope) }));
}
