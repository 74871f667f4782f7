// What launches are put into rows by.
import type { LaunchRecord, LaunchTraits } from '../launches/record.js';
import { iso } from '../model/time.js';
import { groupBy } from '../text/group-by.js';
import type { RowTraits } from './answers.js';

type Launches = LaunchTraits & Pick<LaunchRecord, 'kubeletVersion' | 'os'> & { periodAt?: number };
type TraitName = Exclude<keyof RowTraits, 'key'>;

const SHARED = [
  'ami',
  'ami-name',
  'type',
  'family',
  'zone',
  'capacity-type',
  'group',
  'cluster',
  'team',
  'account',
  'region',
] as const;
export const JOIN_DIMENSIONS = [...SHARED, 'day'] as const;
export const INVENTORY_DIMENSIONS = [...SHARED, 'kubelet', 'os'] as const;
export const DIMENSION_NAMES = [...JOIN_DIMENSIONS, 'kubelet', 'os'] as const;
export type Dimension = (typeof DIMENSION_NAMES)[number];

export const MAX_DIMENSIONS = 2;
export const MAX_ROWS = 5000;

/** The traits that tell one value from another. The last is its name; those before it are needed where names repeat. */
const IDENTITIES: Record<Dimension, readonly TraitName[]> = {
  ami: ['ami'],
  'ami-name': ['amiName'],
  type: ['type'],
  family: ['family'],
  zone: ['zone'],
  'capacity-type': ['capacityType'],
  group: ['account', 'region', 'cluster', 'group'],
  cluster: ['account', 'region', 'cluster'],
  team: ['team'],
  account: ['account'],
  region: ['region'],
  day: ['day'],
  kubelet: ['kubeletVersion'],
  os: ['os'],
};

export const traitNamesOf = (by: readonly Dimension[]): TraitName[] => [
  ...new Set(
    by.flatMap((dimension): readonly TraitName[] => (dimension === 'ami' ? ['ami', 'amiName'] : IDENTITIES[dimension])),
  ),
];

const familyOf = (type: string): string => type.split('.')[0] ?? type;

function traitOf(launches: Launches, name: TraitName): string | undefined {
  if (name === 'family') return familyOf(launches.type);
  if (name === 'day') return launches.periodAt === undefined ? undefined : iso(launches.periodAt).slice(0, 10);
  return launches[name];
}

/** Gives each row the shortest name for a dimension that no other value has: "workers", else "shop/workers". */
export function namer(dimension: Dimension, rows: readonly Omit<RowTraits, 'key'>[]) {
  const traits = IDENTITIES[dimension];
  const nameOf = (row: Omit<RowTraits, 'key'>, length: number) =>
    traits
      .slice(-length)
      .map((name) => row[name] ?? (name === 'team' ? '(none)' : '(unknown)'))
      .join('/');
  const values = groupBy(rows, (row) => nameOf(row, traits.length)).map(([row]) => row);
  const repeated = traits.map(
    (_, i) =>
      new Set(groupBy(values, (row) => nameOf(row, i + 1)).flatMap(([, other]) => (other ? nameOf(other, i + 1) : []))),
  );
  return (row: Omit<RowTraits, 'key'>): string =>
    nameOf(row, repeated.findIndex((names, i) => !names.has(nameOf(row, i + 1))) + 1);
}

/** One row for each combination of values. */
export function rowsBy<Item extends Launches>(
  items: readonly Item[],
  by: readonly Dimension[],
): { traits: RowTraits; items: Item[] }[] {
  const names = traitNamesOf(by);
  // AMIs without a known name are not one AMI.
  const read = (item: Item, name: TraitName) =>
    traitOf(item, name) ?? (name === 'amiName' && by.includes('ami-name') ? item.ami : undefined);
  const rows = groupBy(items, (item) => JSON.stringify(names.map((name) => read(item, name)))).map((alike) => ({
    traits: Object.fromEntries(names.map((name) => [name, read(alike[0], name)])),
    items: alike,
  }));
  const all = rows.map(({ traits }) => traits);
  const namers = by.map((dimension) => namer(dimension, all));
  return rows.map(({ traits, items }) => ({
    traits: { key: namers.map((nameOf) => nameOf(traits)).join(), ...traits },
    items,
  }));
}
