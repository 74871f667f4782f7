// Where a cluster's autoscalers run, and whether one runs where a confined RBAC manifest hides it.
import { listGroupEvents } from '../../kubernetes/autoscaler-events.js';
import { listAutoscalers } from '../../kubernetes/autoscalers.js';
import { type AllowedList, listInEach, listWhereAllowed } from '../../kubernetes/confinement.js';
import type { KubeReader } from '../../kubernetes/reader.js';
import type { Autoscaler } from '../../model/autoscaling.js';
import type { ClusterMemory, Confinement } from '../../model/memory.js';
import { podNamespacesOf, SYSTEM_NAMESPACE } from '../../model/pods.js';
import type { Provisioning } from '../../model/provisioning.js';
import { ifRead, type Reading } from '../../model/reading.js';
import { DAY_MS } from '../../model/time.js';

/** Karpenter's chart has long put it there, so a manifest may name it although the settings do not. */
export const KARPENTER_NAMESPACE = 'karpenter';
/** A deleted namespace refuses as a hidden one does, so what went out of sight is not waited for without end. */
const NARROWED_MS = 7 * DAY_MS;

export interface AutoscalerSearch {
  autoscalers: Autoscaler[];
  toRemember: Pick<ClusterMemory, 'autoscalers' | 'confinement'>;
}

export interface SearchCircumstances {
  now: number;
  /** A first look, or the first sweep of another hour. */
  isHourUp: boolean;
  /** Otherwise only the namespaces that the last search chose are read. */
  isSearch: boolean;
  memory: ClusterMemory;
  settings: { podNamespaces: readonly string[] };
}

const lacksKarpenter = (autoscalers: readonly Autoscaler[], provisioning: Reading<Provisioning>) =>
  provisioning.ok &&
  provisioning.value.pools.some(({ autoMode }) => !autoMode) &&
  !autoscalers.some(({ product }) => product === 'karpenter');

export const hearsClusterAutoscaler = async (kube: KubeReader): Promise<boolean> =>
  Boolean((await ifRead(() => listGroupEvents(kube)))?.length);

/** Whether the last search no longer holds, as far as that can be told without a request. */
function isOutdated(
  { namespaces, hidden, narrowedAt }: Confinement,
  items: Autoscaler[],
  pools: Reading<Provisioning>,
  { now, isHourUp, memory, settings }: SearchCircumstances,
): boolean {
  if (now - (narrowedAt ?? now) >= NARROWED_MS) return true;
  const hidesKarpenter = hidden?.product === 'karpenter';
  if (pools.ok && lacksKarpenter(items, pools) !== hidesKarpenter) return true;
  // What was out of sight has come into it.
  if (hidden && !hidesKarpenter && items.length > 0) return true;

  const inUse = [SYSTEM_NAMESPACE, ...items.map(({ namespace }) => namespace)];
  const wanted = [...inUse, ...podNamespacesOf(settings), KARPENTER_NAMESPACE];
  const isVacated = memory.autoscalers?.namespaces.some((one) => !inUse.includes(one));
  return isHourUp && (isVacated || namespaces.some((one) => !wanted.includes(one)));
}

export async function findAutoscalers(
  kube: KubeReader,
  provisioning: Promise<Reading<Provisioning>>,
  around: SearchCircumstances,
): Promise<AutoscalerSearch> {
  const { now, isHourUp, isSearch, memory, settings } = around;
  const list = (namespace?: string) => listAutoscalers(kube, namespace);
  const watched = memory.autoscalers?.namespaces ?? [];
  if (!isSearch) {
    const { items, confinedTo } = await listInEach(list, watched);
    const { autoscalers: last, confinement } = memory;
    // After a new refusal, the manifest has changed.
    const holds =
      confinedTo.length === watched.length &&
      !(confinement && isOutdated(confinement, items, await provisioning, around));
    const autoscalers = last && isHourUp ? { ...last, searchedAt: now } : last;
    if (holds) return { autoscalers: items, toRemember: { autoscalers, confinement } };
  }

  const named = [...podNamespacesOf(settings), ...watched];
  const { items, confinedTo } = await listWhereAllowed(list, named);
  if (confinedTo && !named.includes(KARPENTER_NAMESPACE) && lacksKarpenter(items, await provisioning)) {
    const usual = await listInEach(list, [KARPENTER_NAMESPACE]);
    items.push(...usual.items);
    confinedTo.push(...usual.confinedTo);
  }
  // kube-system is always watched, so that a newly installed autoscaler that never starts is seen at once.
  const namespaces = [...new Set([SYSTEM_NAMESPACE, ...items.map(({ namespace }) => namespace)])];
  const confinement = confinedTo && (await confinementOf({ items, confinedTo }, await provisioning, kube, around));
  return { autoscalers: items, toRemember: { autoscalers: { namespaces, searchedAt: now }, confinement } };
}

async function confinementOf(
  { items, confinedTo: namespaces }: Required<AllowedList<Autoscaler>>,
  provisioning: Reading<Provisioning>,
  kube: KubeReader,
  { now, memory }: SearchCircumstances,
): Promise<Confinement> {
  const before = memory.confinement;
  const lacksAny = (wanted: readonly string[] = []) => wanted.some((one) => !namespaces.includes(one));
  const recent = now - (before?.narrowedAt ?? -Infinity) < NARROWED_MS ? before : undefined;
  const hasNarrowed = before ? lacksAny(before.namespaces) : memory.autoscalers !== undefined;
  const wasSeen = lacksAny(memory.autoscalers?.namespaces) || recent?.hidden?.wasSeen;
  const base = { namespaces, narrowedAt: hasNarrowed ? now : recent?.narrowedAt };

  if (lacksKarpenter(items, provisioning)) return { ...base, hidden: { product: 'karpenter', wasSeen } };
  if (items.length > 0) return base;
  if (wasSeen) return { ...base, hidden: { wasSeen } };
  return (await hearsClusterAutoscaler(kube)) ? { ...base, hidden: { product: 'cluster-autoscaler' } } : base;
}
