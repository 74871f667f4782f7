import type { Changes, FindingInstance, LaunchSettings } from '../model/finding.js';
import type { Cluster, Group, Instance } from '../model/fleet.js';
import type { TrailEvent } from '../model/machine.js';
import { iso } from '../model/time.js';
import type { RollCallResult } from '../roll-call/failures.js';
import { describeInstance, launchSettingsOf } from '../roll-call/launch-settings.js';
import { groupKey } from '../roll-call/membership.js';
import { excerpt } from '../text/masking/redact.js';

const MAX_EVENTS = 10;
const MAX_BASELINES = 200;

const SETTING_NAMES: [keyof LaunchSettings, string][] = [
  ['ami', 'AMI'],
  ['launchTemplate', 'launch template'],
  ['profile', 'instance profile'],
  ['securityGroups', 'security groups'],
  ['subnet', 'subnet'],
  ['type', 'instance type'],
];

/** What autoscalers and the CNI do all day. These use a resource, and do not change it. */
const ROUTINE =
  /:(RunInstances|TerminateInstances|CreateFleet|(Create|Delete)Tags|\w+NetworkInterface\w*|\w+(PrivateIp|Ipv6)Addresses|SetDesiredCapacity|TerminateInstanceInAutoScalingGroup|CompleteLifecycleAction|(Tag|Untag)Resource|AssumeRole\w*)$|:(Describe|Get|List)|^(ssm|logs|kms):/;

/** Each group's last instance that joined, remembered once it is gone. */
export function baselinesOf({ roll, statuses }: RollCallResult): Record<string, FindingInstance> {
  const baselines = { ...roll.memory.baselines };
  for (const instance of roll.members) {
    const key = groupKey(roll.groupOf(instance));
    if (statuses.get(instance.id)?.is === 'present' && iso(instance.launchedAt) > (baselines[key]?.launchedAt ?? '')) {
      baselines[key] = describeInstance(instance);
    }
  }
  const newestFirst = Object.entries(baselines).sort(([, a], [, b]) =>
    (b.launchedAt ?? '').localeCompare(a.launchedAt ?? ''),
  );
  return Object.fromEntries(newestFirst.slice(0, MAX_BASELINES));
}

export function differencesOf(baseline: FindingInstance, failing: readonly Instance[]): Changes['differences'] {
  const text = (value: string | string[] | undefined) => [value ?? []].flat().join(', ');
  return SETTING_NAMES.flatMap(([key, setting]) => {
    const before = text(baseline[key]);
    const now = new Set(failing.map((instance) => text(launchSettingsOf(instance)[key])).filter(Boolean));
    // A value that a failing instance shares with the one that joined is not what sets them apart.
    return before && now.size > 0 && !now.has(before) ? { setting, before, after: [...now].join('; ') } : [];
  });
}

export function updatesOf({ name, version, eks }: Cluster, { managed }: Group): string[] {
  return [
    eks?.status === 'UPDATING' && `Cluster ${name} (${version}) is being updated.`,
    managed?.status === 'UPDATING' && `Node group ${managed.name} (${managed.version}) is being updated.`,
  ].filter((update) => update !== false);
}

/** An update that an earlier sweep saw may be the cause, so it is kept, as one that is over. */
export function withEarlierUpdates(current: readonly string[], earlier: readonly string[]): string[] {
  const over = (update: string) => update.replace(' is being ', ' was being ');
  const going = new Set(current.map(over));
  return [...new Set(earlier.map(over).filter((update) => !going.has(update))), ...current];
}

/** The writes that touched one of the resources, or the cluster's access and settings. Newest first. */
export function changeEvents(
  events: readonly TrailEvent[],
  resources: ReadonlySet<string>,
  cluster: Cluster,
  group: Group,
): Changes['events'] {
  const changes = events.flatMap((event) => {
    if (event.outcome !== 'ok' || ROUTINE.test(event.action)) return [];
    const names = event.resources.flatMap((resource) => [resource, resource.split('/').at(-1) ?? '']);
    let resource = names.find((name) => resources.has(name));
    if (event.action.startsWith('eks:')) {
      const aboutThis =
        names.includes(cluster.name) && (!event.action.includes('Nodegroup') || names.includes(group.name));
      resource = aboutThis ? (event.resources.find((name) => name.includes(':role/')) ?? cluster.name) : undefined;
    }
    return resource
      ? { at: iso(event.at), action: event.action, by: excerpt(event.caller), resource: excerpt(resource) }
      : [];
  });
  return mergeChangeEvents(changes);
}

export const mergeChangeEvents = (events: Changes['events']): Changes['events'] =>
  [...new Map(events.map((event) => [`${event.at} ${event.action} ${event.resource}`, event])).values()]
    .sort((a, b) => b.at.localeCompare(a.at))
    .slice(0, MAX_EVENTS);
