import { type Autoscaler, type AutoscalerReports, runningAmong } from '../model/autoscaling.js';
import { AUTO_MODE_SOURCE, KARPENTER_SOURCE } from '../model/event-sources.js';
import { isUnserved, type NodePool } from '../model/provisioning.js';
import { attempt, valueOrUndefined } from '../model/reading.js';
import { meets, waitingPods } from '../model/waiting-pods.js';
import { listGroupEvents, listMisfits, listPoolEvents, listSchedulerEvents } from './autoscaler-events.js';
import { readAutoscalerStatus } from './autoscaler-status.js';
import type { KubeReader } from './reader.js';

const EVENTS = 'kubernetes:events';

const STATUS = 'autoscaler status';

/** The reads, of one request each, that the cluster's autoscalers take while all is well. */
export function autoscalerReads(pools: readonly NodePool[], autoscalers: readonly Autoscaler[]) {
  const has = {
    karpenter: pools.some(({ autoMode }) => !autoMode) || runningAmong(autoscalers, 'karpenter'),
    'auto-mode': pools.some(({ autoMode }) => autoMode),
    'cluster-autoscaler': runningAmong(autoscalers, 'cluster-autoscaler'),
  };
  const often = Object.entries(has).flatMap(([source, isThere]) => (isThere ? source : []));
  if (often.length !== 1 || has.karpenter) return { often, hourly: [] };
  // Auto Mode once reported under Karpenter's name.
  return { often, hourly: [has['auto-mode'] ? 'karpenter' : STATUS] };
}

/** Makes these of the `autoscalerReads`, for their Events through `watched`, and follows up any trouble that they show. */
export async function readAutoscalerReports(
  kube: KubeReader,
  pools: readonly NodePool[],
  autoscalers: readonly Autoscaler[],
  { now, reads, watched }: { now: number; reads: readonly string[]; watched: KubeReader },
): Promise<AutoscalerReports> {
  const scaler = runningAmong(autoscalers, 'cluster-autoscaler');
  const sources = [
    ...(reads.includes('karpenter') ? [KARPENTER_SOURCE] : []),
    ...(reads.includes('auto-mode') ? [AUTO_MODE_SOURCE] : []),
  ];
  const namespace = scaler?.statusNamespace;
  const readStatus = () =>
    attempt('kubernetes:configmaps', async () => (namespace ? readAutoscalerStatus(kube, namespace) : null));

  const [poolEvents, groupEvents, early] = await Promise.all([
    sources.length > 0 ? attempt(EVENTS, () => listPoolEvents(watched, sources)) : undefined,
    reads.includes('cluster-autoscaler') ? attempt(EVENTS, () => listGroupEvents(watched)) : undefined,
    reads.includes(STATUS) ? readStatus() : undefined,
  ]);
  const events = valueOrUndefined(groupEvents) ?? [];
  const isAtLimit = waitingPods(events, now, meets('group-limit'));
  const complains = events.some(({ type }) => type === 'Warning') || waitingPods(events, now, () => true);
  const [status, misfits, schedulerEvents] = await Promise.all([
    // Otherwise the status is worth a request only once cluster-autoscaler complains.
    early ?? (complains ? readStatus() : undefined),
    isAtLimit ? attempt(EVENTS, () => listMisfits(kube)) : undefined,
    pools.some((pool) => isUnserved(pool, now)) ? attempt(EVENTS, () => listSchedulerEvents(kube)) : undefined,
  ]);
  return { poolEvents, groupEvents, schedulerEvents, status, misfits };
}
