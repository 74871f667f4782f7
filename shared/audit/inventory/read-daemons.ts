import { listEvents, listWarnings } from '../../kubernetes/events.js';
import { listPods } from '../../kubernetes/pods.js';
import type { KubeReader } from '../../kubernetes/reader.js';
import { SANDBOX_FAILED } from '../../model/event-sources.js';
import { instanceTypeOf, isReady, type KubeNode } from '../../model/nodes.js';
import { type DaemonSet, isPodOf, type KubeEvent, type Pod, podNamespacesOf } from '../../model/pods.js';
import { attempt, type Missing, type Reading, valueOrUndefined } from '../../model/reading.js';
import { DEFAULT_GRACE_MS } from '../../roll-call/grace.js';
import { unofferedDevicesOf } from '../../roll-call/missing-devices.js';
import type { SearchCircumstances } from './find-autoscalers.js';

/** Up to this size, one list of a namespace's pods serves all of its DaemonSets. */
const FEW_NODES = 50;

export interface DaemonView {
  daemonSets: Reading<DaemonSet[]>;
  /** Of the system DaemonSets that have pods unavailable: their pods or, failing that, their Warnings. */
  pods: Pod[];
  warnings: KubeEvent[];
  unreadPods: Missing[];
  /** Absent when it is not their turn. */
  sandboxes?: Reading<KubeEvent[]>;
  /** Absent when no node lacks a device. */
  unscheduled?: Reading<KubeEvent[]>;
}

/** Follows up what the DaemonSets and the Nodes show. */
export async function readDaemons(
  kube: KubeReader,
  daemonSets: Reading<DaemonSet[]>,
  nodes: readonly KubeNode[],
  { now, memory, settings, isHourUp }: SearchCircumstances,
  /** For the failed sandboxes. Absent when it is not their turn. */
  watched: KubeReader | undefined,
): Promise<DaemonView> {
  const all = valueOrUndefined(daemonSets) ?? [];
  const isNew = (node: KubeNode) => now - node.createdAt < DEFAULT_GRACE_MS;
  const settled = nodes.filter((node) => !node.virtual && isReady(node) && !node.deleting && !isNew(node));
  const remembered = new Set(Object.values(memory.unusable ?? {}).flatMap(({ types }) => types));
  // Nodes that come and go account for a pod each.
  const passing = nodes.filter((node) => !node.virtual && !isReady(node) && (isNew(node) || node.deleting)).length;
  const excused = remembered.has('system-pod') || remembered.has('agent') ? 0 : passing;
  const ailing = settled.length > 0 ? all.filter(({ unavailable }) => unavailable > excused) : [];

  const lacksDevice = settled.some((node) => unofferedDevicesOf(node, instanceTypeOf(node), all).length > 0);
  const eventsOf = (reason: string, from = kube) => attempt('kubernetes:events', () => listEvents(from, { reason }));
  const needed = ailing.filter(
    ({ role, namespace }) =>
      role === 'cni' ||
      role === 'kube-proxy' ||
      (role && role !== 'device-plugin' && podNamespacesOf(settings).includes(namespace)),
  );
  const [ofPods, sandboxes, unscheduled] = await Promise.all([
    readPodsOf(needed, kube, nodes.length <= FEW_NODES, settings),
    watched && eventsOf(SANDBOX_FAILED, watched),
    lacksDevice && (isHourUp || remembered.has('device')) ? eventsOf('FailedScheduling') : undefined,
  ]);
  return { daemonSets, ...ofPods, sandboxes, unscheduled };
}

async function readPodsOf(
  daemonSets: readonly DaemonSet[],
  kube: KubeReader,
  isSmall: boolean,
  settings: SearchCircumstances['settings'],
): Promise<Pick<DaemonView, 'pods' | 'warnings' | 'unreadPods'>> {
  const view = { pods: [] as Pod[], warnings: [] as KubeEvent[], unreadPods: [] as Missing[] };
  for (const namespace of new Set(daemonSets.map((one) => one.namespace))) {
    const here = daemonSets.filter((one) => one.namespace === namespace);
    const accounts = isSmall ? [undefined] : [...new Set(here.map(({ serviceAccount }) => serviceAccount))];
    const listed = await attempt('kubernetes:pods', () =>
      Promise.all(accounts.map((one) => listPods(kube, settings, namespace, { 'spec.serviceAccountName': one }))),
    );
    if (!listed.ok) view.unreadPods.push(listed);
    const pods = (valueOrUndefined(listed) ?? [])
      .flat()
      .filter((pod) => here.some((one) => isPodOf(pod, 'DaemonSet', one)));
    const doubted = new Set(
      pods
        .filter((pod) => !pod.ready || pod.containers.some(({ restarts }) => restarts > 0))
        .map((pod) => pod.meantFor),
    );
    view.pods.push(...pods.filter(({ meantFor }) => doubted.has(meantFor)));

    const unseen = here.filter((one) => !pods.some((pod) => isPodOf(pod, 'DaemonSet', one)));
    if (unseen.length === 0) continue;
    const warnings = await attempt('kubernetes:events', () => listWarnings(kube, namespace));
    if (!warnings.ok) view.unreadPods.push(warnings);
    else
      view.warnings.push(...warnings.value.filter((event) => unseen.some((one) => isPodOf(event, 'DaemonSet', one))));
  }
  return view;
}
