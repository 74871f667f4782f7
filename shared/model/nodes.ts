import type { Tags } from './fleet.js';
import { MINUTE_MS, SECOND_MS } from './time.js';

export interface Condition {
  type: string;
  status: string;
  reason: string;
  message: string;
  since: number;
}

export interface NodeTaint {
  key: string;
  value?: string;
  effect: string;
  /** Few controllers record it. */
  addedAt?: number;
}

export interface KubeNode {
  name: string;
  createdAt: number;
  providerId?: string;
  /** From the provider id, when that names an EC2 instance. */
  instanceId?: string;
  /** Fargate, hybrid, virtual or another provider's: it has no EC2 instance. */
  virtual: boolean;
  addresses: string[];
  /** "v1.33.4-eks-99d6cc0". */
  kubeletVersion: string;
  kernelVersion?: string;
  /** "Amazon Linux 2023.9.20261020". Raw: pass it through `excerpt` before keeping it. */
  osImage?: string;
  /** "containerd://1.7.27". Raw too. */
  runtimeVersion?: string;
  /** The pool or group that its labels name. */
  groupName?: string;
  deleting: boolean;
  deletingSince?: number;
  /** While it is being deleted. */
  finalizers?: string[];
  maxPods?: number;
  /** Its devices, and any other resource of which it offers none. Absent when it reports no resources at all. */
  resources?: Readonly<Record<string, { capacity: number; allocatable: number }>>;
  labels: Tags;
  /** Only those that name an ENIConfig. */
  annotations: Tags;
  taints: NodeTaint[];
  conditions: Condition[];
}

export const readyCondition = (node: Pick<KubeNode, 'conditions'>): Condition | undefined =>
  node.conditions.find((condition) => condition.type === 'Ready');

export const isReady = (node: Pick<KubeNode, 'conditions'>): boolean => readyCondition(node)?.status === 'True';

/** A Node is created NotReady. If its condition has not changed since about then, it has never been Ready. */
export const showsNeverReady = (node: KubeNode): boolean =>
  !isReady(node) && (readyCondition(node)?.since ?? 0) - node.createdAt < MINUTE_MS;

const PRESSURES = ['MemoryPressure', 'DiskPressure', 'PIDPressure'];
/** Kubernetes waits at least 40 seconds for a kubelet. The rest is for the node's clock. */
const SILENT_AFTER_MS = 30 * SECOND_MS;

/** A silent kubelet turns all of its conditions Unknown, so none of them dates from its registration any more. */
export const hasBeenSilent = ({ conditions, createdAt }: KubeNode): boolean =>
  PRESSURES.every((type) => conditions.some((one) => one.type === type && one.since - createdAt > SILENT_AFTER_MS));

export const instanceTypeOf = ({ labels }: KubeNode): string => labels['node.kubernetes.io/instance-type'] ?? '';
