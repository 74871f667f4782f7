import { readPodIdentityRole } from '../aws/access-entries.js';
import { listWhereAllowed } from '../kubernetes/confinement.js';
import { listDaemonSets } from '../kubernetes/daemon-sets.js';
import { listWarnings } from '../kubernetes/events.js';
import { cnisAmong, readAnnotatedRole } from '../kubernetes/system-workloads.js';
import { CallError } from '../model/errors.js';
import type { TrailEvent } from '../model/machine.js';
import { isTokenCheck } from '../model/machine.js';
import { type DaemonSet, podNamespacesOf } from '../model/pods.js';
import { attempt, ifRead, valueOrUndefined } from '../model/reading.js';
import { sameRole } from '../model/role-arn.js';
import type { Suspect, SuspectPart } from '../model/suspect.js';
import { DAY_MS, MINUTE_MS, SECOND_MS } from '../model/time.js';
import { needsAction, standingDenials } from '../model/workload-actions.js';
import type { Cni, Warning, WorkloadCalls, WorkloadIdentity } from '../model/workloads.js';
import type { Collectors, EvidenceSources } from './collector.js';
import { maskCalls, maskWarnings } from './machine-text.js';
import { findRoleCalls, type RoleCalls } from './role-calls.js';

/** The authenticator asks EC2 for a node's name as soon as STS has verified its token. */
const NAME_LOOKUP_MS = 10 * SECOND_MS;
/** Left for other instances' own calls, which explain more. */
export const RESERVED_LOOKUPS = 12;
const MAX_CONTROL_PLANE_CALLS = 3;

export interface WorkloadEvidence {
  /** The cluster role's DescribeInstances calls for this instance, oldest first. */
  controlPlaneCalls: TrailEvent[];
  /** Of every namespace, or of those in `confinedTo`. */
  daemonSets: DaemonSet[];
  /** The namespaces of a confined RBAC manifest. A workload that is in none of them may still exist. */
  confinedTo: string[] | null;
  cnis: Cni[];
  /** Of `podNamespaces`, and those of the CNIs and of system DaemonSets with pods unavailable, oldest first. */
  systemWarnings: Warning[];
  /** Both of those, for a rule that judges instances without a Node too. `null` for them: they run no pods. */
  systemPods: { cnis: Cni[]; warnings: Warning[] } | null;
  /** `null` when the cluster does not run the VPC CNI. */
  cniCalls: WorkloadCalls | null;
  /** Anyone's calls that give this instance an interface, oldest first. Empty beside the VPC CNI: see `cniCalls`. */
  interfaceCalls: TrailEvent[];
  /** For each autoscaler that is down, by `namespace/name`. */
  autoscalerCalls: Record<string, WorkloadCalls>;
}

export const WORKLOAD_EVIDENCE_OF = {
  controlPlaneCalls: 'instance',
  daemonSets: 'group',
  confinedTo: 'group',
  cnis: 'group',
  systemWarnings: 'group',
  systemPods: 'instance',
  cniCalls: 'instance',
  interfaceCalls: 'instance',
  autoscalerCalls: 'group',
} as const satisfies Record<keyof WorkloadEvidence, SuspectPart>;

