import { InputError } from '../../model/errors.js';
import { isName, nameInPaste } from '../../text/pasted.js';
import { count } from '../../text/words.js';
import type { ApiClient } from '../client.js';
import type { SearchPage, SearchResult } from './answers.js';
import { bestResultFirst } from './order.js';

/** Each reads some thousands of findings. */
const MAX_PAGES = 50;

export type SearchOutcome = Omit<SearchPage, 'cursor'>;

/** Asks for every page of a search, and puts them together. */
export async function readSearch(api: ApiClient, q: string): Promise<SearchOutcome> {
  if (!isName(nameInPaste(q))) throw new InputError('Give an id or a name to search for.');
  const first = await api.get<SearchPage>('/search', { q });
  const pages = [first];
  let { cursor } = first;
  while (cursor && pages.length < MAX_PAGES) {
    const page: SearchPage = await api.get('/search', { q, cursor });
    pages.push(page);
    cursor = page.cursor;
  }
  // A finding that was read by its id comes again when its place in the index is reached.
  const byKey = new Map<unknown, SearchResult>(
    pages.flatMap(({ items }) => items).map((one) => [one.type === 'finding' ? one.finding.id : one, one]),
  );
  const stopped = cursor ? ['The oldest findings were not searched, since there are so many.'] : [];
  return {
    text: first.text,
    items: [...byKey.values()].sort(bestResultFirst),
    omitted: pages.reduce((sum, { omitted }) => sum + omitted, 0),
    notRead: [...new Set(pages.flatMap(({ notRead }) => notRead)), ...stopped],
    blindSpots: [...new Set(pages.flatMap(({ blindSpots }) => blindSpots))],
  };
}

/** It says that nothing matches only when everything was read. */
export function headlineOf({ text, items, omitted, notRead }: SearchOutcome): string {
  if (items.length > 0) return `${count(items.length + omitted, 'result')} for ${text}`;
  return notRead.length > 0 ? `No match for ${text} in the part that was read` : `Nothing found for ${text}`;
}

/** What the results may lack. */
export const caveatsOf = ({ items, omitted, notRead, blindSpots }: SearchOutcome): string[] => [
  ...(omitted > 0 ? [`Only ${items.length} are shown. Give more of the name.`] : []),
  ...notRead,
  ...(items.length === 0 ? blindSpots : []),
];
