import pLimit from 'p-limit';
import { type FindingName, nameKeyOf } from '../model/finding-names.js';
import { type Item, isExpired, queryPage, type Table } from './table.js';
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
  const { items, next } = await queryPage<Item & { former: FormerName }>(table, partitionOf(key), {
    ConsistentRead: true,
  });
  const live = items.filter((item) => !isExpired(item, table.clock.now()));
  return { names: live.map(({ former }) => former), isCut: next !== undefined };
}
