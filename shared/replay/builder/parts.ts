import { createHash } from 'node:crypto';

/** The same seed gives the same digits, so a built fleet is the same on every run. */
export const hexOf = (seed: string, digits: number): string =>
  createHash('sha256').update(seed).digest('hex').slice(0, digits);

/** "subnet-0a1b…", as EC2 makes them. */
export const idOf = (prefix: string, seed: string): string => `${prefix}-0${hexOf(`${prefix}/${seed}`, 16)}`;

export const tagList = (tags: Record<string, string>) => Object.entries(tags).map(([Key, Value]) => ({ Key, Value }));

/** In place, since the fleet and its builders share their lists. */
export function removeWhere<T>(items: T[], isUnwanted: (item: T) => boolean): void {
  for (let index = items.length - 1; index >= 0; index--) {
    if (isUnwanted(items[index] as T)) items.splice(index, 1);
  }
}
