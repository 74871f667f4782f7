import { type AwsSession, beforeDeadline, withinBudget } from '../../aws/session.js';
import { datingCrashLoops } from '../../kubernetes/crash-loops.js';
import { listNodes } from '../../kubernetes/nodes.js';
import { readProvisioning } from '../../kubernetes/provisioning.js';
import {
  closedReader,
  type KubeReader,
  openReader,
  settingAside,
  type UnreadableObject,
} from '../../kubernetes/reader.js';
import type { Connect } from '../../kubernetes/transport.js';
import type { Autoscaler, AutoscalerReports } from '../../model/autoscaling.js';
import { type Cluster, type ManagedGroup, minorOf } from '../../model/fleet.js';
import type { ClusterMemory } from '../../model/memory.js';
import type { KubeNode } from '../../model/nodes.js';
import type { Provisioning } from '../../model/provisioning.js';
import {
  attempt,
  found,
  isOutOfTime,
  type Listing,
  type Missing,
  type Reading,
  valueOrUndefined,
} from '../../model/reading.js';
import { duration, HOUR_MS, MINUTE_MS, SECOND_MS } from '../../model/time.js';
import { type AutoscalerSearch, findAutoscalers } from './find-autoscalers.js';
import type { DaemonView } from './read-daemons.js';
import { readInTurns } from './read-in-turns.js';
import { looksHealthy } from './take-turns.js';
import { readDaemonSets } from './watch-daemon-sets.js';

/** One cluster that answers slowly must leave time for the others. */
export const CLUSTER_BUDGET_MS = 35 * SECOND_MS;
/** With a second more for each thousand instances. */
export const clusterBudgetMs = (instances: number): number =>
  CLUSTER_BUDGET_MS + Math.floor(instances / 1000) * SECOND_MS;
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
  managedGroups: Reading<Listing<ManagedGroup, Missing>>;
  /** Absent without the Nodes. */
  provisioning?: Reading<Provisioning>;
  autoscalers?: Reading<Autoscaler[]>;
  reports?: AutoscalerReports;
  daemons?: DaemonView;
  /** What was set aside from each list. */
  unreadable: Record<'nodes' | 'provisioning' | 'autoscalers' | 'daemonSets', UnreadableObject[]>;
  toRemember: Pick<
    ClusterMemory,
    'unreachable' | 'autoscalers' | 'confinement' | 'needsSearch' | 'daemonWatch' | 'postponed' | 'failedTurns'
  >;
}

