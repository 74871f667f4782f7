import { type Autoscaler, type AutoscalerReports, type AutoscalerStatus, runningAmong } from '../model/autoscaling.js';
import { AUTO_MODE_SOURCE, KARPENTER_SOURCE } from '../model/event-sources.js';
import { isUnserved, type NodePool } from '../model/provisioning.js';
import { attempt, valueOrUndefined } from '../model/reading.js';
import { MINUTE_MS } from '../model/time.js';
import { meets, waitingPods } from '../model/waiting-pods.js';
import { listGroupEvents, listMisfits, listPoolEvents, listSchedulerEvents } from './autoscaler-events.js';
import { readAutoscalerStatus } from './autoscaler-status.js';
import type { KubeReader } from './reader.js';

const EVENTS = 'kubernetes:events';

export const STATUS_READ = 'autoscaler status';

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
  return { often, hourly: [has['auto-mode'] ? 'karpenter' : STATUS_READ] };
}

/** It writes its status every ten seconds. */
const FRESH_MS = 5 * MINUTE_MS;

const showsAllIsWell = ({ state, health, updatedAt, groups }: AutoscalerStatus, now: number) =>
  state === 'Running' &&
  health !== 'Unhealthy' &&
  now - (updatedAt ?? now) < FRESH_MS &&
  groups.length > 0 &&
  groups.every(({ scaleUp }) => scaleUp !== 'Backoff' && scaleUp !== 'Unhealthy');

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

  const readGroupEvents = () => attempt(EVENTS, () => listGroupEvents(watched));

  const [poolEvents, inTurn, early] = await Promise.all([
    sources.length > 0 ? attempt(EVENTS, () => listPoolEvents(watched, sources)) : undefined,
    reads.includes('cluster-autoscaler') ? readGroupEvents() : undefined,
    reads.includes(STATUS_READ) ? readStatus() : undefined,
  ]);
  // Its Events tell a status that is merely left over from an autoscaler that has stalled, so neither is judged alone.
  const told = valueOrUndefined(early);
  const groupEvents = inTurn ?? (told && !showsAllIsWell(told, now) ? await readGroupEvents() : undefined);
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
