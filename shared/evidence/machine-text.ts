// Text that a machine wrote can repeat anything in its user data. Every collector of such text passes it through here.
import { MAX_CALL_ERROR_CHARS } from '../aws/trail-record.js';
import { MAX_EVENT_CHARS } from '../kubernetes/events.js';
import { isGone } from '../model/fleet.js';
import type { TrailEvent } from '../model/machine.js';
import type { KubeNode } from '../model/nodes.js';
import type { KubeEvent, Pod } from '../model/pods.js';
import { ifRead } from '../model/reading.js';
import type { Suspect } from '../model/suspect.js';
import type { Warning } from '../model/workloads.js';
import { excerptThrough } from '../text/masking/redact.js';
import { type Secrets, unknownSecrets } from '../text/masking/values.js';
import type { EvidenceSources } from './collector.js';
import { openUserDataOnce } from './user-data.js';

/** Never fails: without the user data, less is quoted. */
export async function secretsFor({ instance, cluster }: Suspect, sources: EvidenceSources): Promise<Secrets> {
  const opened = instance && (await ifRead(() => openUserDataOnce(instance.id, sources)));
  // EC2 forgets a terminated instance's user data before its console.
  if (!instance || !opened || (opened.facts.format === 'empty' && isGone(instance)))
    return unknownSecrets([cluster.name]);
  return sources.once(`secrets/${instance.id}`, async () => opened.secrets([cluster.name]));
}

/** The suspect's Node, with messages that are fit to quote. */
export async function maskNode(suspect: Suspect, sources: EvidenceSources): Promise<KubeNode | undefined> {
  const { node } = suspect;
  if (!node?.conditions.some(({ message }) => message)) return node;
  const { mask } = await secretsFor(suspect, sources);
  return {
    ...node,
    conditions: node.conditions.map((one) => ({ ...one, message: excerptThrough(mask, one.message) })),
  };
}

/** The Events of the suspect and of controllers. Another Node's are left out, since its user data is not known here. */
export async function maskWarnings(
  all: readonly Warning[],
  suspect: Suspect,
  sources: EvidenceSources,
): Promise<Warning[]> {
  const others = new Set(suspect.nodes?.map(({ name }) => name).filter((name) => name !== suspect.node?.name));
  const warnings = all.filter(({ host = '' }) => !others.has(host));
  if (warnings.length === 0) return [];
  const { mask, maskValues } = await secretsFor(suspect, sources);
  return warnings.map((one) => {
    const isOwn = one.host !== undefined && one.host === suspect.node?.name;
    return { ...one, message: excerptThrough(isOwn ? mask : maskValues, one.message, MAX_EVENT_CHARS) };
  });
}

/** Masks with the secrets of the node that wrote a text. Without a node, a controller wrote it. */
async function maskFor(nodeName: string | undefined, suspect: Suspect, sources: EvidenceSources) {
  const isOwn = nodeName === undefined || nodeName === suspect.node?.name;
  const id = suspect.nodes?.find(({ name }) => name === nodeName)?.instanceId;
  const instance = isOwn ? suspect.instance : suspect.members.find((member) => member.id === id);
  const { mask, maskValues } = await secretsFor({ ...suspect, instance }, sources);
  return (text: string) => text && excerptThrough(nodeName === undefined ? maskValues : mask, text, MAX_EVENT_CHARS);
}

export const maskPods = (pods: readonly Pod[], suspect: Suspect, sources: EvidenceSources): Promise<Pod[]> =>
  Promise.all(
    pods.map(async (pod) => {
      const mask = await maskFor(pod.nodeName, suspect, sources);
      const masked = <T extends { message: string } | undefined>(said: T): T =>
        said && { ...said, message: mask(said.message) };
      const containers = pod.containers.map((one) => ({
        ...one,
        waiting: masked(one.waiting),
        terminated: masked(one.terminated),
        lastTermination: masked(one.lastTermination),
      }));
      return { ...masked(pod), unscheduled: masked(pod.unscheduled), containers };
    }),
  );

export const maskPodEvents = (
  events: readonly KubeEvent[],
  nodeOf: (event: KubeEvent) => string | undefined,
  suspect: Suspect,
  sources: EvidenceSources,
): Promise<KubeEvent[]> =>
  Promise.all(
    events.map(async (event) => ({
      ...event,
      message: (await maskFor(nodeOf(event), suspect, sources))(event.message),
    })),
  );

/** AWS's error for a machine's call can repeat the call's parameters. A denial is in AWS's own words, which rules read. */
export async function maskCalls(
  calls: TrailEvent[],
  suspect: Suspect,
  sources: EvidenceSources,
): Promise<TrailEvent[]> {
  if (!calls.some(({ errorMessage }) => errorMessage)) return calls;
  const { mask, maskValues } = await secretsFor(suspect, sources);
  return calls.map((call) => {
    if (!call.errorMessage) return call;
    const chosen = call.outcome === 'denied' ? maskValues : mask;
    return { ...call, errorMessage: excerptThrough(chosen, call.errorMessage, MAX_CALL_ERROR_CHARS) };
  });
}
