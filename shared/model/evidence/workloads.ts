import type { TrailEvent } from './machine.js';

/** A DaemonSet that gives pods their network. */
export interface Cni {
  namespace: string;
  name: string;
  image: string;
  serviceAccount: string;
  /** Present for the Amazon VPC CNI. */
  vpc?: { customNetworking: boolean; prefixDelegation: boolean };
  /** The nodes that should run its pod, and those that have one. */
  desired?: number;
  scheduled?: number;
}

/** A Kubernetes event of type Warning. */
export interface Warning {
  /** When it last happened. */
  at: number;
  reason: string;
  message: string;
  kind: string;
  namespace: string;
  name: string;
  /** The node that reported it. */
  host?: string;
}

/** Whose credentials a workload's pods use. */
export type WorkloadIdentity =
  | { via: 'irsa' | 'pod-identity'; roleArn: string; serviceAccount: string }
  | { via: 'node-role'; serviceAccount: string };

export interface WorkloadCalls {
  identity: WorkloadIdentity;
  /** Those that were found, oldest first. Silence proves nothing. */
  calls: TrailEvent[];
  /** The account is too busy for all of them to be read. */
  partial?: boolean;
}

export interface WorkloadEvidence {
  /** The cluster role's DescribeInstances calls for this instance, oldest first. */
  controlPlaneCalls: TrailEvent[];
  cnis: Cni[];
  /** Of kube-system and the CNIs' namespaces, oldest first. */
  systemWarnings: Warning[];
  /** Both of those, for a rule that judges instances without a Node too. `null` for them: they run no pods. */
  systemPods: { cnis: Cni[]; warnings: Warning[] } | null;
  /** `null` when the cluster does not run the VPC CNI. */
  cniCalls: WorkloadCalls | null;
  /** For each autoscaler that is down, by `namespace/name`. */
  autoscalerCalls: Record<string, WorkloadCalls>;
}
