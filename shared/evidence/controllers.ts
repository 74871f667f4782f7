import { listWhereAllowed } from '../kubernetes/confinement.js';
import { controllersAmong, listControllers } from '../kubernetes/controllers.js';
import { listPods } from '../kubernetes/pods.js';
import type { SelectorOf } from '../kubernetes/reads.js';
import { podsLackNetwork } from '../model/blocker.js';
import { CallError } from '../model/errors.js';
import { isReady } from '../model/nodes.js';
import {
  type Controller,
  isEventOf,
  isFromNode,
  isPodOf,
  type KubeEvent,
  type Pod,
  podNamespacesOf,
} from '../model/pods.js';
import { ifRead } from '../model/reading.js';
import type { Suspect, SuspectPart } from '../model/suspect.js';
import { type Workload, workloadOf } from '../model/workload-actions.js';
import type { WorkloadCalls } from '../model/workloads.js';
import type { Collectors, EvidenceSources } from './collector.js';
import { maskCalls, maskPods } from './machine-text.js';
import { maskWorkloadEvents } from './pods.js';
import { findRoleCalls } from './role-calls.js';
import { callsOf, RESERVED_LOOKUPS, warningsIn } from './workloads.js';

export interface ControllerState extends Controller {
  /** Both are empty unless it is down, and where they cannot be read. */
  pods: Pod[];
  events: KubeEvent[];
}

export interface ControllerEvidence {
  controllers: ControllerState[];
  /** By `namespace/name`, for those that call AWS and that this node may be waiting for. */
  controllerCalls: Record<string, WorkloadCalls>;
}

export const CONTROLLER_EVIDENCE_OF = {
  controllers: 'group',
  controllerCalls: 'instance',
} as const satisfies Record<keyof ControllerEvidence, SuspectPart>;

const orNone = async <T>(read: () => Promise<T[]>) => (await ifRead(read)) ?? [];

export const controllerCollectors: Collectors<ControllerEvidence> = {
  async controllers(suspect, sources) {
    const { items: deployed } = await sources.once(`controllers ${suspect.cluster.name}`, () =>
      listWhereAllowed((namespace) => listControllers(sources.kube, namespace), podNamespacesOf(sources.settings)),
    );
    const all = [...deployed, ...controllersAmong(await sources.evidence('daemonSets'))];
    return Promise.all(all.map(async (one) => ({ ...one, ...(await readState(one, suspect, sources)) })));
  },

  async controllerCalls(suspect, sources) {
    const { cluster, group, since, now } = suspect;
    const found: Record<string, WorkloadCalls> = {};
    for (const controller of await sources.evidence('controllers')) {
      const workload = workloadOf(controller);
      if (!workload || !mayWaitFor(workload, suspect)) continue;
      const key = `${controller.namespace}/${controller.name}`;
      const read = await sources.once(`controller-calls ${cluster.name} ${group.name} ${key}`, async () => {
        if (sources.trail.left() <= RESERVED_LOOKUPS)
          throw new CallError(
            'cloudtrail:LookupEvents',
            'skipped',
            "This sweep's CloudTrail look-ups are nearly spent.",
          );
        const instanceIds = hostsOf(controller, suspect);
        return callsOf(controller, suspect, sources, (identity) =>
          findRoleCalls(sources.trail, { workload, identity, instanceIds, mayFallBack: true, since, now }),
        );
      });
      const calls = read.calls.filter(({ fromScript }) => !fromScript);
      found[key] = { ...read, calls: await maskCalls(calls, suspect, sources) };
    }
    return found;
  },
};

function mayWaitFor(workload: Workload, suspect: Suspect): boolean {
  const { node } = suspect;
  if (!node) return false;
  const hasTaint = (part: string) => node.taints.some(({ key }) => key.includes(part));
  if (workload === 'cloud-controller') return hasTaint('cloudprovider');
  const cniFails = suspect.blockers?.some((one) => one.type === 'system-pod' && one.isCni) ?? false;
  return !isReady(node) || hasTaint('cilium') || cniFails || podsLackNetwork(suspect);
}

/** The pods of a controller that is up are not read. Every node describes itself, so a cloud controller is then taken to be on the control plane. */
function hostsOf({ pods, role }: ControllerState, { nodes = [] }: Suspect): string[] {
  return nodes
    .filter(({ name, labels }) =>
      pods.length > 0
        ? pods.some(({ nodeName }) => nodeName === name)
        : role !== 'cloud-controller' || 'node-role.kubernetes.io/control-plane' in labels,
    )
    .flatMap(({ instanceId }) => instanceId ?? []);
}

/** An agent serves only its own node, so it is read where the autoscaler runs. Any other serves from any one pod. */
async function selectionsOf(
  { role, desired, ready, serviceAccount }: Controller,
  sources: EvidenceSources,
): Promise<SelectorOf<'pods'>[]> {
  if (ready >= desired) return [];
  if (role !== 'pod-identity-agent') return ready === 0 ? [{ 'spec.serviceAccountName': serviceAccount }] : [];
  const served = await orNone(() => sources.evidence('autoscalerPods'));
  return [...new Set(served.flatMap(({ nodeName }) => nodeName ?? []))].map((name) => ({ 'spec.nodeName': name }));
}

async function readState(controller: Controller, suspect: Suspect, sources: EvidenceSources) {
  const { kind, namespace } = controller;
  const selections = await selectionsOf(controller, sources);
  if (selections.length === 0) return { pods: [], events: [] };
  const read = (where: SelectorOf<'pods'>) =>
    sources.once(`pods ${suspect.cluster.name} ${namespace} ${JSON.stringify(where)}`, () =>
      listPods(sources.kube, sources.settings, namespace, where),
    );
  const listed = await orNone(async () => (await Promise.all(selections.map(read))).flat());
  const pods = listed.filter((pod) => isPodOf(pod, kind, controller));
  const isSelected = (event: KubeEvent) =>
    selections.some(({ 'spec.nodeName': node }) => !node || isFromNode(event, node)) ||
    pods.some(({ name }) => name === event.name);
  const warnings = await orNone(() => warningsIn(namespace, suspect, sources));
  const events = warnings.filter((event) => isEventOf(event, kind, controller) && isSelected(event));
  return {
    pods: await maskPods(pods, suspect, sources),
    events: await maskWorkloadEvents(events, pods, suspect, sources),
  };
}
