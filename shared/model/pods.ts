// What Kubernetes says of pods, of the DaemonSets that make them, and in Events.

export interface Termination {
  /** "Error", "OOMKilled", "Completed". */
  reason: string;
  exitCode: number;
  /** Printed by the container. */
  message: string;
  startedAt?: number;
  at?: number;
}

export interface Container {
  name: string;
  image: string;
  /** An init container, or a sidecar that is declared as one. */
  init: boolean;
  ready: boolean;
  restarts: number;
  /** At most one of the next three is set. */
  waiting?: { reason: string; message: string };
  runningSince?: number;
  terminated?: Termination;
  /** How its previous run ended. */
  lastTermination?: Termination;
  memoryLimit?: string;
}

export interface Pod {
  namespace: string;
  name: string;
  createdAt: number;
  deleting: boolean;
  /** Its controller. A Deployment's pods name a ReplicaSet. */
  owner?: { kind: string; name: string };
  /** The node that it is bound to. */
  nodeName?: string;
  /** The node that a DaemonSet made it for, also before it is bound. */
  meantFor?: string;
  serviceAccount: string;
  hostNetwork: boolean;
  /** The AWS credentials that EKS injected when the pod was created. */
  injected: { irsa: boolean; podIdentity: boolean };
  /** Its variables give it AWS keys or a file of them, or some come from a ConfigMap or Secret. */
  mayHaveKeys: boolean;
  /** It looks names up through the cluster's DNS, not its node's. */
  usesClusterDns: boolean;
  phase: string;
  /** Why the kubelet evicted or rejected it. */
  reason: string;
  message: string;
  ready: boolean;
  /** When `ready` last changed, or else when the pod was created. */
  since: number;
  unscheduled?: { reason: string; message: string; since: number };
  /** Init containers first. */
  containers: Container[];
}

export interface Toleration {
  key?: string;
  operator?: string;
  value?: string;
  effect?: string;
}

export interface NodeRequirement {
  key: string;
  operator: string;
  values: string[];
}

/** What a DaemonSet does for its node. */
export type DaemonRole = 'cni' | 'kube-proxy' | 'pod-identity-agent' | 'device-plugin' | 'storage-driver';

export interface DaemonSet {
  namespace: string;
  name: string;
  createdAt: number;
  role?: DaemonRole;
  /** Of its main container. */
  image: string;
  /** The Amazon VPC CNI. */
  isVpcCni: boolean;
  serviceAccount: string;
  hostNetwork: boolean;
  tolerations: Toleration[];
  nodeSelector: Record<string, string>;
  /** Its required node affinity: a node must meet all of any one term. Absent: any node. */
  affinity?: { labels: NodeRequirement[]; fields: NodeRequirement[] }[];
  /** The main container's known harmless variables. `null`: set, to a value that is not kept. */
  settings: Record<string, string | null>;
  /** It takes variables from a ConfigMap or Secret, so one that `settings` lacks may be set. */
  hasUnseenSettings: boolean;
  /** The nodes that should run its pod, those that have one, and those where it is ready. */
  desired?: number;
  scheduled?: number;
  ready?: number;
  /** Those that run its latest revision. */
  updated?: number;
  /** The nodes that should run its pod and have none available. */
  unavailable: number;
}

/** What a workload does for the pods of others. */
export type ControllerRole = 'cloud-controller' | 'cni-controller' | 'dns' | 'pod-identity-agent';

/** A workload that a node, its CNI or an autoscaler can wait for. */
export interface Controller {
  role: ControllerRole;
  kind: 'Deployment' | 'DaemonSet';
  namespace: string;
  name: string;
  image: string;
  serviceAccount: string;
  desired: number;
  ready: number;
}

export interface KubeEvent {
  /** "Normal" or "Warning". */
  type: string;
  reason: string;
  message: string;
  /** When it first and last happened, and how often. */
  firstAt: number;
  at: number;
  count: number;
  /** The component that reported it: "kubelet", "karpenter", "cluster-autoscaler". */
  source: string;
  /** The node that reported it. */
  host?: string;
  /** The object that it is about. The namespace is empty for one that has none. */
  kind: string;
  namespace: string;
  name: string;
  /** The container of that pod. */
  container?: string;
}

/** The label keys that a Deployment's pods need a node to have. */
export interface NodeSelection {
  namespace: string;
  name: string;
  labels: string[];
}

/** A PodDisruptionBudget. */
export interface DisruptionBudget {
  namespace: string;
  name: string;
  /** The pods that it covers, those of them that are healthy, and how many must stay so. */
  pods: number;
  healthy: number;
  needed: number;
}

/** Where the VPC CNI puts pods under custom networking. */
export interface EniConfig {
  name: string;
  subnetId?: string;
  securityGroupIds: string[];
}

/** The keys of a Node's annotations that are kept. */
export const ENI_CONFIG_KEY = /eni-?config/i;

export const SYSTEM_NAMESPACE = 'kube-system';

/** The namespaces whose pods Rollcall reads. */
export const podNamespacesOf = ({ podNamespaces = [] }: { podNamespaces?: readonly string[] }): string[] => [
  ...new Set([SYSTEM_NAMESPACE, ...podNamespaces]),
];

/** The kubelet gives its node's name. Other programs give their own name and then the host's. */
export const isFromNode = ({ host }: Pick<KubeEvent, 'host'>, nodeName: string): boolean =>
  host === nodeName || [nodeName, nodeName.split('.')[0]].some((name) => host?.endsWith(`-${name}`));

type Named = { namespace: string; name: string };

/** Kubernetes ends a generated name in five characters, after a ReplicaSet's hash if there is one. */
const SUFFIXES = { DaemonSet: /^-[a-z0-9]{5}$/, Deployment: /^-[a-z0-9]{6,10}-[a-z0-9]{5}$/ };

/** By its owner, or by its name when that is all there is, as in an Event. */
export function isPodOf(pod: Named & Pick<Pod, 'owner'>, kind: keyof typeof SUFFIXES, workload: Named): boolean {
  if (pod.namespace !== workload.namespace) return false;
  if (!pod.owner)
    return pod.name.startsWith(workload.name) && SUFFIXES[kind].test(pod.name.slice(workload.name.length));
  if (kind === 'DaemonSet') return pod.owner.kind === kind && pod.owner.name === workload.name;
  return pod.owner.kind === 'ReplicaSet' && pod.owner.name.replace(/-[a-z0-9]+$/, '') === workload.name;
}

/** About the workload, its ReplicaSet or one of its pods. */
export const isEventOf = (event: KubeEvent, kind: keyof typeof SUFFIXES, workload: Named): boolean =>
  isPodOf(event.kind === 'Pod' ? event : { ...event, owner: event }, kind, workload);

/** It is given the API server's own address, and does without the `kubernetes` Service. */
export const hasOwnAddress = ({ settings }: DaemonSet): boolean =>
  'KUBERNETES_SERVICE_HOST' in settings || 'CLUSTER_ENDPOINT' in settings;

export const isRunningCni = ({ role, desired }: DaemonSet): boolean => role === 'cni' && desired !== 0;
