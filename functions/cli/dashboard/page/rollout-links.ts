// Where a row of join figures leads.
import type { RowTraits } from '../../../../shared/rollouts/answers.js';
import { launchFilterOf } from './rollout-reader.js';
import { href, type Params } from './route.js';

/** By the value of `by`. `filters` are those that leave it only one row. */
export const BREAKDOWNS: Record<string, { title: string; noun: string; filters: string[] }> = {
  'ami-name': { title: 'AMI', noun: 'AMI', filters: ['ami'] },
  type: { title: 'Instance type', noun: 'instance type', filters: ['type'] },
  zone: { title: 'Zone', noun: 'zone', filters: ['zone'] },
  cluster: { title: 'Cluster', noun: 'cluster', filters: ['cluster', 'exactCluster'] },
  'ami-name,type': { title: 'AMI and type', noun: 'pair', filters: [] },
};

const given = (params: Params): Params => Object.fromEntries(Object.entries(params).filter(([, value]) => value));

/** The same launches, by something else. A row whose value is not known cannot be asked for. */
export function closerLook(params: Params, row: RowTraits): { label: string; href: string } | undefined {
  const { amiName, ami = amiName, type, zone, group, team, capacityType } = row;
  const own = given({ ami, type, zone, group, team, capacityType, ...launchFilterOf(row) });
  const narrowed = { ...params, ...own };
  const next = Object.entries(BREAKDOWNS).find(
    ([, { filters }]) => filters.length > 0 && !filters.some((name) => narrowed[name]),
  );
  if (!next || Object.keys(own).length === 0) return undefined;
  return { label: `By ${next[1].noun}`, href: href('/rollouts', { ...narrowed, by: next[0] }) };
}

/** Findings have no filter for a type or a zone, nor for a list of clusters. */
export function findingFiltersOf(params: Params, row?: RowTraits): Params {
  const { account, region, cluster, exactCluster, team, ami } = params;
  const own = given({ account: row?.account, region: row?.region, cluster: row?.cluster, ami: row?.amiName });
  return {
    account,
    region,
    team,
    ami,
    cluster: exactCluster ?? (cluster?.includes(',') ? undefined : cluster),
    ...own,
  };
}
