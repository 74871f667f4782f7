import { gunzipSync, gzipSync } from 'node:zlib';
import { QueryCommand } from '@aws-sdk/lib-dynamodb';
import * as z from 'zod';
import { type Scope, scopeKey } from '../model/fleet.js';
import { attemptSync, valueOrUndefined } from '../model/reading.js';
import { type ClusterRisks, type Risk, riskSchema, willFail } from '../model/risk.js';
import { DAY_MS } from '../model/time.js';
import { type Key, RISKS_DUE } from './layout.js';
import { checkFormat, getItem, type Item, queryPartition, type Table, ttlOf } from './table.js';
import { updateItem } from './update.js';

const PARTITION = 'risks';
/** Longer than notify can be down unnoticed. */
const CLOSED_KEPT_MS = 14 * DAY_MS;
/** DynamoDB's items hold 400 KB. */
const MAX_ITEM_BYTES = 350_000;

/** Gzipped JSON: the groups of one cluster repeat each other's causes. */
interface RisksItem extends Item {
  risks: Uint8Array;
  revision: number;
}

type ScopeId = Pick<Scope, 'account' | 'region'>;
type ClusterId = Pick<ClusterRisks, 'account' | 'region' | 'cluster'>;

export interface StoredRisks extends Key {
  cluster: string;
  revision: number;
  /** Absent when the item is damaged. */
  value?: ClusterRisks;
}

export const risksKey = (id: ClusterId): Key => ({ pk: PARTITION, sk: `${scopeKey(id)}/${id.cluster}` });
export const isRisksKey = ({ pk }: Key): boolean => pk === PARTITION;

const SHAPE = z.object({
  risks: z.array(riskSchema),
  unlisted: riskSchema.shape.unchecked,
  fingerprints: z.record(z.string(), z.string()),
  triedAt: z.number(),
  dueAt: z.number(),
});

function storedOf({ pk, sk, revision, risks }: RisksItem): StoredRisks {
  const value = valueOrUndefined(attemptSync(sk, () => JSON.parse(gunzipSync(risks).toString())));
  const cluster = sk.split('/').slice(2).join('/');
  return { pk, sk, cluster, revision, value: SHAPE.safeParse(value).success ? value : undefined };
}

export async function getRisks(table: Table, { pk, sk }: Key): Promise<StoredRisks | undefined> {
  const item = await getItem<RisksItem>(table, { pk, sk });
  return item && storedOf(item);
}

/** One entry for each of the scope's clusters, closed ones included. */
export async function listScopeRisks(table: Table, scope: ScopeId): Promise<StoredRisks[]> {
  const prefix = `${scopeKey(scope)}/`;
  return (await queryPartition<RisksItem>(table, PARTITION, { prefix, ConsistentRead: true })).map(storedOf);
}

/** Up to `limit` clusters whose keys have the prefix, in order from the key `from` or on from `after`. `isLast`: none follows them. */
export async function readRisksFrom(table: Table, prefix: string, from: string, limit: number, after?: string) {
  const { Items = [], LastEvaluatedKey } = await table.documents.send(
    new QueryCommand({
      TableName: table.name,
      KeyConditionExpression: 'pk = :pk AND sk BETWEEN :from AND :to',
      // Keys start with a digit, and a prefix ends in a slash, which the digit 0 follows.
      ExpressionAttributeValues: {
        ':pk': PARTITION,
        ':from': [from, prefix, '0'].reduce((a, b) => (a > b ? a : b)),
        ':to': prefix ? prefix.replace(/\/$/, '0') : '~',
      },
      ExclusiveStartKey: after ? { pk: PARTITION, sk: after } : undefined,
      Limit: limit,
    }),
  );
  return { clusters: (Items as RisksItem[]).map(checkFormat).map(storedOf), isLast: !LastEvaluatedKey };
}

/** The first `max` clusters, of one account or of all. `isCut`: there may be more. */
export async function readRisksUpTo(table: Table, max: number, account?: string) {
  const clusters: StoredRisks[] = [];
  for (let isLast = false; !isLast; ) {
    if (clusters.length >= max) return { clusters, isCut: true };
    const read = await readRisksFrom(
      table,
      account ? `${account}/` : '',
      '',
      max - clusters.length,
      clusters.at(-1)?.sk,
    );
    clusters.push(...read.clusters);
    isLast = read.isLast;
  }
  return { clusters, isCut: false };
}

export async function findRisk(table: Table, id: string): Promise<Risk | undefined> {
  for (const item of await queryPartition<RisksItem>(table, PARTITION)) {
    const risk = storedOf(item).value?.risks.find((each) => each.id === id);
    if (risk) return risk;
  }
  return undefined;
}

const withoutEvidence = (risk: Risk): Risk => ({
  ...risk,
  causes: risk.causes.map((cause) => ({
    ...cause,
    evidence: [],
    fix: 'Left out to save space. Run rollcall preflight to see it.',
  })),
});

function packed(value: ClusterRisks): Uint8Array {
  const whole = gzipSync(JSON.stringify(value));
  return whole.length <= MAX_ITEM_BYTES
    ? whole
    : gzipSync(JSON.stringify({ ...value, risks: value.risks.map(withoutEvidence) }));
}

/** A change and its `notifyAt` are one write. False when another run has written since `before` was read. */
export function saveRisks(table: Table, value: ClusterRisks, before: StoredRisks | undefined): Promise<boolean> {
  const now = table.clock.now();
  const mayHaveFailed = before && (before.value?.risks.some(willFail) ?? true);
  return updateItem(
    table,
    risksKey(value),
    {
      risks: packed(value),
      revision: (before?.revision ?? 0) + 1,
      expiresAt: value.closed ? ttlOf(now + CLOSED_KEPT_MS) : undefined,
      ...((mayHaveFailed || value.risks.some(willFail)) && { due: RISKS_DUE, notifyAt: now }),
    },
    before
      ? { expression: '#revision = :read', values: { ':read': before.revision } }
      : { expression: 'attribute_not_exists(#pk)' },
  );
}

/** Ends the risks of these clusters. One that is opted out is marked so too, or it would pass for one that awaits its turn. */
export async function closeRisks(
  table: Table,
  { account, region }: ScopeId,
  clusters: readonly (StoredRisks | Pick<StoredRisks, 'cluster'>)[],
  closed: NonNullable<ClusterRisks['closed']>,
): Promise<void> {
  const now = table.clock.now();
  const nothing = { risks: [], unlisted: [], fingerprints: {}, triedAt: now, dueAt: now, incomplete: 0 };
  for (const one of clusters) {
    const stored = 'revision' in one ? one : undefined;
    const was = stored?.value?.closed;
    if (!was || (was === 'opted-out') !== (closed === 'opted-out'))
      await saveRisks(table, { account, region, cluster: one.cluster, ...nothing, closed }, stored);
  }
}

export const closeScopeRisks = async (table: Table, scope: ScopeId): Promise<void> =>
  closeRisks(table, scope, await listScopeRisks(table, scope), 'not-audited');
