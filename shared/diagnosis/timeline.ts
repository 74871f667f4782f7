import type { Readings } from '../evidence/evidence.js';
import { MAX_TIMELINE_ENTRIES, type TimelineEntry } from '../model/finding.js';
import { isGone } from '../model/fleet.js';
import type { LaunchFault } from '../model/launch-fault.js';
import type { TrailEvent } from '../model/machine.js';
import { readyCondition } from '../model/nodes.js';
import { valueOrUndefined } from '../model/reading.js';
import type { Suspect } from '../model/suspect.js';
import { iso } from '../model/time.js';
import { badConditions } from '../roll-call/node-health.js';

const MAX_LINES_PER_SOURCE = 6;

const BOOT_CALLS = /:(DescribeInstances|DescribeCluster|GetCallerIdentity)$/;
/** The SSM agent shares the node's session, and is often denied on healthy nodes. */
const AGENT_CALLS = /^(ssm|ssmmessages|ec2messages):/;

interface Line {
  at: number;
  source: TimelineEntry['source'];
  text: string;
}

/** What happened to one suspect, oldest first. */
export function timelineOf(suspect: Suspect, readings: Readings): TimelineEntry[] {
  const id = suspect.instance?.id;
  const own = (valueOrUndefined(readings.trail) ?? []).filter(
    ({ action, outcome }) => BOOT_CALLS.test(action) || (outcome !== 'ok' && !AGENT_CALLS.test(action)),
  );
  const lines = [
    ...lifeOf(suspect),
    ...(valueOrUndefined(readings.statusChecks)?.impaired ?? []).flatMap(({ check, since }): Line[] =>
      since ? [{ at: since, source: 'ec2', text: `${id} began to fail the ${check} status check` }] : [],
    ),
    ...collapse(own.map((event) => callLine(event, `by ${id}`))),
    ...collapse(
      (valueOrUndefined(readings.controlPlaneCalls) ?? []).map((event) =>
        callLine(event, `by the control plane, for ${id}`),
      ),
    ),
    ...collapse(valueOrUndefined(readings.controlPlaneLog) ?? []),
    ...collapse(suspect.faults.flatMap(faultLine)),
  ];
  return lines.sort((a, b) => a.at - b.at).map(({ at, source, text }) => ({ at: iso(at), source, text, instance: id }));
}

/** What a source said of an instance is replaced by what it says now, and kept once it says nothing. */
export function mergeTimelines(before: readonly TimelineEntry[], now: readonly TimelineEntry[]): TimelineEntry[] {
  const keyOf = ({ instance, source }: TimelineEntry) => `${instance} ${source}`;
  const replaced = new Set(now.map(keyOf));
  const all = [...before.filter((entry) => !replaced.has(keyOf(entry))), ...now].sort((a, b) =>
    a.at.localeCompare(b.at),
  );
  const over = all.length - MAX_TIMELINE_ENTRIES;
  if (over <= 0) return all;
  // How it began and where it stands now matter most.
  return all.toSpliced(MAX_TIMELINE_ENTRIES / 3, over);
}

function lifeOf({ instance, node }: Suspect): Line[] {
  if (!instance) return [];
  const lines: Line[] = [
    {
      at: instance.launchedAt,
      source: 'ec2',
      text: `${instance.id} launched: ${instance.type} from ${instance.imageId}`,
    },
  ];
  if (instance.endedAt !== undefined && isGone(instance)) {
    lines.push({
      at: instance.endedAt,
      source: 'ec2',
      text: `${instance.id} terminated${instance.stateReason ? ` (${instance.stateReason.code})` : ''}`,
    });
  }
  if (!node) return lines;
  lines.push({ at: node.createdAt, source: 'kubernetes', text: `Node ${node.name} registered` });
  const ready = readyCondition(node);
  for (const { since, type, status, reason, message } of [
    ...(ready && ready.status !== 'True' ? [ready] : []),
    ...badConditions(node),
  ]) {
    lines.push({
      at: since,
      source: 'kubernetes',
      text: [`${type}=${status}`, reason, message].filter(Boolean).join(': '),
    });
  }
  return lines;
}

const callLine = ({ at, action, outcome, errorCode }: TrailEvent, by: string): Line => ({
  at,
  source: 'cloudtrail',
  text: `${action.split(':')[1]} ${by}: ${outcome === 'ok' ? 'succeeded' : `${outcome} (${errorCode})`}`,
});

function faultLine(fault: LaunchFault): Line[] {
  switch (fault.type) {
    case 'died-at-launch':
      return [
        { at: fault.at, source: 'ec2', text: `An instance was terminated at launch: ${fault.message || fault.code}` },
      ];
    case 'scaling-activity':
      return [{ at: fault.at, source: 'autoscaling', text: `${fault.scalingGroup}: ${fault.message}` }];
    case 'scale-up':
      return [{ at: fault.at, source: 'kubernetes', text: `cluster-autoscaler: ${fault.message}` }];
    case 'node-pool':
      return [{ at: fault.at, source: 'kubernetes', text: 'A condition of the NodePool stopped being True' }];
    case 'pool-warning':
      return [{ at: fault.at, source: 'kubernetes', text: fault.event.message }];
    case 'pool-unserved':
      return [{ at: fault.at, source: 'kubernetes', text: 'Pods began to wait beside a NodePool with no status' }];
    case 'template-lacks':
    case 'pool-limit':
    case 'size-limit':
      return [{ at: fault.at, source: 'kubernetes', text: 'The autoscaler began to find no node for a pod' }];
    case 'deleted-claim':
    case 'node-claim':
      return [
        {
          at: fault.at,
          source: 'kubernetes',
          text: `A NodeClaim did not launch: ${fault.message || 'Karpenter has not looked at it'}`,
        },
      ];
    case 'node-class':
      return [{ at: fault.at, source: 'kubernetes', text: `${fault.kind} ${fault.nodeClass} stopped being ready` }];
    case 'autoscaler-down': {
      const { namespace, name, image } = fault.autoscaler;
      return [
        {
          at: fault.at,
          source: 'kubernetes',
          text: `Deployment ${namespace}/${name} (${image}) lost its last available replica`,
        },
      ];
    }
    case 'health-issue':
    case 'launch-suspended':
    case 'autoscaler-stalled':
      return [];
  }
}

/** Repeats become one line, at the first one's time. */
function collapse(lines: readonly Line[]): Line[] {
  const runs = new Map<string, { first: Line; lastAt: number; times: number }>();
  for (const line of lines.toSorted((a, b) => a.at - b.at)) {
    const run = runs.get(line.text);
    runs.set(line.text, { first: run?.first ?? line, lastAt: line.at, times: (run?.times ?? 0) + 1 });
  }
  return [...runs.values()].slice(0, MAX_LINES_PER_SOURCE).map(({ first, lastAt, times }) => ({
    ...first,
    text: times === 1 ? first.text : `${first.text} (${times} times, the last at ${iso(lastAt).slice(11)})`,
  }));
}
