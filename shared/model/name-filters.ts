import { fitsWildcard, isPattern } from '../text/wildcard.js';

const NAME_FILTERS = ['accountName', 'cluster', 'group', 'team'] as const;

export type NameFilters = Partial<Record<(typeof NAME_FILTERS)[number], string>>;

/** Whether it has every name that is asked for. An account that has no name goes by its id, here as in every list. */
export function fitsNames(filters: NameFilters, named: NameFilters & { account: string }): boolean {
  return NAME_FILTERS.every((field) => {
    const [pattern, name] = [filters[field], named[field] ?? (field === 'accountName' ? named.account : undefined)];
    return !pattern || (name !== undefined && fitsWildcard(pattern, name, '?'));
  });
}

/** Undefined for a pattern. */
export const exactName = (name?: string): string | undefined => (isPattern(name ?? '') ? undefined : name);
