import { createHash } from 'node:crypto';
import { InputError } from '../model/errors.js';
import { jsonBytes } from '../text/json-bytes.js';
import { MAX_PAGE_BYTES } from './limits.js';

export interface ListPage<T> {
  items: T[];
  cursor: string | null;
}

/** A list's name and filters: a position means nothing under others. */
export type Binding = Record<string, string | undefined>;

function checksum(position: string, binding: Binding): string {
  const given = Object.entries(binding).filter(([, value]) => value !== undefined);
  const text = JSON.stringify([position, given.sort()]);
  return createHash('sha256').update(text).digest('base64url').slice(0, 12);
}

/** The checksum catches mistakes. It is no signature: a reader may start anywhere in a list that is theirs to read. */
export const cursorAt = (position: string, binding: Binding): string =>
  `${Buffer.from(position).toString('base64url')}.${checksum(position, binding)}`;

export function positionOf(cursor: string | undefined, binding: Binding): string | undefined {
  if (cursor === undefined) return;
  const position = Buffer.from(cursor.split('.')[0] ?? '', 'base64url').toString();
  if (cursorAt(position, binding) === cursor) return position;
  throw new InputError('cursor: is not valid for this list and these filters. Use the same filters for every page.');
}

/** Collects a page's items up to a count and a size. The first always fits, so that paging always moves on. */
export function pageFiller<T>(limit: number) {
  const items: T[] = [];
  let bytes = 0;
  return {
    items,
    /** False when the page is full, and the item belongs on the next. */
    add(item: T): boolean {
      bytes += jsonBytes(item);
      if (items.length >= limit || (items.length > 0 && bytes > MAX_PAGE_BYTES)) return false;
      items.push(item);
      return true;
    },
  };
}

/**
 * One page of a list that is all in memory, in the order of a key that is unique and never changes. Only this page's
 * rows are made.
 */
export function pageOf<T, Row>(
  all: readonly T[],
  { keyOf, rowOf }: { keyOf(item: T): string; rowOf(item: T): Row },
  { limit, cursor }: { limit: number; cursor?: string },
  binding: Binding,
): ListPage<Row> {
  let position = positionOf(cursor, binding) ?? '';
  const rest = all.filter((item) => keyOf(item) > position).sort((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1));
  const page = pageFiller<Row>(limit);
  for (const item of rest) {
    if (!page.add(rowOf(item))) return { items: page.items, cursor: cursorAt(position, binding) };
    position = keyOf(item);
  }
  return { items: page.items, cursor: null };
}

/** Items of the table in the order of a list, from a position in it, as that list's rows. */
export interface RowSource<T> {
  /** What one request reads of it at most. */
  maxItems: number;
  /** Reads on. It has then given every row whose key is at most `through`, which is absent at its end. */
  read(size: number): Promise<{ rows: T[]; itemsRead: number; through?: string }>;
}

/** Sorts after every key. */
const END = '\uffff\uffff';
const MIN_READ = 8;
const FIRST_READ = 64;

/**
 * One page of a list that is too long to read for each page. It reads little further than the page goes, so paging
 * through the list reads each item about once. `isWanted` is asked once every source has been read as far as the row.
 */
export async function pageOfSources<T>(
  sources: readonly RowSource<T>[],
  { keyOf, isWanted }: { keyOf(row: T): string; isWanted(row: T): boolean },
  { limit, position: from }: { limit: number; position: string },
  binding: Binding,
): Promise<ListPage<T>> {
  const readers = sources.map((source) => ({ source, through: '', itemsRead: 0 }));
  const page = pageFiller<T>(limit);
  let position = from;
  let waiting: { key: string; row: T }[] = [];
  const stop = () => ({ items: page.items, cursor: cursorAt(position, binding) });
  const hindmost = () => readers.reduce((a, b) => (b.through < a.through ? b : a));

  for (let reader = hindmost(); reader.through !== END; reader = hindmost()) {
    const { source, itemsRead } = reader;
    if (itemsRead >= source.maxItems && position > from) return stop();
    // Half of what the rest of the page should take at the rate so far, and never much, since that rate may change.
    const expected = ((limit + 1 - page.items.length) * itemsRead) / (page.items.length + 1) / 2;
    const wanted = itemsRead
      ? Math.min(expected, Math.max(FIRST_READ, itemsRead / 4))
      : Math.min(limit + 1, FIRST_READ);
    const read = await source.read(Math.ceil(Math.max(MIN_READ, Math.min(wanted, source.maxItems - itemsRead))));
    reader.itemsRead += read.itemsRead;
    reader.through = read.through ?? END;

    const { through } = hindmost();
    const known = [...waiting, ...read.rows.map((row) => ({ key: keyOf(row), row })).filter(({ key }) => key > from)];
    waiting = known.filter(({ key }) => key > through);
    for (const { key, row } of known.filter((one) => one.key <= through).sort((a, b) => (a.key < b.key ? -1 : 1))) {
      // One that is not wanted may have the key of one that is, so it does not move the cursor.
      if (!isWanted(row)) continue;
      if (!page.add(row)) return stop();
      position = key;
    }
    if (through > position) position = through;
  }
  return { items: page.items, cursor: null };
}