/** Reads end at `readUntil`. The reader that is returned, for the diagnosis, has the session's deadline. */
export async function readCluster(
  cluster: Cluster,
  memory: ClusterMemory,
  aws: AwsSession,
  connect: Connect,
  readUntil: number,
  settings: { podNamespaces: readonly string[] },
  budgetMs: number,
): Promise<Omit<ClusterView, 'managedGroups'>> {
  const unreadable: ClusterView['unreadable'] = { nodes: [], provisioning: [], autoscalers: [], daemonSets: [] };
  const askedAt = aws.clock.now();
  const without = (nodes: Missing, unreachable: ClusterMemory['unreachable']) => ({
    cluster,
    askedAt,
    nodes,
    kube: closedReader(nodes.kind, nodes.reason),
    unreadable: { nodes: [], provisioning: [], autoscalers: [], daemonSets: [] },
    toRemember: { unreachable, autoscalers: memory.autoscalers, confinement: memory.confinement },
  });
  if (memory.unreachable && askedAt < memory.unreachable.retryAt) {
    return without(
      { ok: false, call: 'kubernetes:nodes', kind: 'unreachable', reason: memory.unreachable.reason },
      memory.unreachable,
    );
  }

  const isHourUp = askedAt - (memory.autoscalers?.searchedAt ?? -Infinity) >= AUTOSCALER_SEARCH_MS;
  const takesSpotChecks = memory.confinement !== undefined && looksHealthy(memory);
  const isSearch = memory.needsSearch || (isHourUp && !takesSpotChecks);
  const around = { now: askedAt, memory, settings, isHourUp, isSearch };
  let askedDiscovery = false;
  let located: AutoscalerSearch['toRemember'] = { autoscalers: memory.autoscalers, confinement: memory.confinement };
  const readRest = async (kube: KubeReader) => {
    const servesKarpenter = () => {
      askedDiscovery = true;
      return kube.servesKarpenter();
    };
    const pools = attempt('kubernetes:nodepools', () =>
      readProvisioning(settingAside({ ...kube, servesKarpenter }, unreadable.provisioning)),
    );
    const readAutoscalers = (circumstances: typeof around) =>
      attempt('kubernetes:deployments', async () => {
        const search = await findAutoscalers(settingAside(kube, unreadable.autoscalers), pools, circumstances);
        located = search.toRemember;
        return datingCrashLoops(kube, search.autoscalers, askedAt);
      });
    const [version, provisioning, autoscalers, daemonSets] = await Promise.all([
      cluster.version ? undefined : attempt('kubernetes:version', () => kube.version()),
      pools,
      readAutoscalers(around),
      readDaemonSets(settingAside(kube, unreadable.daemonSets), around),
    ]);
    // Only a search learns what a manifest hides, and until then a hidden CNI would pass for one that has recovered.
    const searched = daemonSets.isNarrower ? await readAutoscalers({ ...around, isSearch: true }) : autoscalers;
    return [version, provisioning, searched, daemonSets] as const;
  };
  const opened = await attempt('kubernetes:nodes', async () => {
    const transport = await beforeDeadline('kubernetes:nodes', readUntil - askedAt, () =>
      withinBudget('kubernetes:nodes', CLUSTER_BUDGET_MS, () => connect(cluster, aws)),
    );
    const deadlineAt = readUntil === Infinity ? Infinity : Math.min(readUntil, askedAt + budgetMs);
    const hurried = openReader(transport, { ...aws, deadlineAt });
    // A cluster that answered last time is asked everything at once. Any other gets one request to refuse.
    const early = memory.coverage.best === 'full' && memory.coverage.lostSweeps === 0 ? readRest(hurried) : undefined;
    const nodes = await listNodes(settingAside(hurried, unreadable.nodes));
    const [version, provisioning, autoscalers, daemonSets] = await (early ?? readRest(hurried));
    const known = { provisioning: valueOrUndefined(provisioning), autoscalers: valueOrUndefined(autoscalers) ?? [] };
    const first = { ...known, nodes, located, daemonSets, askedDiscovery };
    const second = await readInTurns(hurried, first, around, unreadable.daemonSets);
    return { transport, nodes, version, provisioning, autoscalers, ...second };
  });
  if (!opened.ok && isOutOfTime(opened)) {
    if (askedAt + budgetMs > readUntil) return without(opened, memory.unreachable);
    const reason = `The API server did not finish its answer within ${duration(budgetMs)}.`;
    return without({ ...opened, kind: 'error', reason }, undefined);
  }
  if (!opened.ok) {
    const failures = Math.min((memory.unreachable?.failures ?? 0) + 1, UNREACHABLE_WAITS_MS.length);
    const retryAt = askedAt + (UNREACHABLE_WAITS_MS[failures - 1] ?? 0);
    return without(opened, opened.kind === 'unreachable' ? { failures, retryAt, reason: opened.reason } : undefined);
  }

  const { transport, nodes, version, provisioning, autoscalers, reports, daemons, toRemember } = opened.value;
  const minor = minorOf(valueOrUndefined(version));
  return {
    cluster: minor === undefined ? cluster : { ...cluster, version: `1.${minor}` },
    askedAt,
    nodes: found(nodes),
    kube: openReader(transport, aws),
    provisioning,
    autoscalers,
    reports,
    daemons,
    unreadable,
    toRemember: { unreachable: undefined, ...located, ...toRemember },
  };
}
