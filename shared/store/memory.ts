import { gunzipSync, gzipSync } from 'node:zlib';
import { DeleteCommand } from '@aws-sdk/lib-dynamodb';
import * as z from 'zod';
import { type Scope, scopeKey } from '../model/fleet.js';
import type { ClusterMemory, ScopeMemory } from '../model/memory.js';
import { attemptSync, valueOrUndefined } from '../model/reading.js';
import type { Key } from './layout.js';
import { joinParts, type MemoryHead, saveInParts } from './memory-parts.js';
import { type Item, queryPartition, type Table } from './table.js';
import { updateItem } from './update.js';

/** Gzipped JSON: a large cluster's instance ids would otherwise cost a hundred write units a sweep. */
type MemoryItem = Item & MemoryHead;

const SCOPE = 'scope';
const CLUSTER_PREFIX = 'cluster#';

type ScopeId = Pick<Scope, 'account' | 'region'>;

const keyOf = (scope: ScopeId, cluster?: string): Key => ({
  pk: `memory#${scopeKey(scope)}`,
  sk: cluster === undefined ? SCOPE : CLUSTER_PREFIX + cluster,
});

export interface Memories {
  scope?: ScopeMemory;
  clusters: Map<string, ClusterMemory>;
  /** The clusters whose memory is damaged; `undefined` stands for the scope's own. */
  unreadable: (string | undefined)[];
}

// Checks only the fields that a sweep relies on. What is stored is used as it is, with any field that a later version added.
const names = z.array(z.string());
const coverage = z.object({ lostSweeps: z.number() });
const byId = (value: z.ZodType) => z.record(z.string(), value);
const steady = { status: z.string(), issues: z.array(z.unknown()), subnetIds: names };
const describedCluster = z.object({
  name: z.string(),
  tags: z.object({}),
  eks: z.object({ ...steady, additionalSecurityGroupIds: names, logTypes: names }),
  managedGroups: z.array(z.object({ ...steady, scalingGroupNames: names })),
});
const described = z.object({ names: names.optional(), clusters: z.array(describedCluster) });
const SCOPE_SHAPE = z.object({ missed: names, coverage, described: described.optional() });
const CLUSTER_SHAPE = z.object({
  joined: names,
  intents: byId(z.boolean()),
  undecided: names.optional(),
  joins: byId(z.array(z.object({ id: z.string(), launchedAt: z.number() }))).optional(),
  startingNodes: names.optional(),
  silentStarters: names.optional(),
  nodeMissedAt: byId(z.number()).optional(),
  unusable: byId(
    z.object({ types: names, since: z.number(), devices: names.optional(), withoutPools: z.literal(true).optional() }),
  ).optional(),
  shortfalls: byId(z.array(z.object({ count: z.int().positive(), since: z.number() }))).optional(),
  baselines: byId(z.object({})),
  open: byId(z.object({ group: z.object({}), instanceIds: names, faultTypes: names })),
  diagnoses: byId(z.object({ sampledIds: names, variants: names })),
  autoscalers: z.object({ namespaces: names }).optional(),
  daemonWatch: z.object({ always: names, often: names }).optional(),
  postponed: names.optional(),
  failedTurns: byId(z.object({ call: z.string(), kind: z.string(), reason: z.string() })).optional(),
  coverage,
});

export async function loadMemories(table: Table, scope: ScopeId): Promise<Memories> {
  const memories: Memories = { clusters: new Map(), unreadable: [] };
  for (const item of await queryPartition<MemoryItem>(table, keyOf(scope).pk, { ConsistentRead: true })) {
    const [{ sk }, memory] = [item, await joinParts(table, item)];
    const cluster = sk === SCOPE ? undefined : sk.slice(CLUSTER_PREFIX.length);
    const value = valueOrUndefined(attemptSync(sk, () => JSON.parse(gunzipSync(memory).toString())));
    if (!(cluster === undefined ? SCOPE_SHAPE : CLUSTER_SHAPE).safeParse(value).success)
      memories.unreadable.push(cluster);
    else if (cluster === undefined) memories.scope = value;
    else memories.clusters.set(cluster, value);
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
  saveInParts(table, keyOf(scope, cluster), gzipSync(JSON.stringify(memory)), sweepDueAt, (head) =>
    updateItem(
      table,
      keyOf(scope, cluster),
      { ...head, sweepDueAt },
      { expression: 'attribute_not_exists(#pk) OR #sweepDueAt <= :sweep', values: { ':sweep': sweepDueAt } },
    ),
  );

export async function forgetMemory(table: Table, scope: Scope, cluster?: string): Promise<void> {
  await table.documents.send(new DeleteCommand({ TableName: table.name, Key: keyOf(scope, cluster) }));
}
