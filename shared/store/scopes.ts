import { DeleteCommand } from '@aws-sdk/lib-dynamodb';
import { type Scope, scopeKey } from '../model/fleet.js';
import type { ScopeRecord } from '../model/schedule.js';
import type { Key } from './layout.js';
import { getItem, type Item, queryPartition, type Table } from './table.js';
import { updateItem } from './update.js';

const PARTITION = 'scopes';

type ScopeId = Pick<Scope, 'account' | 'region'>;

const keyOf = (scope: ScopeId): Key => ({ pk: PARTITION, sk: scopeKey(scope) });

/** Every audited scope, or one account's. */
export const listScopes = (table: Table, account?: string): Promise<ScopeRecord[]> =>
  queryPartition<Item & ScopeRecord>(table, PARTITION, { prefix: account && `${account}/` });

export const getScope = (table: Table, scope: ScopeId): Promise<ScopeRecord | undefined> =>
  getItem<Item & ScopeRecord>(table, keyOf(scope));

export const addScope = (table: Table, scope: Scope): Promise<boolean> =>
  updateItem(table, keyOf(scope), { scope, addedAt: table.clock.now() }, { expression: 'attribute_not_exists(#pk)' });

export const markQueued = (table: Table, scope: Scope, dueAt: number): Promise<boolean> =>
  updateItem(table, keyOf(scope), { scope, queuedDueAt: dueAt }, { expression: 'attribute_exists(#pk)' });

/** Has dispatch queue the scope on its next tick. False when the scope is not audited. */
export const requestSweep = (table: Table, scope: ScopeId): Promise<boolean> =>
  updateItem(table, keyOf(scope), { requestedAt: table.clock.now() }, { expression: 'attribute_exists(#pk)' });

export type SweepOutcome = Required<Pick<ScopeRecord, 'servedDueAt' | 'nextDueAt' | 'sweptAt' | 'coverage'>> &
  Pick<ScopeRecord, 'enabledRegions'>;

/** False when a later sweep has already been recorded. */
export const markServed = (table: Table, scope: ScopeId, outcome: SweepOutcome): Promise<boolean> =>
  updateItem(table, keyOf(scope), outcome, {
    expression: 'attribute_exists(#pk) AND (attribute_not_exists(#servedDueAt) OR #servedDueAt < :served)',
    values: { ':served': outcome.servedDueAt },
  });

export async function removeScope(table: Table, scope: ScopeId): Promise<void> {
  await table.documents.send(new DeleteCommand({ TableName: table.name, Key: keyOf(scope) }));
}
