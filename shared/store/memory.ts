import { gunzipSync, gzipSync } from 'node:zlib';
import { DeleteCommand } from '@aws-sdk/lib-dynamodb';
import { type Scope, scopeKey } from '../model/fleet.js';
import type { ClusterMemory, ScopeMemory } from '../model/memory.js';
import type { Key } from './layout.js';
import { type Item, queryPartition, type Table } from './table.js';
import { updateItem } from './update.js';

/** Gzipped JSON: a large cluster's instance ids would otherwise cost a hundred write units a sweep. */
interface MemoryItem extends Item {
  memory: Uint8Array;
}

const SCOPE = 'scope';
const CLUSTER_PREFIX = 'cluster#';

const keyOf = (scope: Scope, cluster?: string): Key => ({
  pk: `memory#${scopeKey(scope)}`,
  sk: cluster === undefined ? SCOPE : CLUSTER_PREFIX + cluster,
});

export interface Memories {
  scope?: ScopeMemory;
  clusters: Map<string, ClusterMemory>;
}

export async function loadMemories(table: Table, scope: Scope): Promise<Memories> {
  const memories: Memories = { clusters: new Map() };
  for (const { sk, memory } of await queryPartition<MemoryItem>(table, keyOf(scope).pk, { ConsistentRead: true })) {
    const value = JSON.parse(gunzipSync(memory).toString());
    if (sk === SCOPE) memories.scope = value;
    else memories.clusters.set(sk.slice(CLUSTER_PREFIX.length), value);
  }
  return memories;
}

/** Without `cluster`, the scope's own. False when a later sweep has written it. */
export const saveMemory = (
  table: Table,
  scope: Scope,
  cluster: string | undefined,
  memory: ScopeMemory | ClusterMemory,
  sweepDueAt: number,
): Promise<boolean> =>
  updateItem(
    table,
    keyOf(scope, cluster),
    { memory: gzipSync(JSON.stringify(memory)), sweepDueAt },
    { expression: 'attribute_not_exists(#pk) OR #sweepDueAt <= :sweep', values: { ':sweep': sweepDueAt } },
  );

export async function forgetMemory(table: Table, scope: Scope, cluster?: string): Promise<void> {
  await table.documents.send(new DeleteCommand({ TableName: table.name, Key: keyOf(scope, cluster) }));
}
