import type { Lookup, TrailReader } from '../aws/cloudtrail.js';
import type { EvidenceCache } from '../evidence/gather.js';
import type { Cause, Changes, Finding, Unchecked } from '../model/finding.js';
import { traitsOf } from '../model/kinds.js';
import type { TrailEvent } from '../model/machine.js';
import { attempt, valueOrUndefined } from '../model/reading.js';
import { SCALING_GROUP_TAG } from '../model/tags.js';
import { DAY_MS } from '../model/time.js';
import { AFTERMATH_MS, isDiagnosed, UNREAD } from '../model/unknowns.js';
import type { DetectedFailure } from '../roll-call/failures.js';
import { groupKey } from '../roll-call/membership.js';
import { failingSince } from '../roll-call/onset.js';
import {
  baselinesOf,
  changeEvents,
  differencesOf,
  mergeChangeEvents,
  updatesOf,
  withEarlierUpdates,
} from './changes.js';
import type { DiagnosisRequest, Learned } from './diagnose-failure.js';

/** By then, CloudTrail has all that came before the first failure. */
const ATTEMPTS_WITH_LOOKUPS = 3;
const MAX_AIMED_LOOKUPS = 9;
const EKS_WRITES = ['DeleteAccessEntry', 'CreateAccessEntry', 'UpdateClusterConfig', 'UpdateNodegroupVersion'];
const RESOURCE_ID = /\b(?:sg|subnet|rtb|acl|nat|vpce|vpc|dopt|lt)-[0-9a-f]{8,17}\b/g;
const ROLE_NAME = /:role\/(?:[\w+=,.@-]+\/)*([\w+=,.@-]*\w)/g;

export interface Trails {
  regional: TrailReader;
  /** IAM's events are recorded in one region of the partition. Absent when that is this one. */
  global?: TrailReader;
}

/** How the failing instances differ from the last that joined, and who wrote to what they use. */
export async function whatChanged(
  { failure, suspects, rollCall, open }: DiagnosisRequest,
  { diagnosis, memory }: Learned,
  trails: Trails,
): Promise<{ changes: Changes; unchecked: Unchecked[] }> {
  const { cluster } = rollCall.roll;
  const samples = suspects.flatMap(({ suspect }) => suspect.instance ?? []);
  const last = baselinesOf(rollCall)[groupKey(failure.group)];
  const baseline =
    samples.length > 0 && last?.launchedAt && !failure.instances.some(({ id }) => id === last.id) ? last : undefined;
  const changes: Changes = {
    baseline: baseline?.launchedAt ? { instance: baseline.id, launchedAt: baseline.launchedAt } : undefined,
    differences: baseline ? differencesOf(baseline, samples) : [],
    events: open?.changes.events ?? [],
    updates: withEarlierUpdates(updatesOf(cluster, failure.group), open?.changes.updates ?? []),
  };
  if (!traitsOf(failure).costsCapacity) return { changes, unchecked: [] };
  // What the earlier look-ups left unread is still unread.
  if (open && memory.attempts > ATTEMPTS_WITH_LOOKUPS && hasLooked(open))
    return { changes, unchecked: open.unchecked.filter(({ call }) => call === UNREAD.someChanges) };

  const since = open ? Date.parse(open.failingSince) : failingSince(failure, rollCall);
  const range = { from: since - DAY_MS, to: Math.min(since + AFTERMATH_MS, rollCall.roll.now) };
  const { ids, roles } = await resourcesOf(failure, suspects, diagnosis.causes);
  const events: TrailEvent[] = [];
  const unchecked: Unchecked[] = [];
  const look = async (trail: TrailReader, lookup: Pick<Lookup, 'by' | 'value'>) => {
    const reading = await attempt(UNREAD.changes, () => trail.lookup({ ...lookup, ...range }));
    if (reading.ok) events.push(...reading.value.events);
    else unchecked.push({ call: UNREAD.changes, reason: reading.reason, rules: [] });
    return valueOrUndefined(reading)?.complete;
  };

  let whole = true;
  // In a quiet account one page holds the day's writes. In a busy one, each resource takes a look-up of its own.
  if ((await look(trails.regional, { by: 'ReadOnly', value: 'false' })) === false) {
    const byName = EKS_WRITES.map((value) => ({ by: 'EventName' as const, value }));
    const byResource = [...ids, ...(trails.global ? [] : roles)].map((value) => ({
      by: 'ResourceName' as const,
      value,
    }));
    const aimed = [...byResource.slice(0, 3), ...(cluster.eks ? byName : []), ...byResource.slice(3)];
    whole = aimed.length <= MAX_AIMED_LOOKUPS;
    for (const lookup of aimed.slice(0, MAX_AIMED_LOOKUPS))
      whole = (await look(trails.regional, lookup)) === true && whole;
  }
  const [role] = roles;
  if (trails.global && role)
    whole = (await look(trails.global, { by: 'ResourceName', value: role })) !== false && whole;
  if (!whole)
    unchecked.push({
      call: UNREAD.someChanges,
      reason: 'The account has too many CloudTrail write events to read the whole day.',
      rules: [],
    });

  changes.events = mergeChangeEvents([
    ...changes.events,
    ...changeEvents(events, new Set([...ids, ...roles]), cluster, failure.group),
  ]);
  return { changes, unchecked };
}

const hasLooked = (open: Finding) =>
  isDiagnosed(open) && !open.unchecked.some(({ call }) => call === UNREAD.changes || call === UNREAD.changeStep);

/** The likeliest first: what the causes name, then what the instances were launched with. */
async function resourcesOf(
  failure: DetectedFailure,
  suspects: readonly EvidenceCache[],
  causes: readonly Cause[],
): Promise<{ ids: string[]; roles: string[] }> {
  const named = causes.flatMap(({ summary, evidence }) => [summary, ...evidence]).join(' ');
  const samples = suspects.flatMap(({ suspect }) => suspect.instance ?? []);
  const nodeRoles = await Promise.all(suspects.map(({ suspect, read }) => suspect.instance && read('nodeRole')));
  const ids = [
    ...(named.match(RESOURCE_ID) ?? []),
    ...samples.flatMap(({ launchTemplate, tags, securityGroupIds, subnetId, imageId }) => [
      launchTemplate?.id,
      tags[SCALING_GROUP_TAG],
      ...securityGroupIds,
      subnetId,
      imageId,
    ]),
    ...failure.faults.flatMap((fault) =>
      'scalingGroup' in fault ? [fault.scalingGroup] : fault.type === 'health-issue' ? fault.issue.resourceIds : [],
    ),
    suspects[0]?.suspect.cluster.eks?.clusterSecurityGroupId,
  ];
  const roles = [
    ...[...named.matchAll(ROLE_NAME)].map((match) => match[1]),
    ...nodeRoles.map((role) => valueOrUndefined(role)?.name),
    ...samples.map(({ profileArn }) => profileArn?.split('/').at(-1)),
  ];
  const distinct = (names: (string | undefined)[]) => [...new Set(names.flatMap((name) => name || []))];
  return { ids: distinct(ids), roles: distinct(roles) };
}
