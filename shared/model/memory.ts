import type { Autoscaler } from './autoscaling.js';
import type { BlockerType } from './blocker.js';
import type { Coverage } from './coverage.js';
import type { ScopeDescription } from './description.js';
import type { FindingInstance, Kind } from './finding.js';
import type { Cluster, Group } from './fleet.js';
import type { LaunchFault } from './launch-fault.js';
import type { Missing } from './reading.js';

/** How the group stood when its finding last had a ground to be critical. */
export interface CriticalMemory {
  working: number;
  /** The launch of its newest working node. */
  workedAt: number;
  launchesFailed?: true;
  /** Since when it has been better. */
  easingSince?: number;
}

/** The instances that a group wants and does not have, by the earliest that they can have been lacking. */
export type Shortfall = { count: number; since: number }[];

/** What a sweep must know of an open finding beyond what the finding shows. */
export interface OpenMemory {
  kind: Kind;
  group: Pick<Group, 'name' | 'type'>;
  /** All that EC2 still knows, where the finding lists only so many, and those that it lists. */
  instanceIds: string[];
  /** How many more it has had. */
  earlierCount?: number;
  /** In a memory that was rebuilt from the finding, its count. EC2 may still list some that it counts and does not name. */
  countedAtLeast?: number;
  faultTypes: LaunchFault['type'][];
  /** When it last had an instance. */
  lastSeenAt: number;
  critical?: CriticalMemory;
  /** It has a firm cause. */
  hasCause?: true;
  /** The last sweep of the cluster found nothing of it that fails now. It may have resolved it, or held it open. */
  notSeenFailing?: true;
  /** All that is wrong with its nodes is that they are still there. */
  onlyDrains?: true;
  /** Its launches that became Nodes and never worked, since the last launch that did. */
  failedLaunches?: RememberedLaunch[];
}

export interface RememberedLaunch {
  id: string;
  launchedAt: number;
}

export interface RememberedJoin extends RememberedLaunch {
  /** How long it took to register, or from then to be Ready, if that was longer than the usual grace. */
  lateMs?: number;
}

export interface DiagnosisMemory {
  at: number;
  /** In a row, without settling. One that came too soon for CloudTrail, and found no cause, is the 0th. */
  attempts: number;
  /** A cause is confirmed, and nothing more is expected from CloudTrail. */
  settled: boolean;
  sampledIds: string[];
  /** The launch settings that have been diagnosed. */
  variants: string[];
}

/** A Ready Node that takes no pods, or took none a moment ago. */
export interface UnusableMemory {
  types: BlockerType[];
  /** Those that it lacked and siblings had. It goes on lacking them when the siblings are gone. */
  devices?: string[];
  since: number;
  /** Karpenter's objects were never read while this lasted, so it takes none of them to show that it is over. */
  withoutPools?: true;
  /** Since when nothing has been in its way. */
  clearSince?: number;
}

/** What a search learned of an RBAC manifest that allows listing Deployments and DaemonSets only in some namespaces. */
export interface Confinement {
  namespaces: string[];
  /** When it lately came to allow fewer. */
  narrowedAt?: number;
  /** An autoscaler that seems to run in none of them. `wasSeen`: a finding may be open on it. */
  hidden?: { product?: Autoscaler['product']; wasSeen?: true };
}

/** The namespaces whose DaemonSets matter to nodes. Under a confined manifest, those of `often` take turns. */
export interface DaemonWatch {
  always: string[];
  often: string[];
  /** A CNI runs in one of `always`. */
  hasCni?: true;
}

/** The reads that take turns and failed at their last one. */
export type FailedTurns = Partial<Record<'poolEvents' | 'groupEvents' | 'status' | 'sandboxes', Missing>>;

export interface CoverageMemory {
  best?: Coverage['status'];
  /** Sweeps in a row with less than that. */
  lostSweeps: number;
  lostAt?: number;
  /** A gap is open, or may be. */
  gap?: boolean;
}

/**
 * What one sweep of a cluster leaves for the next. Times are epoch milliseconds. A deleted EKS cluster keeps an empty
 * one while instances still bear its name.
 */
export interface ClusterMemory {
  flavour: Cluster['flavour'];
  /** Instances that have had a Node, while EC2 still lists them. */
  joined: string[];
  /** By group key, the newest joins of each group that has a late one. Absent until a sweep has looked for them. */
  joins?: Record<string, RememberedJoin[]>;
  /** Instances whose Nodes have not been Ready yet. */
  startingNodes?: string[];
  /** Those that then fell silent. No sweep has seen them Ready, and their condition no longer shows it. */
  silentStarters?: string[];
  /** When a sweep first missed the Node of a running instance that had one. */
  nodeMissedAt?: Record<string, number>;
  /** By instance id. Absent until a sweep has looked for such nodes. */
  unusable?: Record<string, UnusableMemory>;
  /** Absent while every namespace is read. */
  daemonWatch?: DaemonWatch;
  /** By group key, for the groups that are short. Absent until a sweep has seen what they want. */
  shortfalls?: Record<string, Shortfall>;
  /** Whether an instance means to join, where it took its user data to tell. */
  intents: Record<string, boolean>;
  /** Without it, a `false` in `intents` may stand for user data that could not be read, and is asked again. */
  intentsVerified?: true;
  /** Untagged instances whose user data did not tell, in the order in which it will be read again. */
  undecided?: string[];
  /** The last instance that joined, by group key. */
  baselines: Record<string, FindingInstance>;
  /** By finding id. It is written before the findings are, so it may name one that is absent or resolved. */
  open: Record<string, OpenMemory>;
  diagnoses: Record<string, DiagnosisMemory>;
  unreachable?: { failures: number; retryAt: number; reason: string };
  autoscalers?: { namespaces: string[]; searchedAt: number };
  confinement?: Confinement;
  /** A spot check found that the last search no longer holds. */
  needsSearch?: true;
  /** The reads that the last sweep left for a later one, the longest-waiting first. */
  postponed?: string[];
  failedTurns?: FailedTurns;
  coverage: CoverageMemory;
}

export interface ScopeMemory {
  /** Its clusters and instances have been listed at least once. */
  seen: boolean;
  /** Clusters that the last sweep had no time for, the longest-unread first. The next starts with them. */
  missed: string[];
  coverage: CoverageMemory;
  regionsListedAt?: number;
  /** The scope has a ledger of launches, which a sweep looks after even when it finds no cluster. */
  hasLedger?: true;
  /** When to ask again for each AMI's name that EC2 did not give. */
  unnamedAmis?: Record<string, number>;
  /** Absent when the last sweep could not list the scope. */
  described?: ScopeDescription;
}

export const newClusterMemory = (flavour: Cluster['flavour']): ClusterMemory => ({
  flavour,
  joined: [],
  intents: {},
  baselines: {},
  open: {},
  diagnoses: {},
  coverage: { lostSweeps: 0 },
});

export const newScopeMemory = (): ScopeMemory => ({ seen: false, missed: [], coverage: { lostSweeps: 0 } });
