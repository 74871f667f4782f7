// Searching a confined cluster takes a request for each namespace. A healthy one is asked one thing at a time instead, and
// is searched when an answer differs from what the last search found.
import { listAutoscalers } from '../../kubernetes/autoscalers.js';
import { listInEach } from '../../kubernetes/confinement.js';
import type { KubeReader } from '../../kubernetes/reader.js';
import type { Autoscaler } from '../../model/autoscaling.js';
import { isCallError } from '../../model/errors.js';
import { podNamespacesOf } from '../../model/pods.js';
import { type AutoscalerSearch, hearsClusterAutoscaler, KARPENTER_NAMESPACE } from './find-autoscalers.js';

/** Makes one request, and tells whether something has changed. */
type SpotCheck = () => Promise<boolean>;

export function spotChecksOf(
  kube: KubeReader,
  { autoscalers: watched, confinement }: AutoscalerSearch['toRemember'],
  autoscalers: readonly Autoscaler[],
  settings: { podNamespaces: readonly string[] },
): Map<string, SpotCheck> {
  const checks = new Map<string, SpotCheck>();
  if (!confinement) return checks;
  const { namespaces: allowed, hidden } = confinement;
  checks.set('deployments', () =>
    kube.tryRead('deployments').then(
      () => true,
      (error: unknown) => !isCallError(error, 'denied'),
    ),
  );
  const usual = hidden?.product === 'karpenter' ? [KARPENTER_NAMESPACE] : [];
  for (const namespace of [...allowed, ...podNamespacesOf(settings), ...usual]) {
    if (watched?.namespaces.includes(namespace)) continue;
    checks.set(`deployments in ${namespace}`, async () => {
      const { items, confinedTo } = await listInEach((one) => listAutoscalers(kube, one), [namespace]);
      return items.length > 0 || confinedTo.includes(namespace) !== allowed.includes(namespace);
    });
  }
  if (autoscalers.length === 0 && usual.length === 0 && !hidden?.wasSeen)
    checks.set('hidden autoscaler', async () => (await hearsClusterAutoscaler(kube)) !== (hidden !== undefined));
  return checks;
}
