import { listManagedGroups } from '../aws/eks.js';
import { type AwsSession, withinBudget } from '../aws/session.js';
import { listAutoscalers } from '../kubernetes/autoscalers.js';
import { listNodes } from '../kubernetes/nodes.js';
import { readProvisioning } from '../kubernetes/provisioning.js';
import { closedReader, type KubeReader, openReader } from '../kubernetes/reader.js';
import type { Connect } from '../kubernetes/transport.js';
import { CallError, isCallError } from '../model/errors.js';
import {
  type Autoscaler,
  type Cluster,
  type KubeNode,
  type ManagedGroup,
  minorOf,
  type Provisioning,
} from '../model/fleet.js';
import type { ClusterMemory } from '../model/memory.js';
import { attempt, found, type Missing, type Reading, valueOr } from '../model/reading.js';
import { HOUR_MS, MINUTE_MS, SECOND_MS } from '../model/time.js';
import { attemptWithin } from './budget.js';

/** One cluster that answers slowly must leave time for the others. */
const CLUSTER_BUDGET_MS = 35 * SECOND_MS;
/** By failures in a row. The first few are retried at once, since they decide whether coverage counts as lost. */
const UNREACHABLE_WAITS_MS = [0, 0, 0, 9, 19, 29].map((minutes) => minutes * MINUTE_MS);
/** Listing every Deployment is the dearest read of a healthy cluster, and autoscalers seldom move. */
const AUTOSCALER_SEARCH_MS = HOUR_MS;

/** What a cluster, and EKS, say of its nodes and groups. */
export interface ClusterView {
  /** With a self-run cluster's version filled in. */
  cluster: Cluster;
  /** When the Nodes were asked for. */
  askedAt: number;
  nodes: Reading<KubeNode[]>;
  kube: KubeReader;
  managedGroups: Reading<ManagedGroup[]>;
  /** Absent without the Nodes. */
  provisioning?: Reading<Provisioning>;
  autoscalers?: Reading<Autoscaler[]>;
  learned: Pick<ClusterMemory, 'unreachable' | 'autoscalers'>;
}

export async function readCluster(
  cluster: Cluster,
  memory: ClusterMemory,
  aws: AwsSession,
  connect: Connect,
): Promise<ClusterView> {
  const [api, managedGroups] = await Promise.all([
    readApi(cluster, memory, aws, connect),
    cluster.eks
      ? attemptWithin('eks:ListNodegroups', CLUSTER_BUDGET_MS, () => listManagedGroups(aws, cluster.name))
      : found([]),
  ]);
  return { ...api, managedGroups };
}

async function readApi(
  cluster: Cluster,
  memory: ClusterMemory,
  aws: AwsSession,
  connect: Connect,
): Promise<Omit<ClusterView, 'managedGroups'>> {
  const askedAt = aws.clock.now();
  const without = (nodes: Missing, unreachable: ClusterMemory['unreachable']) => ({
    cluster,
    askedAt,
    nodes,
    kube: closedReader(nodes.kind, nodes.reason),
    learned: { unreachable, autoscalers: memory.autoscalers },
  });
  if (memory.unreachable && askedAt < memory.unreachable.retryAt) {
    return without(
      { ok: false, call: 'kubernetes:nodes', kind: 'unreachable', reason: memory.unreachable.reason },
      memory.unreachable,
    );
  }

  const known =
    memory.autoscalers && askedAt - memory.autoscalers.searchedAt < AUTOSCALER_SEARCH_MS
      ? memory.autoscalers
      : undefined;
  const readRest = (kube: KubeReader) =>
    Promise.all([
      cluster.version ? undefined : attempt('kubernetes:version', () => kube.version()),
      attempt('kubernetes:nodepools', () => readProvisioning(kube)),
      attempt('kubernetes:deployments', () => findAutoscalers(kube, known?.namespaces)),
    ]);
  const opened = await attempt('kubernetes:nodes', async () => {
    if (askedAt >= aws.deadlineAt) throw new CallError('kubernetes:nodes', 'skipped', 'The sweep ran out of time.');
    const transport = await withinBudget('kubernetes:nodes', CLUSTER_BUDGET_MS, () => connect(cluster, aws));
    const deadlineAt = aws.deadlineAt === Infinity ? Infinity : Math.min(aws.deadlineAt, askedAt + CLUSTER_BUDGET_MS);
    const hurried = openReader(transport, { ...aws, deadlineAt });
    // A cluster that answered last time is asked everything at once. Any other gets one request to refuse.
    const early = memory.coverage.best === 'full' && memory.coverage.lostSweeps === 0 ? readRest(hurried) : undefined;
    const nodes = await listNodes(hurried);
    return { transport, nodes, rest: await (early ?? readRest(hurried)) };
  });
  if (!opened.ok) {
    const failures = Math.min((memory.unreachable?.failures ?? 0) + 1, UNREACHABLE_WAITS_MS.length);
    const retryAt = askedAt + (UNREACHABLE_WAITS_MS[failures - 1] ?? 0);
    return without(opened, opened.kind === 'unreachable' ? { failures, retryAt, reason: opened.reason } : undefined);
  }

  const { transport, nodes, rest } = opened.value;
  const [version, provisioning, autoscalers] = rest;
  const minor = minorOf(valueOr(version));
  // kube-system is always watched, so that a newly installed autoscaler that never starts is seen at once.
  const searched = autoscalers.ok
    ? { namespaces: [...new Set(['kube-system', ...autoscalers.value.map((a) => a.namespace)])], searchedAt: askedAt }
    : undefined;
  return {
    cluster: minor === undefined ? cluster : { ...cluster, version: `1.${minor}` },
    askedAt,
    nodes: found(nodes),
    kube: openReader(transport, aws),
    provisioning,
    autoscalers,
    learned: { unreachable: undefined, autoscalers: known ?? searched },
  };
}

async function findAutoscalers(kube: KubeReader, namespaces: readonly string[] | undefined): Promise<Autoscaler[]> {
  if (namespaces) return (await Promise.all(namespaces.map((namespace) => listAutoscalers(kube, namespace)))).flat();
  // Some grant the read in kube-system alone.
  return listAutoscalers(kube).catch((error: unknown) =>
    isCallError(error, 'denied') ? listAutoscalers(kube, 'kube-system') : Promise.reject(error),
  );
}
