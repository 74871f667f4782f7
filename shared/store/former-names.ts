// A finding lists a bounded number of instances, and its text changes with each diagnosis. A name that it is about to
// lose gets an item of its own first, so that whatever an alert named is in the finding's row, or here.
import { QueryCommand } from '@aws-sdk/lib-dynamodb';
import pLimit from 'p-limit';
import { type FindingName, nameKeyOf } from '../model/finding-names.js';
import { checkFormat, type Item, isExpired, type Table } from './table.js';
import { updateItem } from './update.js';

const WRITES_AT_ONCE = 16;

export interface FormerName extends FindingName {
  /** The finding or coverage gap that had it. */
  id: string;
  /** The latest of the finding's episodes that lost it. */
  episode?: number;
}

const partitionOf = (key: string) => `name#${key}`;

export async function saveFormerNames(table: Table, names: readonly FormerName[], expiresAt: number): Promise<void> {
  await pLimit(WRITES_AT_ONCE).map(names, (former) =>
    updateItem(table, { pk: partitionOf(nameKeyOf(former)), sk: `${former.id}#${former.type}` }, { former, expiresAt }),
  );
}

/** Those filed under a key, from one request. `isCut`: there are more. */
export async function findFormerNames(table: Table, key: string): Promise<{ names: FormerName[]; isCut: boolean }> {
  const { Items = [], LastEvaluatedKey } = await table.documents.send(
    new QueryCommand({
      TableName: table.name,
      KeyConditionExpression: 'pk = :pk',
      ExpressionAttributeValues: { ':pk': partitionOf(key) },
      ConsistentRead: true,
    }),
  );
  const live = (Items as (Item & { former: FormerName })[])
    .map(checkFormat)
    .filter((item) => !isExpired(item, table.clock.now()));
  return { names: live.map(({ former }) => former), isCut: LastEvaluatedKey !== undefined };
}