export const workloadsCollectors: Collectors<WorkloadEvidence> = {
  async controlPlaneCalls(suspect, sources) {
    const { cluster, now, since } = suspect;
    const { id } = suspect.instance;
    if (!cluster.eks?.roleArn) return [];
    const isOurs = (call: TrailEvent) =>
      call.action === 'ec2:DescribeInstances' &&
      call.at >= since - MINUTE_MS &&
      sameRole(call.roleArn ?? call.caller, cluster.eks?.roleArn) &&
      // A denied call may be recorded without its parameters.
      (call.resources.includes(id) || (call.outcome === 'denied' && call.resources.length === 0));
    const byName = { by: 'EventName', value: 'DescribeInstances' } as const;

    // Before the shared look-up, so that the instance's own calls have first claim on the budget.
    const own = await ifRead(() => sources.evidence('trail'));
    const latest = await sources.once('latest DescribeInstances', () =>
      sources.trail.lookup({ ...byName, from: now - DAY_MS }),
    );
    let calls = latest.events.filter(isOurs);
    let sawAll = latest.complete || latest.events.some(({ at }) => at < since - MINUTE_MS);
    const verifiedAt = own?.findLast(isTokenCheck)?.at;
    if (calls.length === 0 && !sawAll && verifiedAt && sources.trail.left() > RESERVED_LOOKUPS) {
      const around = await sources.trail.lookup({ ...byName, from: verifiedAt, to: verifiedAt + NAME_LOOKUP_MS });
      calls = around.events.filter(isOurs);
      sawAll = around.complete;
    }
    if (calls.length === 0 && !sawAll)
      throw new CallError(
        'cloudtrail:LookupEvents',
        'skipped',
        "The control plane's DescribeInstances calls could not be found, because the account makes too many such calls.",
      );
    return calls.slice(-MAX_CONTROL_PLANE_CALLS);
  },

  daemonSets: async (suspect, sources) => (await allowedDaemonSets(suspect, sources)).items,

  confinedTo: async (suspect, sources) => (await allowedDaemonSets(suspect, sources)).confinedTo ?? null,

  cnis: async (_, { evidence }) => cnisAmong(await evidence('daemonSets')),

  async systemWarnings(suspect, sources) {
    const daemonSets = await ifRead(() => sources.evidence('daemonSets'));
    const ailing = daemonSets?.filter(({ role, unavailable }) => role === 'cni' || (role && unavailable > 0)) ?? [];
    const namespaces = new Set([...podNamespacesOf(sources.settings), ...ailing.map(({ namespace }) => namespace)]);
    const lists = await Promise.all([...namespaces].map((namespace) => warningsIn(namespace, suspect, sources)));
    const warnings = lists.flat().sort((a, b) => a.at - b.at);
    return maskWarnings(warnings, suspect, sources);
  },

  systemPods: async ({ node }, { evidence }) =>
    node ? { cnis: await evidence('cnis'), warnings: await evidence('systemWarnings') } : null,

  async cniCalls(suspect, sources) {
    const cni = (await sources.evidence('cnis')).find(({ vpc, desired }) => vpc && desired !== 0);
    if (!cni) return null;
    const { cluster, group, since, now } = suspect;
    return callsOf(cni, suspect, sources, async (identity) => {
      if (identity.via === 'node-role')
        return { calls: (await sources.evidence('trail')).filter((call) => needsAction('vpc-cni', call.action)) };
      return sources.once(`cni-calls ${cluster.name} ${group.name}`, () =>
        findRoleCalls(sources.trail, { workload: 'vpc-cni', identity, instanceIds: [], since, now }),
      );
    });
  },

  async interfaceCalls(suspect, sources) {
    const cnis = (await sources.evidence('cnis')).filter(({ desired }) => desired !== 0);
    if (cnis.length === 0 || cnis.some(({ vpc }) => vpc)) return [];
    if (sources.trail.left() <= RESERVED_LOOKUPS)
      throw new CallError('cloudtrail:LookupEvents', 'skipped', "This sweep's CloudTrail look-ups are nearly spent.");
    // An operator's role is not known, but its calls are filed under the instance.
    const { id, launchedAt } = suspect.instance;
    const { events } = await sources.trail.lookup({ by: 'ResourceName', value: id, from: launchedAt });
    return maskCalls(
      events.filter(({ action }) => action === 'ec2:AttachNetworkInterface'),
      suspect,
      sources,
    );
  },

  async autoscalerCalls(suspect, sources) {
    const instanceIds = suspect.members.map((member) => member.id);
    const calls: Record<string, WorkloadCalls> = {};
    for (const fault of suspect.faults) {
      if (fault.type !== 'autoscaler-down') continue;
      const { product: workload, namespace, name } = fault.autoscaler;
      calls[`${namespace}/${name}`] = await callsOf(fault.autoscaler, suspect, sources, (identity) =>
        findRoleCalls(sources.trail, { workload, identity, instanceIds, since: fault.at, now: suspect.now }),
      );
    }
    return calls;
  },
};

const allowedDaemonSets = ({ cluster }: Suspect, { once, kube, settings }: EvidenceSources) =>
  once(`daemon-sets ${cluster.name}`, () =>
    listWhereAllowed((namespace) => listDaemonSets(kube, namespace), podNamespacesOf(settings)),
  );

/** Unmasked: see machine-text.ts. */
export const warningsIn = (namespace: string, { cluster }: Suspect, { once, kube }: EvidenceSources) =>
  once(`warnings ${cluster.name} ${namespace}`, () => listWarnings(kube, namespace));

type ServiceAccountUser = { namespace: string; serviceAccount: string };

/** The SDKs take IRSA's token before Pod Identity's, and the node's role last. */
export function readIdentity(
  { namespace, serviceAccount: name }: ServiceAccountUser,
  { cluster }: Suspect,
  sources: EvidenceSources,
): Promise<WorkloadIdentity> {
  const serviceAccount = `${namespace}/${name}`;
  return sources.once(`identity ${cluster.name} ${serviceAccount}`, async (): Promise<WorkloadIdentity> => {
    const annotated = await readAnnotatedRole(sources.kube, namespace, name);
    if (annotated) return { via: 'irsa', roleArn: annotated, serviceAccount };
    const address = { clusterName: cluster.name, namespace, serviceAccount: name };
    const associated = cluster.eks && (await readPodIdentityRole(sources.aws, address));
    return associated ? { via: 'pod-identity', ...associated, serviceAccount } : { via: 'node-role', serviceAccount };
  });
}

export async function callsOf(
  workload: ServiceAccountUser,
  suspect: Suspect,
  sources: EvidenceSources,
  read: (identity: WorkloadIdentity) => Promise<RoleCalls>,
): Promise<WorkloadCalls> {
  const serviceAccount = `${workload.namespace}/${workload.serviceAccount}`;
  const known = await attempt('kubernetes:serviceaccounts', () => readIdentity(workload, suspect, sources));
  const identity = valueOrUndefined(known) ?? { via: 'node-role', serviceAccount };
  const found = await read(identity);
  const { calls } = found;
  // With its role unknown, the node's calls can show a fault, but cannot show that there is none.
  if (!known.ok && standingDenials(calls).length === 0 && !calls.some((call) => call.outcome === 'failed'))
    throw new CallError(known.call, known.kind, known.reason);
  return { identity, ...found };
}
