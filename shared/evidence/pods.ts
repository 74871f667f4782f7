import { readTrustPolicy } from '../aws/iam.js';
import { listEniConfigs } from '../kubernetes/eni-configs.js';
import { listPods } from '../kubernetes/pods.js';
import { arnParts } from '../model/arn.js';
import type { Autoscaler } from '../model/autoscaling.js';
import { isReady } from '../model/nodes.js';
import {
  type EniConfig,
  isEventOf,
  isFromNode,
  isPodOf,
  type KubeEvent,
  type Pod,
  podNamespacesOf,
} from '../model/pods.js';
import { attempt, ifRead, type Missing } from '../model/reading.js';
import { iamNameOf } from '../model/role-arn.js';
import type { Suspect, SuspectPart } from '../model/suspect.js';
import type { WorkloadIdentity } from '../model/workloads.js';
import type { Collectors, EvidenceSources } from './collector.js';
import { maskPodEvents, maskPods } from './machine-text.js';
import { readIdentity, warningsIn } from './workloads.js';

export interface NodePods {
  /** Those on the node, and those that a DaemonSet made for it and that are not scheduled. */
  pods: Pod[];
  /** Why not, for each namespace that has a CNI or the like and whose pods could not be read. */
  unread: Record<string, Missing>;
}

export interface WorkloadRole {
  identity: WorkloadIdentity;
  /** Of the role that its pods assume first. `null`: there is no such role. Absent: not read. */
  trustPolicy?: string | null;
}

export interface PodEvidence {
  nodePods: NodePods;
  /** The Warnings about the node's system pods, oldest first. */
  nodeEvents: KubeEvent[];
  /** These two are of the autoscalers that are down. */
  autoscalerPods: Pod[];
  autoscalerEvents: KubeEvent[];
  /** Those autoscalers' by `namespace/name`, or the VPC CNI's for a suspect with a Node. */
  workloadRoles: Record<string, WorkloadRole>;
  /** `null` without custom networking. */
  eniConfigs: EniConfig[] | null;
}

export const POD_EVIDENCE_OF = {
  nodePods: 'instance',
  nodeEvents: 'instance',
  autoscalerPods: 'group',
  autoscalerEvents: 'group',
  workloadRoles: 'group',
  eniConfigs: 'group',
} as const satisfies Record<keyof PodEvidence, SuspectPart>;

const downAutoscalers = ({ faults }: Suspect): Autoscaler[] =>
  faults.flatMap((fault) => (fault.type === 'autoscaler-down' ? fault.autoscaler : []));

