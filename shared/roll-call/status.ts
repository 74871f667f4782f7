import type { Kind } from '../model/finding.js';
import type { Instance, ScalingActivity } from '../model/fleet.js';
import { traitsOf } from '../model/kinds.js';
import { isReady, type KubeNode, readyCondition } from '../model/nodes.js';
import type { Excuse } from '../model/report.js';
import { HOUR_MS, MINUTE_MS } from '../model/time.js';
import { enteredServiceAt, lifecycleExcuse, plainExcuse } from './excuses.js';
import { DEFAULT_GRACE_MS } from './grace.js';
import { isNamedBastion } from './intent.js';
import type { JoinSignals } from './join-signals.js';
import { badConditions, skewOf } from './node-health.js';
import type { Roll } from './roll.js';
import { usabilityOf } from './usability.js';

/** Where one instance stands. */
export type InstanceStatus =
  /** A sound Node or, without the Node list, a sign that it joined. */
  | { is: 'present' }
  | { is: 'gone' }
  | { is: 'excused'; reason: Excuse; until?: number }
  /** Its Node has not been unready, unwell or missing for long enough to judge. */
  | { is: 'waiting'; until: number; unusableSince?: number }
  /** Could not look. */
  | { is: 'unverified' }
  /** Overdue without the Node list. It takes a diagnosis to tell. */
  | { is: 'doubtful'; since: number }
  /** `undated`: nothing records when it began, so `since` is only a bound. */
  | { is: 'failing'; kind: Kind; since: number; undated?: true };

/** What was asked about an instance that the first look would report. A field is absent where the call failed. */
export interface Recheck {
  /** Read again by id, after the Nodes. */
  confirmed?: Instance;
  /** `null` outside an Auto Scaling group. */
  scaling?: { state: string; activities: readonly ScalingActivity[] } | null;
  /** The CNI has tagged one of its interfaces, or the audit log has its registration. */
  hadNode?: boolean;
  meansToJoin?: boolean;
}

const PRESENT: InstanceStatus = { is: 'present' };
const UNVERIFIED: InstanceStatus = { is: 'unverified' };
/** A launch hook's default time-out. */
const MAX_HOOK_MS = HOUR_MS;
/** A launch template can pre-assign addresses, so on a young machine they are no sign of the CNI. */
const MARKS_ALONE_COUNT_AFTER_MS = HOUR_MS;

/** Tools that remove a machine may delete its Node first. */
const REMOVAL_MS = 3 * MINUTE_MS;

/** From the listings alone. */
export function firstLook(instance: Instance, roll: Roll, signals: JoinSignals): InstanceStatus {
  if (instance.state === 'terminated') return { is: 'gone' };
  const node = roll.nodeOf.get(instance.id);
  const excuse = plainExcuse(instance, roll.cluster);
  if (excuse)
    return node && isReady(node) && instance.state === 'running' ? PRESENT : { is: 'excused', reason: excuse };
  if (node) return lookAtNode(instance, node, roll);

  const overdueBefore = roll.overdueBefore.has(instance.id);
  if (!roll.nodes && (signals.joined(instance) || (instance.hasCniMarks && !overdueBefore))) return PRESENT;
  const since = instance.launchedAt;
  const until = since + roll.graceMsOf(instance);
  if (roll.now < until) return { is: 'excused', reason: 'within-grace', until };

  if (roll.nodes) return { is: 'failing', kind: signals.joined(instance) ? 'left-cluster' : 'never-registered', since };
  if (overdueBefore || signals.namedByEks(instance) || signals.untaggedByKarpenter(instance, roll.now)) {
    return { is: 'failing', kind: 'never-registered', since };
  }
  return signals.unmarked(instance) || signals.logged(instance) ? { is: 'doubtful', since } : UNVERIFIED;
}

function lookAtNode(instance: Instance, node: KubeNode, roll: Roll): InstanceStatus {
  if (!isReady(node)) {
    if (node.deleting) return { is: 'excused', reason: 'terminating' };
    const since = Math.max(readyCondition(node)?.since ?? node.createdAt, instance.launchedAt);
    const until = since + roll.graceMsOf(instance);
    return roll.now < until ? { is: 'waiting', until } : { is: 'failing', kind: 'not-ready', since };
  }
  const usability = usabilityOf(instance, node, roll);
  if (node.deleting) return usability ?? PRESENT;
  const health = healthOf(node, roll);
  return !usability || (usability.is === 'waiting' && health.is === 'failing') ? health : usability;
}

