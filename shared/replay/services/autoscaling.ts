import type * as sdk from '@aws-sdk/client-auto-scaling';
import { atMost, dateOf, notImplemented, type Operations, operation } from '../operation.js';
import { pageOf } from '../paging.js';

const PAGED = ['MaxRecords', 'NextToken'] as const;

const pagingOf = (input: { MaxRecords?: number; NextToken?: string }, usual: number, max: number) => ({
  token: input.NextToken,
  asked: input.MaxRecords,
  usual,
  max,
});

/** Unlike EC2, Auto Scaling passes over names that it does not know. */
const isAsked = (asked: string[] | undefined, name = '') => !asked?.length || asked.includes(name);

/** Unlike EC2's, these filters take no wildcards. */
function tagTestOf({ Name = '', Values = [] }: sdk.Filter): (tag: { Key?: string; Value?: string }) => boolean {
  if (Name === 'tag-key') return ({ Key = '' }) => Values.includes(Key);
  if (Name === 'tag-value') return ({ Value = '' }) => Values.includes(Value);
  if (Name.startsWith('tag:')) return ({ Key, Value = '' }) => `tag:${Key}` === Name && Values.includes(Value);
  throw notImplemented(`the filter '${Name}'`);
}

export const autoScalingOperations: Operations = {
  DescribeAutoScalingGroups: operation<sdk.AutoScalingGroupNamesType>(
    [...PAGED, 'AutoScalingGroupNames', 'Filters', 'IncludeInstances'],
    (input, place) => {
      atMost(input.MaxRecords ?? 50, 'AutoScalingGroupNames', input.AutoScalingGroupNames);
      const tests = (input.Filters ?? []).map(tagTestOf);
      const { items, next } = pageOf(
        place.region.autoscaling?.AutoScalingGroups,
        pagingOf(input, 50, 100),
        place,
        (group) =>
          isAsked(input.AutoScalingGroupNames, group.AutoScalingGroupName) &&
          tests.every((test) => group.Tags?.some(test)),
      );
      const groups = input.IncludeInstances === false ? items.map((group) => ({ ...group, Instances: [] })) : items;
      return { AutoScalingGroups: groups, NextToken: next };
    },
  ),

  DescribeAutoScalingInstances: operation<sdk.DescribeAutoScalingInstancesType>(
    [...PAGED, 'InstanceIds'],
    (input, place) => {
      atMost(50, 'InstanceIds', input.InstanceIds);
      const { items, next } = pageOf(
        place.region.autoscaling?.AutoScalingInstances,
        pagingOf(input, 50, 50),
        place,
        (instance) => isAsked(input.InstanceIds, instance.InstanceId),
      );
      return { AutoScalingInstances: items, NextToken: next };
    },
  ),

  DescribeScalingActivities: operation<sdk.DescribeScalingActivitiesType>(
    [...PAGED, 'AutoScalingGroupName', 'IncludeDeletedGroups'],
    (input, place) => {
      const startOf = (activity: { StartTime?: string }) => dateOf(activity.StartTime ?? 0).getTime();
      const activities = (place.region.autoscaling?.Activities ?? [])
        .filter(({ AutoScalingGroupName: name }) => !input.AutoScalingGroupName || name === input.AutoScalingGroupName)
        .filter((activity) => startOf(activity) <= place.now)
        .sort((a, b) => startOf(b) - startOf(a));
      const { items, next } = pageOf(activities, pagingOf(input, 100, 100), place);
      return { Activities: items, NextToken: next };
    },
  ),
};
