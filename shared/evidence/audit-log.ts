import { type AuditQuery, readNodeDeletions, readRefusedRequests } from '../aws/audit-requests.js';
import { LOG_CALL } from '../aws/control-plane-log.js';
import { type AuditedRequest, serviceAccountUser } from '../model/audited-request.js';
import { CallError } from '../model/errors.js';
import { autoscalersIn } from '../model/launch-fault.js';
import { failureOf, hasRun } from '../model/pod-failure.js';
import { ifRead } from '../model/reading.js';
import type { Suspect, SuspectPart } from '../model/suspect.js';
import { DAY_MS, MINUTE_MS } from '../model/time.js';
import type { Collectors, EvidenceSources } from './collector.js';

/** A controller that is refused tries again within some 17 minutes, and a pod that crashes within five. */
const LATELY_MS = 20 * MINUTE_MS;
const MAX_WORKLOADS = 3;

/** Each is oldest first. */
export interface AuditLogEvidence {
  /** What the API server has lately refused the autoscaler in trouble, or the node's failing system pods. */
  workloadRefusals: AuditedRequest[];
  /** The changes to the Node that it has lately refused, whoever asked. */
  nodeRefusals: AuditedRequest[];
  /** Of the Node that the instance had. */
  nodeDeletions: AuditedRequest[];
}

export const AUDIT_LOG_EVIDENCE_OF = {
  workloadRefusals: 'group',
  nodeRefusals: 'instance',
  nodeDeletions: 'instance',
} as const satisfies Record<keyof AuditLogEvidence, SuspectPart>;

function queryOf({ cluster, now }: Suspect, from = now - LATELY_MS): AuditQuery {
  if (!cluster.eks) throw new CallError(LOG_CALL, 'skipped', 'Only EKS sends control-plane logs to CloudWatch.');
  if (!cluster.eks.logTypes.includes('audit'))
    throw new CallError(LOG_CALL, 'skipped', 'Switched off for this cluster. Rollcall needs the audit log.');
  return { cluster: cluster.name, from, to: now };
}

/** A search that was cut short and found nothing does not show that there is nothing. */
function foundBy({ requests, complete }: { requests: AuditedRequest[]; complete: boolean }): AuditedRequest[] {
  if (complete || requests.length > 0) return requests;
  throw new CallError(LOG_CALL, 'skipped', 'The log is too large to search within the limit on requests.');
}

/** Those whose programs run, and so can be refused something. */
async function workloadsOf(suspect: Suspect, sources: EvidenceSources) {
  const { node, faults, now } = suspect;
  if (!node) return autoscalersIn(faults);
  const { pods = [] } = (await ifRead(() => sources.evidence('nodePods'))) ?? {};
  return pods.filter((pod) => {
    const failure = pod.owner?.kind === 'DaemonSet' && failureOf(pod, now);
    return failure && hasRun(failure);
  });
}

export const auditLogCollectors: Collectors<AuditLogEvidence> = {
  async workloadRefusals(suspect, sources) {
    const users = [...new Set((await workloadsOf(suspect, sources)).map(serviceAccountUser))].slice(0, MAX_WORKLOADS);
    const lists = users.map((user) =>
      sources.once(`refusals ${suspect.cluster.name} ${user}`, async () =>
        foundBy(await readRefusedRequests(sources.aws, queryOf(suspect), user)).filter((one) => one.user === user),
      ),
    );
    return (await Promise.all(lists)).flat().sort((a, b) => a.at - b.at);
  },

  async nodeRefusals(suspect, { aws }) {
    const { node } = suspect;
    if (!node) return [];
    return foundBy(await readRefusedRequests(aws, queryOf(suspect), node.name)).filter(
      ({ verb, resource, name }) => /^(patch|update)$/.test(verb) && /^nodes\b/.test(resource) && name === node.name,
    );
  },

  async nodeDeletions(suspect, sources) {
    const { instance, now } = suspect;
    const query = queryOf(suspect, Math.max(instance.launchedAt, now - DAY_MS));
    const boot = await ifRead(() => sources.evidence('boot'));
    const name = boot?.customNodeName ?? (boot?.nodeName === 'instance-id' ? instance.id : instance.privateDnsName);
    return name ? foundBy(await readNodeDeletions(sources.aws, query, name)) : [];
  },
};
