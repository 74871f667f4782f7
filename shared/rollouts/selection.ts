// The part of a launch history that a question is about.
import type { LaunchHistory } from '../launches/history.js';
import type { LaunchTraits } from '../launches/record.js';
import { iso } from '../model/time.js';
import { isAmiId, isAmiNamed } from '../text/ami.js';
import { fitsWildcard } from '../text/wildcard.js';
import type { Basis } from './answers.js';

/** All that are given must match. In names, `*` stands for any text. */
export interface LaunchFilter extends Partial<Omit<LaunchTraits, 'cluster' | 'amiName'>> {
  /** Any of these. */
  cluster?: readonly string[];
  /** For a name that may hold a comma or a star. */
  exactCluster?: string;
}

const NAMES = ['group', 'team', 'type', 'zone', 'capacityType'] as const;

type Placed = Pick<LaunchTraits, 'account' | 'region'> & { cluster?: string };

/** A place without a cluster is a whole account and region, where any cluster may be. */
export const isInPlace = (place: Placed, { account, region, cluster: clusters, exactCluster }: LaunchFilter): boolean =>
  (!account || account === place.account) &&
  (!region || region === place.region) &&
  (!exactCluster || place.cluster === undefined || exactCluster === place.cluster) &&
  (!clusters || clusters.some((name) => place.cluster === undefined || fitsWildcard(name, place.cluster)));

export const hasNames = (launch: Partial<LaunchTraits>, filter: LaunchFilter): boolean =>
  NAMES.every((name) => {
    const [wanted, value] = [filter[name], launch[name]];
    return !wanted || (value !== undefined && fitsWildcard(wanted, value));
  });

/** A name that one sweep could read holds for every launch of that AMI. */
function withEveryAmiName(history: LaunchHistory): LaunchHistory {
  const names = new Map<string, string>();
  for (const launches of [history.tallies, history.records])
    for (const { ami, amiName } of launches) if (amiName) names.set(ami, amiName);
  const named = <T extends LaunchTraits>(launch: T): T =>
    launch.amiName ? launch : { ...launch, amiName: names.get(launch.ami) };
  return { ...history, tallies: history.tallies.map(named), records: history.records.map(named) };
}

/** Blind spots are kept by their place alone, since nothing else is known of what launched there. */
export function select(history: LaunchHistory, filter: LaunchFilter): LaunchHistory {
  const { tallies, records, blindSpots, coverage } = withEveryAmiName(history);
  const isWanted = (launch: LaunchTraits) =>
    isInPlace(launch, filter) &&
    hasNames(launch, filter) &&
    (!filter.ami || isAmiNamed(filter.ami, { id: launch.ami, name: launch.amiName }));
  return {
    ...history,
    tallies: tallies.filter(isWanted),
    records: records.filter(isWanted),
    blindSpots: blindSpots.filter((spot) => isInPlace(spot, filter)),
    coverage: coverage.filter((row) => isInPlace(row, filter)),
  };
}

/** Whether the AMI may be the one that was asked for by name, with no name to tell by. */
export const mayBeNamed = (wanted: string | undefined, { ami, amiName }: LaunchTraits): boolean =>
  wanted !== undefined && !isAmiId(wanted) && !amiName && !isAmiNamed(wanted, { id: ami });

/** Of the whole history, before anything is selected from it. The answer is made of its `launches`. */
export function basisOf(
  history: LaunchHistory,
  filter: LaunchFilter,
  launches: 'tallies' | 'records' = 'tallies',
): Basis {
  const candidates: LaunchTraits[] = filter.ami ? select(history, { ...filter, ami: undefined })[launches] : [];
  const isKnown = (name: string) =>
    [history.coverage, history.tallies].some((places) =>
      places.some((place) => place.cluster !== undefined && isInPlace(place, { ...filter, cluster: [name] })),
    );
  const clusters = history.coverage.filter((row) => row.cluster !== undefined && isInPlace(row, filter));
  const isoOf = (at?: number) => (at === undefined ? undefined : iso(at));
  return {
    version: 1,
    source: history.source,
    from: iso(history.from),
    to: iso(history.to),
    clusters: clusters.length,
    regions: [...new Set(clusters.map(({ region }) => region))].sort(),
    blindSpots: history.blindSpots
      .filter((spot) => isInPlace(spot, filter))
      .map(({ account, region, cluster, reason, from, to }) => ({
        account,
        region,
        cluster,
        reason,
        from: isoOf(from),
        to: isoOf(to),
      })),
    missingClusters: [...(filter.cluster ?? []), filter.exactCluster ?? []].flat().filter((name) => !isKnown(name)),
    unnamedAmis: [...new Set(candidates.filter((one) => mayBeNamed(filter.ami, one)).map(({ ami }) => ami))].sort(),
  };
}