export const podCollectors: Collectors<PodEvidence> = {
  async nodePods(suspect, sources) {
    const { node, cluster } = suspect;
    if (!node) return { pods: [], unread: {} };
    const { kube, settings, once } = sources;
    const on = (namespace: string, nodeName: string) =>
      once(`pods ${cluster.name} ${namespace} ${nodeName}`, () =>
        listPods(kube, settings, namespace, { 'spec.nodeName': nodeName }),
      );
    const podsIn = async (namespace: string) => [
      ...(await on(namespace, node.name)),
      ...(await on(namespace, '')).filter(({ meantFor }) => meantFor === node.name),
    ];

    const [system = '', ...named] = podNamespacesOf(settings);
    const pods = await podsIn(system);
    const withRole = (await ifRead(() => sources.evidence('daemonSets')))?.filter(({ role }) => role) ?? [];
    const others = new Set([...named, ...withRole.map(({ namespace }) => namespace).filter((one) => one !== system)]);
    const unread: NodePods['unread'] = {};
    for (const namespace of others) {
      const read = await attempt('kubernetes:pods', () => podsIn(namespace));
      if (read.ok) pods.push(...read.value);
      else unread[namespace] = read;
    }
    return { pods: await maskPods(pods, suspect, sources), unread };
  },

  async nodeEvents(suspect, sources) {
    const { node } = suspect;
    if (!node) return [];
    const { pods = [], unread } = (await ifRead(() => sources.evidence('nodePods'))) ?? {};
    // The scheduler's Events name no node. A CNI that is unavailable on all nodes that are not Ready has no other to mean.
    const notReady = isReady(node) ? undefined : suspect.nodes?.filter((other) => !isReady(other)).length;
    const unseenCnis = ((await ifRead(() => sources.evidence('daemonSets'))) ?? []).filter(
      ({ role, namespace, unavailable }) =>
        role === 'cni' && unavailable === notReady && (!unread || unread[namespace]),
    );
    const isOwn = (event: KubeEvent) =>
      isFromNode(event, node.name) ||
      pods.some((pod) => pod.name === event.name && pod.namespace === event.namespace) ||
      ((!event.host || /scheduler/.test(event.source)) && unseenCnis.some((cni) => isEventOf(event, 'DaemonSet', cni)));
    const events = (await sources.evidence('systemWarnings')).filter(
      (event) => event.kind === 'Pod' && event.at >= node.createdAt && isOwn(event),
    );
    return maskPodEvents(events, ({ source }) => (/scheduler/.test(source) ? undefined : node.name), suspect, sources);
  },

  async autoscalerPods(suspect, sources) {
    const lists = await Promise.all(
      downAutoscalers(suspect).map(async (autoscaler) => {
        const where = { 'spec.serviceAccountName': autoscaler.serviceAccount };
        const pods = await listPods(sources.kube, sources.settings, autoscaler.namespace, where);
        return pods.filter((pod) => isPodOf(pod, 'Deployment', autoscaler));
      }),
    );
    return maskPods(lists.flat(), suspect, sources);
  },

  async autoscalerEvents(suspect, sources) {
    const lists = await Promise.all(
      downAutoscalers(suspect).map(async (autoscaler) =>
        (await warningsIn(autoscaler.namespace, suspect, sources)).filter((event) =>
          isEventOf(event, 'Deployment', autoscaler),
        ),
      ),
    );
    const pods = (await ifRead(() => sources.evidence('autoscalerPods'))) ?? [];
    return maskWorkloadEvents(lists.flat(), pods, suspect, sources);
  },

  async workloadRoles(suspect, sources) {
    const workloads = suspect.node
      ? (await sources.evidence('cnis')).filter(({ vpc, desired }) => vpc && desired !== 0)
      : downAutoscalers(suspect);
    const roles = workloads.map(async (workload) => {
      const identity = await readIdentity(workload, suspect, sources);
      const trustPolicy = await trustPolicyOf(identity, suspect, sources);
      return [`${workload.namespace}/${workload.name}`, { identity, trustPolicy }] as const;
    });
    return Object.fromEntries(await Promise.all(roles));
  },

  async eniConfigs({ cluster }, { evidence, once, kube }) {
    const isCustom = (await evidence('cnis')).some(({ vpc }) => vpc?.customNetworking);
    return isCustom ? once(`eni-configs ${cluster.name}`, () => listEniConfigs(kube)) : null;
  },
};

/** Each with the secrets of the node that its pod runs on. */
export function maskWorkloadEvents(events: KubeEvent[], pods: Pod[], suspect: Suspect, sources: EvidenceSources) {
  const nodeOf = (event: KubeEvent) =>
    pods.find(({ name }) => name === event.name)?.nodeName ??
    (event.kind === 'Pod' && !/scheduler/.test(event.source) ? (event.host ?? '') : undefined);
  return maskPodEvents(events, nodeOf, suspect, sources);
}

async function trustPolicyOf(identity: WorkloadIdentity, { cluster }: Suspect, sources: EvidenceSources) {
  if (identity.via === 'node-role') return undefined;
  const arn = identity.throughRoleArn ?? identity.roleArn;
  const account = arnParts(arn)?.account ?? '';
  return ifRead(() =>
    sources.once(`trust-policy ${arn}`, async () =>
      readTrustPolicy(
        account === cluster.scope.account ? sources.aws : await sources.inAccount(account),
        iamNameOf(arn),
      ),
    ),
  );
}
