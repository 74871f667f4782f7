// Which namespaces a sweep asks for their DaemonSets. Most clusters keep all that matters in kube-system.
import { listInEach, listWhereAllowed } from '../../kubernetes/confinement.js';
import { listDaemonSets } from '../../kubernetes/daemon-sets.js';
import type { KubeReader } from '../../kubernetes/reader.js';
import { deviceKindOf, isDraDriver, offers } from '../../model/devices.js';
import type { ClusterMemory, DaemonWatch } from '../../model/memory.js';
import { instanceTypeOf, type KubeNode } from '../../model/nodes.js';
import { type DaemonSet, isRunningCni, podNamespacesOf, SYSTEM_NAMESPACE } from '../../model/pods.js';
import { attempt, type Reading } from '../../model/reading.js';
import type { SearchCircumstances } from './find-autoscalers.js';

export interface DaemonSetsRead {
  daemonSets: Reading<DaemonSet[]>;
  /** The namespaces that were asked, one by one. Absent when the whole cluster was. */
  asked?: string[];
  /** Absent when no namespace that may be read was left out. */
  watch?: DaemonWatch;
  /** A namespace was refused that the last search could read. */
  isNarrower: boolean;
}

function placesOf({ isSearch, memory }: SearchCircumstances): Pick<DaemonSetsRead, 'asked' | 'watch'> {
  if (isSearch) return {};
  const allowed = memory.confinement?.namespaces;
  const watch = Object.keys(memory.unusable ?? {}).length === 0 ? memory.daemonWatch : undefined;
  if (!watch) return { asked: allowed };
  if (allowed) return { asked: watch.always.filter((namespace) => allowed.includes(namespace)), watch };
  return watch.always.length + watch.often.length === 1 ? { asked: watch.always, watch } : {};
}

export async function readDaemonSets(kube: KubeReader, around: SearchCircumstances): Promise<DaemonSetsRead> {
  const list = (namespace?: string) => listDaemonSets(kube, namespace);
  const { asked, watch } = placesOf(around);
  let isNarrower = false;
  const daemonSets = await attempt('kubernetes:daemonsets', async () => {
    const read = await (asked ? listInEach(list, asked) : listWhereAllowed(list, podNamespacesOf(around.settings)));
    isNarrower = !around.isSearch && read.confinedTo?.length !== asked?.length;
    return read.items;
  });
  // A CNI that is gone from its place has been replaced by one elsewhere, more likely than not.
  if (watch?.hasCni && daemonSets.ok && !isNarrower && !daemonSets.value.some(isRunningCni))
    return readDaemonSets(kube, { ...around, memory: { ...around.memory, daemonWatch: undefined } });
  return { daemonSets, asked, watch, isNarrower };
}

/** Adds the DaemonSets of namespaces whose turn has come. */
export async function readMoreDaemonSets(kube: KubeReader, first: DaemonSetsRead, namespaces: readonly string[]) {
  const known = first.daemonSets;
  let isNarrower = false;
  if (!known.ok) return { daemonSets: known, isNarrower };
  const daemonSets = await attempt('kubernetes:daemonsets', async () => {
    const { items, confinedTo } = await listInEach((one) => listDaemonSets(kube, one), namespaces);
    isNarrower = confinedTo.length < namespaces.length;
    return [...known.value, ...items];
  });
  return { daemonSets, isNarrower };
}

/** Without these in sight, a node would seem to lack its network or its devices. */
const isEssential = (one: DaemonSet) => one.role === 'cni' || one.role === 'kube-proxy' || isDraDriver(one);

function lacksAccelerator(node: KubeNode): boolean {
  const resource = deviceKindOf(instanceTypeOf(node))?.resource;
  return Boolean(resource && node.resources && !offers(node, resource));
}

/** Only a read of every namespace ends the watch on one. While a node lacks its accelerator, all are read. */
export function daemonWatchOf(
  { daemonSets, watch }: Pick<DaemonSetsRead, 'daemonSets' | 'watch'>,
  nodes: readonly KubeNode[],
  memory: ClusterMemory,
): DaemonWatch | undefined {
  if (nodes.some(lacksAccelerator)) return undefined;
  if (!daemonSets.ok) return memory.daemonWatch;
  const namespacesOf = (matters: (one: DaemonSet) => unknown, before: readonly string[]) => [
    ...new Set([...before, ...daemonSets.value.filter(matters).map(({ namespace }) => namespace)]),
  ];
  const always = namespacesOf(isEssential, watch?.always ?? [SYSTEM_NAMESPACE]);
  const often = namespacesOf(({ role }) => role, watch?.often ?? []).filter((one) => !always.includes(one));
  return { always, often, ...(daemonSets.value.some(isRunningCni) && { hasCni: true }) };
}
