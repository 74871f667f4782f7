import type { Finding } from '../model/finding.js';
import { type Instance, isGone } from '../model/fleet.js';
import { traitsOf } from '../model/kinds.js';
import { type NodeSpec, specOf } from '../model/node-spec.js';
import { isReady } from '../model/nodes.js';
import type { SpecSuspect, Suspect } from '../model/suspect.js';
import { type DetectedFailure, hasJoined, type RollCallResult } from '../roll-call/failures.js';
import { neverSeenReady } from '../roll-call/join-history.js';
import { restore } from '../roll-call/launch-settings.js';
import { earliestOnset, sinceOf } from '../roll-call/onset.js';

/** Without an instance, the suspect is the group or the cluster. */
export function suspectOf(
  failure: DetectedFailure,
  sample: Instance | undefined,
  rollCall: RollCallResult,
  open?: Finding,
): Suspect {
  const { roll } = rollCall;
  const members = roll.members.filter((member) => !isGone(member));
  const since = sample ? sinceOf(sample, rollCall) : earliestOnset(failure, rollCall);
  const { duringBoot, nodeIsReady } = traitsOf(failure);
  const showsItWorks = (other: Instance) => {
    const node = roll.nodeOf.get(other.id);
    if (!duringBoot) return node !== undefined && isReady(node) && !nodeIsReady;
    return hasJoined(other, rollCall) && (node?.createdAt ?? other.launchedAt) >= since;
  };
  const remembered = open?.instances.find(({ id }) => id === sample?.id);
  const instance = sample && restore(sample, remembered, roll.membersOf(failure.group));
  return {
    now: roll.now,
    kind: failure.kind,
    since,
    cluster: roll.cluster,
    group: failure.group,
    spec: instance && specOf(instance, roll.cluster),
    instance,
    node: sample && roll.nodeOf.get(sample.id),
    neverSeenReady: sample && neverSeenReady(roll.memory).includes(sample.id),
    blockers: sample && roll.blockersOf(sample),
    heldNodes: failure.staleNodes
      .filter(({ finalizers }) => finalizers?.length)
      .sort((a, b) => (a.deletingSince ?? roll.now) - (b.deletingSince ?? roll.now)),
    nodes: roll.nodes,
    members,
    siblings: sample ? members.filter((other) => other.id !== sample.id && showsItWorks(other)) : [],
    faults: failure.faults,
  };
}

/** Asks whether a machine that is launched from this spec now would join. The rules judge it as a first boot. */
export const suspectOfSpec = (
  spec: NodeSpec,
  around: Pick<Suspect, 'now' | 'cluster' | 'group' | 'nodes' | 'members' | 'siblings'>,
): SpecSuspect => {
  const { now, cluster, group, nodes, members, siblings } = around;
  return { now, kind: 'never-registered', since: now, cluster, group, spec, nodes, members, siblings, faults: [] };
};
