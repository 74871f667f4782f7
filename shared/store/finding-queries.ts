import { QueryCommand } from '@aws-sdk/lib-dynamodb';
import type { Finding } from '../model/finding.js';
import type { ListedFinding } from '../model/listed-finding.js';
import { EPISODE_PREFIX, episodeKey, findingKey } from './findings.js';
import { INDEXES, type Key } from './layout.js';
import { unpackFinding } from './packed-finding.js';
import { checkFormat, getItem, type Item, isExpired, type Table } from './table.js';

interface IndexItem extends Item {
  order: string;
  listed: ListedFinding;
}

interface EpisodeItem extends Item {
  finding: Finding;
}

/** The filters that an index serves. */
export interface IndexFilter {
  status?: Finding['status'];
  cluster?: string;
}

/** Everything between two positions of the list, newest first. */
export interface Stretch {
  findings: ListedFinding[];
  /** Where the next stretch starts. Absent at the end of the list. */
  next?: string;
  itemsRead: number;
}

type Partition = [index: 'status' | 'cluster', value: string];

function partitionsOf({ status, cluster }: IndexFilter): Partition[] {
  if (cluster !== undefined) return [['cluster', cluster]];
  // Read in turn, and `open` twice: a finding that moves either way between two reads is then in at least one of them.
  return (status ? [status] : ['open', 'resolved', 'open']).map((value) => ['status', value]);
}

/** The most items that `readStretch` can read. */
export const stretchCost = (filter: IndexFilter, size: number): number => partitionsOf(filter).length * size;

/** The position before every finding that was first seen after this ISO time. `$` sorts just after `#`. */
export const positionAt = (time: string): string => `${time}$`;

async function readPartition(table: Table, [index, value]: Partition, size: number, after?: string) {
  const { name, partitionKey, sortKey } = INDEXES[index];
  const page = await table.documents.send(
    new QueryCommand({
      TableName: table.name,
      IndexName: name,
      KeyConditionExpression: after ? '#key = :value AND #order < :after' : '#key = :value',
      ExpressionAttributeNames: { '#key': partitionKey, ...(after && { '#order': sortKey.name }) },
      ExpressionAttributeValues: { ':value': value, ...(after && { ':after': after }) },
      ScanIndexForward: false,
      Limit: size,
    }),
  );
  const items = ((page.Items ?? []) as IndexItem[]).map(checkFormat);
  return { items, stoppedAt: page.LastEvaluatedKey?.[sortKey.name] as string | undefined };
}

/** Reads on from the position `after`, at most `size` items from each partition. */
export async function readStretch(table: Table, filter: IndexFilter, size: number, after?: string): Promise<Stretch> {
  const byOrder = new Map<string, IndexItem>();
  let next: string | undefined;
  let itemsRead = 0;
  for (const partition of partitionsOf(filter)) {
    const { items, stoppedAt } = await readPartition(table, partition, size, after);
    for (const item of items) byOrder.set(item.order, item);
    itemsRead += items.length;
    // The merged list is complete only as far as the partition that got least far.
    if (stoppedAt && (!next || stoppedAt > next)) next = stoppedAt;
  }
  const findings = [...byOrder.values()]
    .filter((item) => item.order >= (next ?? '') && !isExpired(item, table.clock.now()))
    .sort((a, b) => (a.order < b.order ? 1 : -1))
    .map((item) => item.listed);
  return { findings, next, itemsRead };
}

/** The newest `maxItems` of one partition: give a status or a cluster. `truncated`: it may have more. */
export async function readUpTo(table: Table, filter: IndexFilter, maxItems: number) {
  const findings: ListedFinding[] = [];
  let left = maxItems;
  let position: string | undefined;
  do {
    const stretch = await readStretch(table, filter, left, position);
    findings.push(...stretch.findings);
    left -= stretch.itemsRead;
    position = stretch.next;
  } while (position && left > 0);
  return { findings, truncated: position !== undefined };
}

async function getLive(table: Table, key: Key): Promise<Finding | undefined> {
  const item = await getItem<EpisodeItem>(table, key);
  return item && !isExpired(item, table.clock.now()) ? unpackFinding(item.finding) : undefined;
}

/** A finding's latest episode, unless it has expired. */
export const getFinding = (table: Table, id: string) => getLive(table, findingKey(id));

export const getEarlierEpisode = (table: Table, id: string, episode: number) => getLive(table, episodeKey(id, episode));

/** Newest first, from one request, since a finding that flaps can have thousands. */
export async function listRecentEpisodes(table: Table, id: string, limit: number): Promise<Finding[]> {
  const { Items = [] } = await table.documents.send(
    new QueryCommand({
      TableName: table.name,
      KeyConditionExpression: 'pk = :pk AND begins_with(sk, :prefix)',
      ExpressionAttributeValues: { ':pk': findingKey(id).pk, ':prefix': EPISODE_PREFIX },
      ScanIndexForward: false,
      Limit: limit,
    }),
  );
  return (Items as EpisodeItem[])
    .map(checkFormat)
    .filter((item) => !isExpired(item, table.clock.now()))
    .map((item) => unpackFinding(item.finding));
}
