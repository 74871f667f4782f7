import pLimit from 'p-limit';
import { listScalingGroups } from '../aws/autoscaling.js';
import { describeCluster, listClusterNames } from '../aws/eks.js';
import { listInstancesInGroups, listTaggedInstances } from '../aws/instances.js';
import type { AwsSession } from '../aws/session.js';
import { type Cluster, type Instance, isGone, type ScalingGroup, type Scope } from '../model/fleet.js';
import type { ClusterMemory } from '../model/memory.js';
import { found, type Missing, type Reading, valueOr } from '../model/reading.js';
import { SECOND_MS } from '../model/time.js';
import { diedAtLaunch } from '../roll-call/launch-faults.js';
import { clusterNameOf, flavourOf } from '../roll-call/membership.js';
import { attemptWithin } from './budget.js';

const DESCRIBES_AT_ONCE = 6;
const DESCRIBE_BUDGET_MS = 10 * SECOND_MS;
const SCALING_GROUPS_BUDGET_MS = 30 * SECOND_MS;
/** It holds the tagged instances too, since EC2's filters cannot leave any out: 20 pages for 5,000 nodes. */
const UNTAGGED_BUDGET_MS = 55 * SECOND_MS;

export interface Listed {
  cluster: Cluster;
  tagged: Instance[];
}

/** What the roll call can do without, if it must. */
export interface SideLists {
  /** Without a cluster tag, but in some cluster's security groups. */
  untagged: Reading<Instance[]>;
  scalingGroups: Reading<ScalingGroup[]>;
}

/** What AWS says is in a scope. */
export interface Survey {
  clusters: Listed[];
  /** Clusters that EKS listed and would not describe. */
  undescribed: Map<string, Missing>;
  /** Still being read, while the clusters are. It never rejects. */
  sideLists: Promise<SideLists>;
  eksNames: ReadonlySet<string>;
}

export interface SurveyOptions {
  memories: ReadonlyMap<string, ClusterMemory>;
  /** Clusters to start with. */
  first: readonly string[];
  wanted(name: string): boolean;
}

/** Throws when the clusters or the instances cannot be listed. */
export async function surveyScope(
  aws: AwsSession,
  scope: Scope,
  { memories, first, wanted }: SurveyOptions,
): Promise<Survey> {
  const inTurn = (a: string, b: string) => Number(first.includes(b)) - Number(first.includes(a)) || a.localeCompare(b);
  const [{ eksNames, described, undescribed }, tagged] = await Promise.all([
    surveyEks(aws, scope, (names) => names.filter(wanted).sort(inTurn)),
    listTaggedInstances(aws),
  ]);
  const members = new Map<string, Instance[]>();
  for (const instance of tagged) {
    const name = clusterNameOf(instance.tags, eksNames);
    if (name !== undefined && !members.get(name)?.push(instance)) members.set(name, [instance]);
  }
  const selfRun = [...members]
    .filter(([name, instances]) => wanted(name) && !eksNames.has(name) && isSelfRun(instances, memories.get(name)))
    .map(
      ([name, instances]): Cluster => ({
        scope,
        name,
        flavour: flavourOf(name, instances),
        tags: newest(instances).tags,
      }),
    );

  const clusters = [...described, ...selfRun].sort((a, b) => inTurn(a.name, b.name));
  return {
    clusters: clusters.map((cluster) => ({ cluster, tagged: members.get(cluster.name) ?? [] })),
    undescribed,
    sideLists: readSideLists(aws, clusters, eksNames),
    eksNames,
  };
}

async function surveyEks(aws: AwsSession, scope: Scope, choose: (names: string[]) => string[]) {
  const names = await listClusterNames(aws);
  const eksNames = new Set(names);
  const undescribed = new Map<string, Missing>();
  const describe = async (name: string) => {
    const reading = await attemptWithin('eks:DescribeCluster', DESCRIBE_BUDGET_MS, () =>
      describeCluster(aws, scope, name),
    );
    if (!reading.ok) undescribed.set(name, reading);
    return valueOr(reading) ?? [];
  };
  const described = (await pLimit(DESCRIBES_AT_ONCE).map(choose(names), describe)).flat();
  return { eksNames, described, undescribed };
}

async function readSideLists(
  aws: AwsSession,
  clusters: readonly Cluster[],
  eksNames: ReadonlySet<string>,
): Promise<SideLists> {
  const groupIds = [...new Set(clusters.flatMap(securityGroupsOf))];
  const isUntagged = (instance: Instance) => clusterNameOf(instance.tags, eksNames) === undefined;
  const [untagged, scalingGroups] = await Promise.all([
    attemptWithin('ec2:DescribeInstances', UNTAGGED_BUDGET_MS, () => listInstancesInGroups(aws, groupIds, isUntagged)),
    clusters.length > 0
      ? attemptWithin('autoscaling:DescribeAutoScalingGroups', SCALING_GROUPS_BUDGET_MS, () => listScalingGroups(aws))
      : found([]),
  ]);
  return { untagged, scalingGroups };
}

export const untaggedIn = (cluster: Cluster, { untagged }: SideLists): Instance[] =>
  (valueOr(untagged) ?? []).filter((instance) =>
    securityGroupsOf(cluster).some((id) => instance.securityGroupIds.includes(id)),
  );

const securityGroupsOf = ({ eks }: Cluster): string[] =>
  eks ? [eks.clusterSecurityGroupId ?? [], eks.additionalSecurityGroupIds].flat() : [];

const newest = (instances: Instance[]): Instance => instances.reduce((a, b) => (b.launchedAt > a.launchedAt ? b : a));

/** A deleted cluster's instances stay listed for a while, and are no cluster. */
function isSelfRun(instances: readonly Instance[], memory: ClusterMemory | undefined): boolean {
  const hasOpenFindings = Object.keys(memory?.open ?? {}).length > 0;
  if (memory?.flavour === 'eks' && hasOpenFindings) return false;
  return hasOpenFindings || instances.some((instance) => !isGone(instance) || diedAtLaunch(instance));
}
