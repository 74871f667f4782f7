import type { Kind } from '../model/finding.js';
import { type Demands, type Group, type Instance, isGone } from '../model/fleet.js';
import { traitsOf } from '../model/kinds.js';
import type { LaunchFault } from '../model/launch-fault.js';
import { isReady, type KubeNode, readyCondition } from '../model/nodes.js';
import { HOUR_MS } from '../model/time.js';
import { isHeldBack, isPartOfOutage } from './blockers.js';
import { clusterExcuse, isOptedOut, isSpotReclaimed } from './excuses.js';
import { DEFAULT_GRACE_MS } from './grace.js';
import { findingId } from './ids.js';
import type { JoinSignals } from './join-signals.js';
import { diedAtLaunch, type GroupLaunchFault, LINGER_MS } from './launch-runs.js';
import { groupKey, NO_GROUP, WHOLE_CLUSTER } from './membership.js';
import { isReplacedInVain } from './replacements.js';
import type { Roll } from './roll.js';
import { isUnexplained } from './scale-up-faults.js';
import type { InstanceStatus } from './status.js';

/** A roll with every instance's status decided. */
export interface RollCallResult {
  roll: Roll;
  signals: JoinSignals;
  statuses: ReadonlyMap<string, InstanceStatus>;
  /** Ids that were asked for and that EC2 no longer knows. */
  forgotten: ReadonlySet<string>;
  /** Absent until launches have been checked. */
  demands?: Demands;
}

/** What is wrong in one group in one way, in this sweep. It becomes, or continues, one finding. */
export interface DetectedFailure {
  id: string;
  kind: Kind;
  group: Group;
  instances: Instance[];
  /** In `aws-only` coverage, instances that count only if the diagnosis gives a positive sign. */
  doubtful: Instance[];
  staleNodes: KubeNode[];
  faults: LaunchFault[];
}

/** Health issues that EKS raises about what an instance finding already covers. */
const SYMPTOM_ISSUES: Record<string, readonly Kind[]> = {
  StsRegionalEndpointDisabled: ['never-registered', 'not-ready', 'left-cluster'],
  AccessDenied: ['never-registered'],
  ClusterUnreachable: ['never-registered'],
  IamNodeRoleNotFound: ['never-registered'],
  IamInstanceProfileNotFound: ['never-registered'],
  Ec2SubnetInvalidConfiguration: ['never-registered'],
  InsufficientFreeAddresses: ['not-ready', 'not-usable'],
};

/** EKS goes on naming an instance that joined late, so one that lived longer may well have been a node. */
const MAX_FAILED_LIFE_MS = HOUR_MS;

export const hasConfirmedFailure = (failure: DetectedFailure): boolean =>
  failure.instances.length + failure.staleNodes.length + failure.faults.length > 0;

export function detectFailures(rollCall: RollCallResult, faults: readonly GroupLaunchFault[]): DetectedFailure[] {
  const { roll, statuses } = rollCall;
  if (clusterExcuse(roll.cluster)) return [];
  const failures = new Map<string, DetectedFailure>();
  const failureOf = (group: Group, kind: Kind): DetectedFailure => {
    const id = findingId(roll.cluster, group, kind);
    const failure = failures.get(id) ?? { id, kind, group, instances: [], doubtful: [], staleNodes: [], faults: [] };
    failures.set(id, failure);
    return failure;
  };

  const down = faults.flatMap(({ fault }) => (fault.type === 'autoscaler-down' ? fault.autoscaler.product : []));
  for (const instance of roll.members) {
    const status = statuses.get(instance.id);
    if (status?.is === 'failing' && !(status.kind === 'not-usable' && isPartOfOutage(roll.blockersOf(instance), down)))
      failureOf(roll.groupOf(instance), status.kind).instances.push(instance);
    if (status?.is === 'doubtful') failureOf(roll.groupOf(instance), 'never-registered').doubtful.push(instance);
  }
  for (const instance of endedWithoutJoining(rollCall))
    failureOf(roll.groupOf(instance), 'never-registered').instances.push(instance);

  const nameHolders = new Set(
    [...failures.values()]
      .filter((failure) => traitsOf(failure).duringBoot)
      .flatMap(({ instances }) => instances.map(roll.nameHolderOf)),
  );
  for (const node of staleNodes(rollCall)) {
    if (nameHolders.has(node)) continue;
    // By its labels, which last, and not by its instance's tags, which do not: the finding's id must stay the same.
    failureOf(node.groupName ? { name: node.groupName, type: 'none' } : NO_GROUP, 'stale-node').staleNodes.push(node);
  }

  const ofInstances = [...failures.values()].filter(({ instances }) => instances.length > 0);
  for (const { group, fault } of faults.filter((candidate) => !isSymptom(candidate, ofInstances, roll))) {
    const failure = failureOf(group, 'cannot-launch');
    failure.faults.push(fault);
    const dead = fault.type === 'died-at-launch' && roll.byId.get(fault.instanceId);
    if (dead) failure.instances.push(dead);
  }
  return [...failures.values()];
}

