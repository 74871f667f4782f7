// A confined RBAC manifest is a choice, and is not reported. What is known to run outside its namespaces is.
import type { FailedRead } from '../findings/coverage.js';
import { isReady, type KubeNode } from '../model/nodes.js';
import { isRunningCni } from '../model/pods.js';
import { type Missing, outsideNamespaces, valueOrUndefined } from '../model/reading.js';
import { nameNamespaceFix } from '../onboarding/upgrade-fix.js';
import type { ClusterView } from './inventory/read-cluster.js';

const SIGNS = {
  karpenter: 'The cluster has NodePools, so Karpenter may run in another.',
  'cluster-autoscaler': 'cluster-autoscaler writes Events, so it runs in another.',
};

function hidden(view: ClusterView, resource: string, sign: string, what: string, hides: string): FailedRead {
  const namespaces = view.toRemember.confinement?.namespaces ?? [];
  const reason = `${outsideNamespaces(namespaces)} ${sign}`;
  const missing: Missing = { ok: false, call: `kubernetes:${resource}`, kind: 'skipped', reason };
  return { missing, hides, fix: nameNamespaceFix(view.cluster, what) };
}

export function hiddenAutoscaler(view: ClusterView): FailedRead | undefined {
  const autoscaler = view.toRemember.confinement?.hidden;
  if (!autoscaler) return undefined;
  const { product } = autoscaler;
  const sign = product ? SIGNS[product] : 'An autoscaler was seen in another.';
  const hides = `An autoscaler that is down${product === 'karpenter' ? '' : ', and what cluster-autoscaler reports'}.`;
  return hidden(view, 'deployments', sign, 'the autoscaler', hides);
}

const hasCniPod = (node: KubeNode) =>
  isReady(node) &&
  !node.virtual &&
  node.labels['kubernetes.io/os'] !== 'windows' &&
  node.labels['eks.amazonaws.com/compute-type'] !== 'auto';

export function hiddenCni(view: ClusterView): FailedRead | undefined {
  const daemonSets = view.toRemember.confinement && valueOrUndefined(view.daemons?.daemonSets);
  if (!daemonSets || daemonSets.some(isRunningCni)) return undefined;
  if (!valueOrUndefined(view.nodes)?.some(hasCniPod)) return undefined;
  const sign = 'Nodes are Ready, so the CNI may run in another.';
  return hidden(view, 'daemonsets', sign, 'the CNI', 'Ready nodes whose CNI fails.');
}
