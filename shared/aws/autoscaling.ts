import {
  AutoScalingClient,
  DescribeScalingActivitiesCommand,
  paginateDescribeAutoScalingGroups,
  paginateDescribeAutoScalingInstances,
} from '@aws-sdk/client-auto-scaling';
import type { ScalingActivity, ScalingGroup } from '../model/fleet.js';
import { excerpt } from '../text/redact.js';
import { chunks, collect } from './pages.js';
import type { AwsSession } from './session.js';

const MAX_IDS = 50;
const MAX_ACTIVITIES = 100;
const MAX_ACTIVITY_PAGES = 5;

const autoscaling = (aws: AwsSession) => aws.client('autoscaling', AutoScalingClient);

export const listScalingGroups = (aws: AwsSession): Promise<ScalingGroup[]> =>
  collect(paginateDescribeAutoScalingGroups({ client: autoscaling(aws), pageSize: 100 }, {}), (page) =>
    page.AutoScalingGroups?.map((group) => {
      const instances = group.Instances ?? [];
      const capacity = instances
        .filter((instance) => /^(InService|Pending)/.test(instance.LifecycleState ?? ''))
        .reduce((sum, instance) => sum + Number(instance.WeightedCapacity ?? 1), 0);
      return {
        name: group.AutoScalingGroupName ?? '',
        tags: Object.fromEntries((group.Tags ?? []).map(({ Key = '', Value = '' }) => [Key, Value])),
        // A status is set only while the group is being deleted.
        short: !group.Status && capacity < (group.DesiredCapacity ?? 0),
        hasWarmPool: group.WarmPoolConfiguration !== undefined,
        states: new Map(instances.map((instance) => [instance.InstanceId ?? '', instance.LifecycleState ?? ''])),
      };
    }),
  );

/** Lifecycle states by instance id, warm pools included. */
export async function readLifecycleStates(aws: AwsSession, ids: readonly string[]): Promise<Map<string, string>> {
  const states = new Map<string, string>();
  for (const InstanceIds of chunks(ids, MAX_IDS)) {
    const pages = paginateDescribeAutoScalingInstances({ client: autoscaling(aws) }, { InstanceIds });
    for (const { InstanceId = '', LifecycleState = '' } of await collect(pages, (page) => page.AutoScalingInstances)) {
      states.set(InstanceId, LifecycleState);
    }
  }
  return states;
}

/** The group's latest activities, newest first. */
export async function listActivities(aws: AwsSession, AutoScalingGroupName: string): Promise<ScalingActivity[]> {
  const activities: ScalingActivity[] = [];
  let NextToken: string | undefined;
  for (let pages = 0; pages < MAX_ACTIVITY_PAGES; pages++) {
    const page = await autoscaling(aws).send(
      new DescribeScalingActivitiesCommand({ AutoScalingGroupName, MaxRecords: MAX_ACTIVITIES, NextToken }),
    );
    for (const activity of page.Activities ?? []) {
      activities.push({
        startedAt: activity.StartTime?.getTime() ?? 0,
        endedAt: activity.EndTime?.getTime(),
        description: excerpt(activity.Description ?? ''),
        status: activity.StatusCode ?? '',
        message: excerpt(activity.StatusMessage ?? ''),
      });
    }
    NextToken = page.NextToken;
    if (!NextToken || activities.length >= MAX_ACTIVITIES) break;
  }
  return activities.sort((a, b) => b.startedAt - a.startedAt);
}
