// How long a Ready Node may take no pods before that is a failure.
import type { Blocker, BlockerType } from '../model/blocker.js';
import type { Instance } from '../model/fleet.js';
import type { ClusterMemory, UnusableMemory } from '../model/memory.js';
import { type KubeNode, readyCondition } from '../model/nodes.js';
import { HOUR_MS, MINUTE_MS } from '../model/time.js';
import { UPDATE_STALL_MS } from './drains.js';
import type { Roll } from './roll.js';
import type { InstanceStatus } from './status.js';

/** An instance's own grace applies where that is longer. */
const PATIENCE_MS: Record<BlockerType, number> = {
  'system-pod': 5 * MINUTE_MS,
  'no-room': 5 * MINUTE_MS,
  sandbox: 10 * MINUTE_MS,
  agent: 10 * MINUTE_MS,
  taint: 10 * MINUTE_MS,
  claim: 10 * MINUTE_MS,
  // An operator builds the driver on the node.
  device: 15 * MINUTE_MS,
  drain: 2 * HOUR_MS,
};
/** A pod in a crash loop is ready for moments, so one good look proves no recovery. */
const CLEAR_FOR_MS = 2 * MINUTE_MS;

const isReported = ({ id }: Instance, { memory }: Roll) =>
  Object.values(memory.open).some(({ kind, instanceIds }) => kind === 'not-usable' && instanceIds.includes(id));

const readySinceOf = (instance: Instance, node: KubeNode) =>
  Math.max(readyCondition(node)?.since ?? 0, node.createdAt, instance.launchedAt);

function onsetOf(blocker: Blocker, instance: Instance, node: KubeNode, roll: Roll): number {
  const { memory, now } = roll;
  const remembered = memory.unusable?.[instance.id];
  const isSame =
    remembered?.types.includes(blocker.type) || (blocker.type !== 'drain' && remembered?.types[0] !== 'drain');
  const seenSince = isSame ? remembered?.since : undefined;
  if (blocker.type === 'drain') return blocker.since ?? seenSince ?? now;
  const readySince = readySinceOf(instance, node);
  // What has no date began after the last sweep that saw the node without it. A scan has no such sweep.
  const wasUsable = memory.unusable !== undefined && roll.joinedBefore.has(instance.id);
  const since = blocker.since ?? (wasUsable && now - readySince > PATIENCE_MS[blocker.type] ? now : readySince);
  return Math.max(readySince, Math.min(since, seenSince ?? Infinity));
}

/** Whether its onset is a fact: it has a date, can only date from the Node's start, or the sweeps saw it from then on. */
function isDated(blocker: Blocker, isSinceReady: boolean, { memory }: Roll): boolean {
  if (blocker.since !== undefined || blocker.type === 'claim') return true;
  return isSinceReady && (memory.unusable !== undefined || (blocker.type === 'taint' && !blocker.putBack));
}

function timed(instance: Instance, node: KubeNode, roll: Roll) {
  return roll.blockersOf(instance).map((blocker) => {
    const since = onsetOf(blocker, instance, node, roll);
    const patienceMs =
      blocker.type === 'drain' && blocker.by === 'update' ? UPDATE_STALL_MS : PATIENCE_MS[blocker.type];
    return { blocker, since, dueAt: since + Math.max(patienceMs, roll.graceMsOf(instance)) };
  });
}

const isUnread = ({ types, withoutPools }: UnusableMemory, { blockerSources }: Roll) =>
  types.some(
    (type) => blockerSources?.unread?.has(type) || (!withoutPools && blockerSources?.unreadInPools?.has(type)),
  );

/** Undefined for a Ready Node that takes pods, or is in an ordinary drain. */
export function usabilityOf(instance: Instance, node: KubeNode, roll: Roll): InstanceStatus | undefined {
  const blockers = timed(instance, node, roll);
  const [first] = blockers.filter(({ dueAt }) => dueAt <= roll.now).sort((a, b) => a.since - b.since);
  if (first) {
    const { blocker, since } = first;
    const dated = isDated(blocker, since === readySinceOf(instance, node), roll);
    return { is: 'failing', kind: 'not-usable', since, ...(!dated && { undated: true }) };
  }

  const remembered = roll.memory.unusable?.[instance.id];
  const reported = remembered !== undefined && isReported(instance, roll);
  if (node.deleting || blockers[0]?.blocker.type === 'drain')
    return reported ? { is: 'excused', reason: 'terminating' } : undefined;
  if (blockers.length > 0)
    return {
      is: 'waiting',
      until: Math.min(...blockers.map(({ dueAt }) => dueAt)),
      unusableSince: Math.min(...blockers.map(({ since }) => since)),
    };
  if (!reported) return undefined;
  if (isUnread(remembered, roll)) return { is: 'unverified' };
  const until = (remembered.clearSince ?? roll.now) + CLEAR_FOR_MS;
  return roll.now < until ? { is: 'waiting', until, unusableSince: remembered.since } : undefined;
}

/** What the next sweep must know of the nodes that take no pods. */
export function unusableIn(roll: Roll): ClusterMemory['unusable'] {
  if (!roll.nodes) return roll.memory.unusable;
  const entries = roll.members.flatMap((instance): [string, UnusableMemory][] => {
    const node = roll.nodeOf.get(instance.id);
    const before = roll.memory.unusable?.[instance.id];
    const blockers = node ? timed(instance, node, roll) : [];
    if (blockers.length > 0) {
      const types = [...new Set(blockers.map(({ blocker }) => blocker.type))];
      const devices = blockers.flatMap(({ blocker }) =>
        blocker.type === 'device' && /^(siblings|earlier)$/.test(blocker.sign.by) ? blocker.resource : [],
      );
      const since = Math.min(...blockers.map((one) => one.since));
      const withoutPools = roll.blockerSources && !roll.blockerSources.provisioning && (!before || before.withoutPools);
      return [
        [instance.id, { types, since, ...(devices.length > 0 && { devices }), ...(withoutPools && { withoutPools }) }],
      ];
    }
    if (!before || !node) return [];
    if (isUnread(before, roll)) return [[instance.id, before]];
    const { clearSince = roll.now } = before;
    return roll.now < clearSince + CLEAR_FOR_MS ? [[instance.id, { ...before, clearSince }]] : [];
  });
  return Object.fromEntries(entries);
}
