import type { LaunchFault } from '../model/fleet.js';
import { type Reading, valueOr } from '../model/reading.js';
import type { SideFailure } from '../roll-call/coverage.js';
import {
  findLaunchFaults,
  type GroupFault,
  groupOfScaling,
  hasPassingIssue,
  type LaunchSources,
} from '../roll-call/launch-faults.js';
import { clusterNameOf, groupKey, SCALING_GROUP_TAG } from '../roll-call/membership.js';
import type { LaunchView } from '../roll-call/resolution.js';
import type { Roll } from '../roll-call/roll.js';
import type { SweepContext } from './context.js';
import { activitiesOf } from './inquire.js';
import type { ClusterView } from './read-cluster.js';

export interface Launches extends LaunchView {
  faults: GroupFault[];
  failures: SideFailure[];
}

/** Finds the groups that get no machines. A group at its desired size costs no call. */
export async function checkLaunches(roll: Roll, view: ClusterView, context: SweepContext): Promise<Launches> {
  const { scalingGroups, eksNames } = context.survey;
  const used = new Set(roll.members.map(({ tags }) => tags[SCALING_GROUP_TAG]));
  const scaling: LaunchSources['scaling'] = [];
  let activitiesRead: Reading<unknown> = scalingGroups;
  for (const scalingGroup of valueOr(scalingGroups) ?? []) {
    const { managed } = groupOfScaling(scalingGroup, roll);
    const ours =
      managed?.scalingGroupNames.includes(scalingGroup.name) ||
      used.has(scalingGroup.name) ||
      clusterNameOf(scalingGroup.tags, eksNames) === roll.cluster.name;
    if (!ours || !(scalingGroup.short || hasPassingIssue(managed?.issues ?? []))) continue;
    const activities = await activitiesOf(scalingGroup.name, context);
    if (activities.ok) scaling.push({ scalingGroup, activities: activities.value });
    else activitiesRead = activities;
  }

  const sources: [Reading<unknown> | undefined, LaunchFault['type'][], string][] = [
    [activitiesRead, ['scaling-activity'], 'Auto Scaling groups whose launches fail.'],
    [view.managedGroups, ['health-issue'], "Managed node groups' health issues."],
    [view.provisioning, ['node-class', 'node-claim'], 'Karpenter pools that launch nothing.'],
    [view.autoscalers, ['autoscaler-down'], 'An autoscaler that is down.'],
  ];
  const faults = findLaunchFaults(roll, {
    scaling,
    provisioning: valueOr(view.provisioning),
    autoscalers: valueOr(view.autoscalers),
  });
  const stillFailing = scaling
    .filter(({ scalingGroup }) => scalingGroup.short)
    .map(({ scalingGroup }) => groupOfScaling(scalingGroup, roll));
  return {
    faults,
    faulty: new Set([...faults.map(({ group }) => group), ...stillFailing].map(groupKey)),
    readable: new Set(['died-at-launch', ...sources.flatMap(([reading, types]) => (reading?.ok ? types : []))]),
    failures: sources.flatMap(([missing, , hides]) => (missing && !missing.ok ? { missing, hides } : [])),
  };
}
