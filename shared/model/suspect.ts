import type { Blocker } from './blocker.js';
import type { Kind } from './finding.js';
import type { Cluster, Group, Instance } from './fleet.js';
import type { LaunchFault } from './launch-fault.js';
import type { NodeSpec } from './node-spec.js';
import type { KubeNode } from './nodes.js';
import type { FailurePattern } from './pattern.js';
import type { PlannedLaunch } from './planned-launch.js';

/** What the rules judge: an instance with its spec, a bare spec that nothing has launched yet, or a group as a whole. */
export interface Suspect {
  now: number;
  kind: Kind;
  /** When the failure began: the launch or entry into service, or the condition's start. */
  since: number;
  cluster: Cluster;
  group: Group;
  /** Absent when the suspect is a group or a cluster. */
  spec?: NodeSpec;
  /** What was observed of the machine: its id, state, times and addresses. Read its settings from `spec`. */
  instance?: Instance;
  /** The instance's own Node. */
  node?: KubeNode;
  /** Earlier sweeps saw that Node from its start, and never Ready. */
  neverSeenReady?: boolean;
  /** What keeps that Node from taking pods, though it is Ready. */
  blockers?: readonly Blocker[];
  /** The stale Nodes that a finalizer holds, the longest held first. */
  heldNodes?: readonly KubeNode[];
  /** Every Node of the cluster. Absent when they could not be read. */
  nodes?: readonly KubeNode[];
  /** Every live instance of the cluster, this one included. */
  members: readonly Instance[];
  /** Instances that show a setting to work: joined since the suspect launched or, after its boot, Ready now. */
  siblings: readonly Instance[];
  /** Why a group gets no machines. */
  faults: readonly LaunchFault[];
  /** What its failure's machines share, and working ones lack. Only the `pattern/` rules are given it. */
  pattern?: FailurePattern;
  /** What its group would launch next. Only preflight gives it. */
  plan?: PlannedLaunch;
}

export type SpecSuspect = Suspect & { spec: NodeSpec };

export type InstanceSuspect = SpecSuspect & { instance: Instance };

/** The least that a rule or a collector needs of a suspect. Every suspect has a group, and every instance a spec. */
export interface SuspectWith {
  group: Suspect;
  spec: SpecSuspect;
  instance: InstanceSuspect;
}

export type SuspectPart = keyof SuspectWith;

export const hasPart = <P extends SuspectPart>(suspect: Suspect, part: P): suspect is SuspectWith[P] =>
  suspect[part] !== undefined;

export const isBareSpec = ({ spec, instance }: Suspect): boolean => spec !== undefined && instance === undefined;

/** Names the machine in a message. Pass `A` at the start of a sentence. */
export const machineLabel = ({ instance, group }: Suspect, article: 'a' | 'A' = 'a'): string =>
  instance?.id ?? `${article} new instance of ${group.name}`;