function healthOf(node: KubeNode, roll: Roll): InstanceStatus {
  // Pressure comes and goes with evictions: it has to last.
  const since = Math.min(...badConditions(node).map((condition) => condition.since));
  if (since + DEFAULT_GRACE_MS <= roll.now) return { is: 'failing', kind: 'degraded', since };
  // Skew mostly begins with an upgrade of the control plane, whose time is not read.
  if (skewOf(node, roll.cluster.version))
    return { is: 'failing', kind: 'degraded', since: node.createdAt, undated: true };
  return since === Infinity ? PRESENT : { is: 'waiting', until: since + DEFAULT_GRACE_MS };
}

/** A Node that takes pods proves its instance alive and in service; all else is confirmed before it is reported. */
export const needsRecheck = (status: InstanceStatus): status is Extract<InstanceStatus, { since: number }> =>
  status.is === 'doubtful' || (status.is === 'failing' && traitsOf(status).costsCapacity);

export function secondLook(
  first: Extract<InstanceStatus, { since: number }>,
  recheck: Recheck,
  roll: Roll,
): InstanceStatus {
  const { confirmed: instance, scaling } = recheck;
  if (!instance || scaling === undefined) return UNVERIFIED;

  let since = first.since;
  if (scaling) {
    const excuse = lifecycleExcuse(scaling.state);
    if (excuse) return { is: 'excused', reason: excuse };
    const inServiceAt = enteredServiceAt(instance, scaling.activities);
    if (!roll.overdueBefore.has(instance.id)) {
      if (scaling.state.startsWith('Pending') && roll.now - inServiceAt < MAX_HOOK_MS)
        return { is: 'excused', reason: 'within-grace' };
      const until = inServiceAt + roll.graceMsOf(instance);
      if (roll.now < until) return { is: 'excused', reason: 'within-grace', until };
    }
    // An ordinary launch is in service within moments, and its boot is counted from the launch.
    if (inServiceAt - since > roll.graceMsOf(instance)) since = inServiceAt;
  }
  if (first.is === 'failing' && !traitsOf(first).duringBoot)
    return traitsOf(first).hasNode ? { ...first, since } : withoutItsNode(instance, since, roll);

  if (onceJoined(instance, recheck, roll)) return roll.nodes ? withoutItsNode(instance, since, roll) : PRESENT;
  if (recheck.meansToJoin === undefined) return UNVERIFIED;
  if (!recheck.meansToJoin) return { is: 'excused', reason: isNamedBastion(instance) ? 'bastion' : 'not-a-node' };
  return { ...first, since };
}

/** With no earlier Node list to compare, as in a scan, the Node may have been gone for any length of time. */
function withoutItsNode({ id }: Instance, since: number, { memory, now }: Roll): InstanceStatus {
  const reported = Object.values(memory.open).some((open) => !traitsOf(open).hasOnset && open.instanceIds.includes(id));
  const until = (memory.nodeMissedAt?.[id] ?? now) + REMOVAL_MS;
  const isFresh = memory.coverage.best === 'full' && !reported && now < until;
  return isFresh ? { is: 'waiting', until } : { is: 'failing', kind: 'left-cluster', since };
}

function onceJoined(instance: Instance, { hadNode, meansToJoin }: Recheck, roll: Roll): boolean {
  // A kubelet that adopted another instance's Node runs its pods, the CNI among them, without a Node of its own.
  if (roll.nameHolderOf(instance)) return false;
  // Its marks outlast that Node, so one that was seen overdue stays in the finding that has its cause.
  if (roll.overdueBefore.has(instance.id)) return !roll.nodes && hadNode === true;
  if (hadNode) return true;
  const old = roll.now - instance.launchedAt >= MARKS_ALONE_COUNT_AFTER_MS;
  return instance.hasCniMarks && old && meansToJoin === true;
}
