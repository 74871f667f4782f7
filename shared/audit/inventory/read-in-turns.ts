// A sweep's second round of requests to a cluster: Events, further DaemonSets and spot checks, as far as its share goes.
import { autoscalerReads, readAutoscalerReports, STATUS_READ } from '../../kubernetes/autoscaler-reports.js';
import { poolingEvents } from '../../kubernetes/pooled-events.js';
import { type KubeReader, settingAside, type UnreadableObject } from '../../kubernetes/reader.js';
import type { Autoscaler } from '../../model/autoscaling.js';
import { traitsOf } from '../../model/kinds.js';
import type { KubeNode } from '../../model/nodes.js';
import type { Provisioning } from '../../model/provisioning.js';
import { failedTurnsOf } from './failed-turns.js';
import type { AutoscalerSearch, SearchCircumstances } from './find-autoscalers.js';
import { readDaemons } from './read-daemons.js';
import { spotChecksOf } from './spot-checks.js';
import { isFirstLook, looksHealthy, REQUESTS_A_SWEEP, takeTurns } from './take-turns.js';
import { type DaemonSetsRead, daemonWatchOf, readMoreDaemonSets } from './watch-daemon-sets.js';

interface FirstRound {
  nodes: readonly KubeNode[];
  provisioning?: Provisioning;
  autoscalers: readonly Autoscaler[];
  located: AutoscalerSearch['toRemember'];
  daemonSets: DaemonSetsRead;
  /** It had to ask whether Karpenter is installed. */
  askedDiscovery: boolean;
}

const SANDBOXES = 'sandboxes';
const daemonSetsIn = (namespace: string) => `daemonsets in ${namespace}`;

export async function readInTurns(
  kube: KubeReader,
  { nodes, provisioning, autoscalers, located, daemonSets: first, askedDiscovery }: FirstRound,
  around: SearchCircumstances,
  unreadable: UnreadableObject[],
) {
  const { now, memory, settings, isHourUp, isSearch } = around;
  const { postponed: waiting = [] } = memory;
  const pools = provisioning?.pools ?? [];
  const ofAutoscalers = autoscalerReads(pools, autoscalers);
  const checks = spotChecksOf(kube, isSearch ? {} : located, autoscalers, settings);
  const unasked = (first.watch && located.confinement?.namespaces.filter((one) => !first.asked?.includes(one))) ?? [];
  const isOften = (namespace: string) => first.watch?.often.includes(namespace);

  // A status that could not be read does not wait for its hour, so that a fix shows soon.
  const isDue = (read: string) =>
    isHourUp || waiting.includes(read) || (read === STATUS_READ && memory.failedTurns?.status !== undefined);
  const groupFails = Object.values(memory.open).some((open) => traitsOf(open).subject === 'group');
  const often = [...ofAutoscalers.often, SANDBOXES, ...unasked.filter(isOften).map(daemonSetsIn)];
  const hourly = [
    ...ofAutoscalers.hourly.filter((read) => groupFails || isDue(read)),
    ...[...checks.keys(), ...unasked.filter((one) => !isOften(one)).map(daemonSetsIn)].filter(isDue),
  ];
  // One turn is always left, so that no read waits for ever.
  const share = Math.max(1, REQUESTS_A_SWEEP - (first.asked?.length ?? 1) - Number(askedDiscovery));
  const { chosen, postponed } = looksHealthy(memory, provisioning)
    ? takeTurns({ often, hourly }, waiting, share)
    : { chosen: [...often, ...hourly], postponed: [] as string[] };

  const watched = isFirstLook(memory) && (chosen.length > share || located.confinement) ? poolingEvents(kube) : kube;
  const namespaces = unasked.filter((one) => chosen.includes(daemonSetsIn(one)));
  const { daemonSets, isNarrower } = await readMoreDaemonSets(settingAside(kube, unreadable), first, namespaces);
  const [reports, daemons, changes] = await Promise.all([
    readAutoscalerReports(kube, pools, autoscalers, { now, reads: chosen, watched }),
    readDaemons(kube, daemonSets, nodes, around, chosen.includes(SANDBOXES) ? watched : undefined),
    // The search that follows a failed check reports the failure, if it lasts.
    Promise.all(
      chosen.map((read) =>
        checks
          .get(read)?.()
          .catch(() => true),
      ),
    ),
  ]);
  const failedTurns = failedTurnsOf({ ...reports, ...daemons }, memory.failedTurns, {
    poolEvents: postponed.includes('karpenter') || postponed.includes('auto-mode'),
    groupEvents: postponed.includes('cluster-autoscaler'),
    status: postponed.includes(STATUS_READ),
    sandboxes: postponed.includes(SANDBOXES),
  });
  const { sandboxes = daemons.sandboxes, ...failedReports } = failedTurns ?? {};
  const toRemember = {
    failedTurns,
    daemonWatch: daemonWatchOf({ daemonSets, watch: first.watch }, nodes, memory),
    postponed: postponed.length > 0 ? postponed : undefined,
    needsSearch: isNarrower || changes.includes(true) || undefined,
  };
  return { reports: { ...reports, ...failedReports }, daemons: { ...daemons, sandboxes }, toRemember };
}
