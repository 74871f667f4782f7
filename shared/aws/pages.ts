/** Reduces page by page, so that only one raw page is in memory at a time. */
export async function collect<Page, T>(
  pages: AsyncIterable<Page>,
  reduce: (page: Page) => T[] | undefined,
): Promise<T[]> {
  const items: T[] = [];
  for await (const page of pages) items.push(...(reduce(page) ?? []));
  return items;
}

export function chunks<T>(items: readonly T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, i) => items.slice(i * size, (i + 1) * size));
}

export const present = <T>(value: T | null | undefined): value is T => value !== undefined && value !== null;
