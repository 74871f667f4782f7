import type { Silence } from '../model/silence.js';
import { isActive } from '../model/silence.js';
import { DAY_MS, iso } from '../model/time.js';
import type { Key } from './layout.js';
import { getItem, type Item, isExpired, queryPartition, type Table, ttlOf } from './table.js';
import { updateItem, type WriteCondition } from './update.js';

const PARTITION = 'silences';
/** How long a silence stays on record after its end. */
const KEPT_MS = 30 * DAY_MS;

type SilenceItem = Item & { silence: Silence };

const keyOf = (id: string): Key => ({ pk: PARTITION, sk: id });

const write = (table: Table, silence: Silence, condition?: WriteCondition) =>
  updateItem(
    table,
    keyOf(silence.id),
    { silence, expiresAt: ttlOf(Date.parse(silence.expiresAt) + KEPT_MS) },
    condition,
  );

/** False when its id is taken. */
export const addSilence = (table: Table, silence: Silence): Promise<boolean> =>
  write(table, silence, { expression: 'attribute_not_exists(#pk)' });

export async function putSilence(table: Table, silence: Silence): Promise<void> {
  await write(table, silence);
}

export async function getSilence(table: Table, id: string): Promise<Silence | undefined> {
  const item = await getItem<SilenceItem>(table, keyOf(id));
  return item && !isExpired(item, table.clock.now()) ? item.silence : undefined;
}

/** The active silences, newest first; with `includeEnded`, also those that ended in the last 30 days. */
export async function listSilences(table: Table, { includeEnded = false } = {}): Promise<Silence[]> {
  // Before the read: one that runs out during it may have been extended just after.
  const now = table.clock.now();
  const items = await queryPartition<SilenceItem>(table, PARTITION, { ConsistentRead: true });
  return items
    .filter((item) => (includeEnded ? !isExpired(item, now) : isActive(item.silence, now)))
    .map((item) => item.silence)
    .sort((a, b) => b.createdAt.localeCompare(a.createdAt));
}

/**
 * Moves a silence's end, and returns the result; `undefined` when there is none with that id. `change` is asked again
 * whenever someone else has moved the end meanwhile, so an extension cannot undo an ending.
 */
export async function changeSilence(
  table: Table,
  id: string,
  change: (silence: Silence, now: number) => Silence,
): Promise<Silence | undefined> {
  for (;;) {
    const silence = await getSilence(table, id);
    if (!silence) return undefined;
    const changed = change(silence, table.clock.now());
    const asRead = { expression: '#silence.#expiresAt = :read', values: { ':read': silence.expiresAt } };
    if (changed === silence || (await write(table, changed, asRead))) return changed;
  }
}

/**
 * Ends a silence now. One that is over stays as it was. Notify checks its suppressed findings against the active
 * silences on every run, so they alert on the next run.
 */
export const endSilence = (table: Table, id: string, endedBy?: string): Promise<Silence | undefined> =>
  changeSilence(table, id, (silence, now) =>
    isActive(silence, now) ? { ...silence, expiresAt: iso(now), endedBy } : silence,
  );
