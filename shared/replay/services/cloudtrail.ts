import type { LookupEventsRequest } from '@aws-sdk/client-cloudtrail';
import { DAY_MS } from '../../model/time.js';
import type { TrailRecord } from '../fleet-shape.js';
import { awsError, entryOf, notImplemented, type Operations, operation } from '../operation.js';
import { pageOf } from '../paging.js';

const KEPT_MS = 90 * DAY_MS;
const RESOURCE_ID = /^(i|sg|subnet|vpc|vpce|ami|rtb|acl|nat|igw|eni|dopt|lt)-[0-9a-f]{8,17}$/;
const RESOURCE_NAME_FIELD = /^(role|instanceProfile|autoScalingGroup|launchTemplate)Name$/i;

/** For a role it is the session's name. The role's own name finds nothing. */
function usernameOf({ userIdentity: identity = {} }: TrailRecord): string | undefined {
  if (identity.type === 'Root') return 'root';
  return /:assumed-role\/[^/]+\/(.+)$/.exec(identity.arn ?? '')?.[1] ?? identity.userName;
}

const isReadOnly = (record: TrailRecord) => record.readOnly ?? /^(Describe|Get|List|Lookup)/.test(record.eventName);

function namesIn(value: unknown, field = ''): string[] {
  if (typeof value === 'string') return RESOURCE_ID.test(value) || RESOURCE_NAME_FIELD.test(field) ? [value] : [];
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]) => namesIn(inner, key));
}

/** CloudTrail indexes what a write touched. A read, such as DescribeInstances by id, is not found by its resource. */
const resourcesOf = (record: TrailRecord): string[] => [
  ...new Set([
    ...(record.resources ?? []).flatMap((resource) => resource.ARN ?? []),
    ...(isReadOnly(record) ? [] : namesIn([record.requestParameters, record.responseElements])),
  ]),
];

const ATTRIBUTES: Record<string, (record: TrailRecord, value: string | undefined) => boolean> = {
  Username: (record, value) => usernameOf(record) === value,
  EventName: (record, value) => record.eventName === value,
  EventSource: (record, value) => record.eventSource === value,
  EventId: (record, value) => record.eventID === value,
  ReadOnly: (record, value) => String(isReadOnly(record)) === value,
  ResourceName: (record, value = '') => resourcesOf(record).includes(value),
};

export const cloudTrailOperations: Operations = {
  LookupEvents: operation<LookupEventsRequest>(
    ['LookupAttributes', 'StartTime', 'EndTime', 'MaxResults', 'NextToken'],
    ({ LookupAttributes = [], StartTime, EndTime, MaxResults, NextToken }, place) => {
      const [attribute, another] = LookupAttributes;
      if (another) throw awsError('InvalidLookupAttributesException', 'Only one lookup attribute is allowed.');
      if (StartTime && EndTime && StartTime > EndTime)
        throw awsError('InvalidTimeRangeException', 'The start time is after the end time.');
      const matches = attribute ? entryOf(ATTRIBUTES, attribute.AttributeKey) : () => true;
      if (!matches) throw notImplemented(`the lookup attribute '${attribute?.AttributeKey}'`);

      const from = Math.max(StartTime?.getTime() ?? 0, place.now - KEPT_MS);
      const to = Math.min(EndTime?.getTime() ?? Infinity, place.now);
      const newestFirst = (place.region.cloudtrail ?? [])
        .filter((record) => matches(record, attribute?.AttributeValue))
        .map((record) => ({ record, at: Date.parse(record.eventTime) }))
        .filter(({ at }) => at >= from && at <= to)
        .sort((a, b) => a.at - b.at)
        .reverse();
      const { items, next } = pageOf(newestFirst, { token: NextToken, asked: MaxResults, max: 50 }, place);
      return {
        Events: items.map(({ record }) => ({
          EventId: record.eventID,
          EventName: record.eventName,
          EventSource: record.eventSource,
          EventTime: record.eventTime,
          ReadOnly: String(isReadOnly(record)),
          Username: usernameOf(record),
          Resources: resourcesOf(record).map((ResourceName) => ({ ResourceName })),
          CloudTrailEvent: JSON.stringify(record),
        })),
        NextToken: next,
      };
    },
  ),
};