export const hasJoined = (instance: Instance, { signals, statuses }: RollCallResult): boolean =>
  signals.joined(instance) || statuses.get(instance.id)?.is === 'present';

/** Failures of the group's instances launched before this time are history: a later one joined, or one of them did. */
export function forgivenBefore(group: Pick<Group, 'name' | 'type'>, rollCall: RollCallResult): number {
  const { roll } = rollCall;
  const remembered = Date.parse(roll.memory.baselines[groupKey(group)]?.launchedAt ?? '') || 0;
  return roll
    .membersOf(group)
    .filter((instance) => hasJoined(instance, rollCall))
    .reduce(
      (at, instance) => Math.max(at, roll.overdueBefore.has(instance.id) ? roll.now : instance.launchedAt),
      remembered,
    );
}

const hasNoExcuse = (instance: Instance) =>
  !isSpotReclaimed(instance) && !diedAtLaunch(instance) && !instance.hasCniMarks;

/** Karpenter or EKS bears witness that this terminated instance was never a node. */
export function showsItNeverJoined(instance: Instance, { signals }: RollCallResult): boolean {
  const { launchedAt, endedAt = launchedAt } = instance;
  if (signals.joined(instance) || !hasNoExcuse(instance)) return false;
  return (
    signals.untaggedByKarpenter(instance, endedAt) ||
    (signals.namedByEks(instance) && endedAt - launchedAt < MAX_FAILED_LIFE_MS)
  );
}

/** The dead of launch loops. Being dead and having no Node is no sign: every node ends that way. */
function endedWithoutJoining(rollCall: RollCallResult): Instance[] {
  const { roll, signals, statuses } = rollCall;
  const endedUnseen = (instance: Instance) =>
    isGone(instance) && !signals.joined(instance) && !isOptedOut(instance.tags);

  return roll.groups.flatMap((group) => {
    const cutOff = forgivenBefore(group, rollCall);
    const ended = roll.membersOf(group).filter((instance) => instance.launchedAt >= cutOff && endedUnseen(instance));
    const inVain = isReplacedInVain(group, ended.filter(hasNoExcuse), roll);
    const failed = ended.filter(
      (instance) =>
        roll.overdueBefore.has(instance.id) ||
        (inVain && hasNoExcuse(instance)) ||
        showsItNeverJoined(instance, rollCall),
    );
    const current =
      failed.some(({ endedAt }) => endedAt !== undefined && roll.now - endedAt < LINGER_MS) ||
      roll.membersOf(group).some(({ id }) => {
        const status = statuses.get(id);
        return status?.is === 'failing' && traitsOf(status).duringBoot;
      });
    return current ? failed : [];
  });
}

function staleNodes({ roll, forgotten }: RollCallResult): KubeNode[] {
  return (roll.nodes ?? []).filter((node) => {
    // A Ready Node has a kubelet somewhere: in another account, or on a machine that took over its name.
    if (!node.instanceId || node.virtual || isReady(node)) return false;
    const instance = roll.byId.get(node.instanceId);
    if (instance ? instance.state !== 'terminated' : !forgotten.has(node.instanceId)) return false;
    // The cloud controller removes such a Node within moments.
    return (
      roll.now - Math.max(instance?.endedAt ?? 0, readyCondition(node)?.since ?? node.createdAt) >= DEFAULT_GRACE_MS
    );
  });
}

function isSymptom({ group, fault }: GroupLaunchFault, others: readonly DetectedFailure[], roll: Roll): boolean {
  // With no node to run on, the autoscaler is down for the nodes' reason.
  if (fault.type === 'autoscaler-down') {
    const held = new Set(
      others.flatMap(({ instances }) =>
        instances.filter((one) => isHeldBack(roll.blockersOf(one))).map(({ id }) => roll.nodeOf.get(id)),
      ),
    );
    return others.length > 0 && !roll.nodes?.some((node) => isReady(node) && !held.has(node));
  }
  if (fault.type === 'autoscaler-stalled') return fault.why === 'unhealthy' && others.length > 0;
  if (isUnexplained(fault)) {
    // The finding of a launch loop stays open between its instances.
    const known = [...others, ...Object.values(roll.memory.open)];
    return known.some((other) => traitsOf(other).subject === 'instance' && groupKey(other.group) === groupKey(group));
  }
  if (fault.type !== 'health-issue' || !Object.hasOwn(SYMPTOM_ISSUES, fault.issue.code)) return false;
  const kinds = SYMPTOM_ISSUES[fault.issue.code];
  return others.some(
    (other) => kinds?.includes(other.kind) && (group === WHOLE_CLUSTER || groupKey(other.group) === groupKey(group)),
  );
}
