import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import {
  BatchGetCommand,
  DynamoDBDocumentClient,
  GetCommand,
  QueryCommand,
  type QueryCommandInput,
} from '@aws-sdk/lib-dynamodb';
import type { AwsSession } from '../aws/session.js';
import { CallError } from '../model/errors.js';
import { type Clock, SECOND_MS } from '../model/time.js';
import { FORMAT, type Key } from './layout.js';

export interface Table {
  name: string;
  documents: DynamoDBDocumentClient;
  clock: Clock;
}

export interface Item extends Key {
  format: number;
  expiresAt?: number;
}

export const openTable = (aws: AwsSession, name: string): Table => ({
  name,
  clock: aws.clock,
  documents: DynamoDBDocumentClient.from(aws.client('dynamodb', DynamoDBClient), {
    marshallOptions: { removeUndefinedValues: true },
  }),
});

export const ttlOf = (ms: number): number => Math.ceil(ms / SECOND_MS);

export const isExpired = (item: Pick<Item, 'expiresAt'>, now: number): boolean =>
  item.expiresAt !== undefined && item.expiresAt * SECOND_MS <= now;

/** After a downgrade, writing back what we only half understand would lose data. */
export function checkFormat<T extends Pick<Item, 'pk' | 'format'>>(item: T): T {
  if (item.format > FORMAT) {
    throw new Error(`Item ${item.pk} is in format ${item.format}; this Rollcall reads up to ${FORMAT}. Upgrade it.`);
  }
  return item;
}

/** A consistent read. An expired item is returned while DynamoDB still has it. */
export async function getItem<T extends Item>(table: Table, key: Key): Promise<T | undefined> {
  const { Item } = await table.documents.send(
    new GetCommand({ TableName: table.name, Key: key, ConsistentRead: true }),
  );
  return Item && checkFormat(Item as T);
}

/** A consistent read of up to 100 items, in any order. DynamoDB may leave out some that exist. */
export async function getSomeItems<T extends Item>(table: Table, keys: readonly Key[]): Promise<T[]> {
  const request = { Keys: keys.map(({ pk, sk }) => ({ pk, sk })), ConsistentRead: true };
  const { Responses } = await table.documents.send(new BatchGetCommand({ RequestItems: { [table.name]: request } }));
  return ((Responses?.[table.name] ?? []) as T[]).map(checkFormat);
}

type QueryOptions = { prefix?: string } & Pick<
  QueryCommandInput,
  'ConsistentRead' | 'ProjectionExpression' | 'ExpressionAttributeNames'
>;

export type PageStart = QueryCommandInput['ExclusiveStartKey'];

/** One request for the items of a partition, or those whose sort key has the prefix. `next` is absent at their end. */
export async function queryPage<T extends Item>(
  table: Table,
  pk: string,
  { prefix, ...options }: QueryOptions & Pick<QueryCommandInput, 'ExclusiveStartKey' | 'Limit'>,
): Promise<{ items: T[]; next: PageStart }> {
  const { Items = [], LastEvaluatedKey } = await table.documents.send(
    new QueryCommand({
      TableName: table.name,
      KeyConditionExpression: prefix ? 'pk = :pk AND begins_with(sk, :prefix)' : 'pk = :pk',
      ExpressionAttributeValues: { ':pk': pk, ...(prefix && { ':prefix': prefix }) },
      ...options,
    }),
  );
  return { items: (Items as T[]).map(checkFormat), next: LastEvaluatedKey };
}

/** Every item of a partition, or those whose sort key has the prefix. */
export async function queryPartition<T extends Item>(
  table: Table,
  pk: string,
  options: QueryOptions = {},
): Promise<T[]> {
  const items: T[] = [];
  let start: PageStart;
  do {
    const page = await queryPage<T>(table, pk, { ...options, ExclusiveStartKey: start });
    items.push(...page.items);
    start = page.next;
  } while (start);
  return items;
}

/** Runs a conditional write, and says whether its condition held. */
export async function written(write: Promise<unknown>): Promise<boolean> {
  try {
    await write;
    return true;
  } catch (error) {
    if (error instanceof CallError && error.code === 'ConditionalCheckFailedException') return false;
    throw error;
  }
}
