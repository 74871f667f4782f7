import { isDeepStrictEqual } from 'node:util';
import { type Diagnosis, diagnosisOf, noDiagnosis } from '../diagnosis/diagnosis.js';
import {
  type Finding,
  type FindingInstance,
  firmCause,
  type HistoryEntry,
  MAX_LISTED_INSTANCES,
  RESOLUTION_TEXTS,
  type Resolution,
} from '../model/finding.js';
import { traitsOf } from '../model/kinds.js';
import type { OpenMemory } from '../model/memory.js';
import { HOUR_MS, iso } from '../model/time.js';
import type { DetectedFailure, RollCallResult } from '../roll-call/failures.js';
import { describeInstance } from '../roll-call/launch-settings.js';
import { earliestOnset, failingSince, isStartUnknown } from '../roll-call/onset.js';
import { impactOf } from './census.js';
import { tallyInstances } from './instance-tally.js';
import { launchesToRemember } from './replaced-launches.js';
import { assess } from './severity.js';
import { movedSummaryOf, summaryOf } from './summary.js';

const MAX_HISTORY = 50;
/** A failure that began this long before it could be seen is no news. */
const OLD_AFTER_MS = HOUR_MS;

export interface FindingDetails {
  /** Absent when none was due. */
  diagnosis?: Diagnosis;
  team?: string;
  tags?: Finding['tags'];
  firstSweep: boolean;
  /** The source of a fault that the finding had could not be read. */
  faultsUnread?: boolean;
}

/** Opens, reopens or continues the finding for a failure. `before` is what is stored under its id. */
export function openOrUpdate(
  failure: DetectedFailure,
  rollCall: RollCallResult,
  before: Finding | undefined,
  { diagnosis, team, tags, firstSweep, faultsUnread }: FindingDetails,
): { finding: Finding; open: OpenMemory; reviewAt?: number } {
  const { now, cluster, memory } = rollCall.roll;
  const open = before?.status === 'open' ? before : undefined;
  const { instanceIds, earlierCount } = tallyInstances(failure, rollCall, open);
  const instanceCount = instanceIds.length + earlierCount;
  const known = diagnosisOf(diagnosis ?? open ?? noDiagnosis());
  const { causes } = known;
  const at = iso(now);
  const partlySeen = faultsUnread || isPartlySeen(instanceIds, failure, rollCall);
  const { severity, criticalBecause, critical, reviewAt } = assess(failure, rollCall, { causes, open, partlySeen });
  const impact = impactOf(failure, rollCall, instanceCount);
  const since = failingSince(failure, rollCall);
  const blockers = failure.instances.map(rollCall.roll.blockersOf);

  const finding: Finding = {
    id: failure.id,
    kind: failure.kind,
    severity,
    criticalBecause,
    status: 'open',
    ...cluster.scope,
    cluster: cluster.name,
    group: failure.group.name,
    team,
    tags,
    summary: summaryOf(failure, instanceCount, impact, blockers),
    impact,
    grace: graceApplied(failure, rollCall, open),
    instances: listInstances(instanceIds, rollCall, open, failure, diagnosedIn(known)),
    instanceCount,
    ...known,
    predicted: open?.predicted,
    episode: open?.episode ?? (before?.episode ?? 0) + 1,
    firstSeenAt: before?.firstSeenAt ?? at,
    openedAt: open?.openedAt ?? at,
    failingSince: open?.failingSince ?? iso(since),
    startUnknown: open ? open.startUnknown : isStartUnknown(failure, rollCall) || undefined,
    updatedAt: at,
    preexisting: open?.preexisting ?? isOld(failure, rollCall, firstSweep),
    // A failure with no onset of its own is older than now only if an earlier sweep saw it.
    sightings: open || (!traitsOf(failure).hasOnset && since < now) ? 2 : 1,
    history: [],
  };
  finding.history = [...(before?.history ?? []), ...newsOf(finding, before, at)].slice(-MAX_HISTORY);

  const { name, type } = failure.group;
  const faultTypes = [...new Set(failure.faults.map((fault) => fault.type))];
  const hasInstance = !traitsOf(failure).duringBoot || failure.instances.some(({ state }) => state !== 'terminated');
  const lastEndedAt = failure.instances.reduce(
    (latest, { endedAt = 0 }) => Math.max(latest, endedAt),
    memory.open[failure.id]?.lastSeenAt ?? 0,
  );
  const failedLaunches = launchesToRemember(failure, rollCall);
  const lastDiedAt = faultTypes.includes('died-at-launch') && faultTypes.length === 1 && lastEndedAt;
  return {
    finding: open && !differs(open, finding) ? open : finding,
    open: {
      kind: failure.kind,
      group: { name, type },
      instanceIds,
      ...(earlierCount > 0 && { earlierCount }),
      faultTypes,
      lastSeenAt: lastDiedAt || (hasInstance ? now : lastEndedAt),
      critical,
      ...(!hasInstance && faultTypes.length === 0 && { notSeenFailing: true }),
      ...(firmCause(finding) && { hasCause: true }),
      ...(failedLaunches.length > 0 && { failedLaunches }),
      ...(blockers.length > 0 && blockers.every(([first]) => first?.type === 'drain') && { onlyDrains: true }),
    },
    reviewAt,
  };
}

/** An instance that is already on the finding keeps the grace under which it was reported. */
function graceApplied({ id, kind, instances }: DetectedFailure, { roll }: RollCallResult, open?: Finding) {
  if (kind !== 'never-registered' && kind !== 'not-ready') return undefined;
  const reported = new Set(open?.grace ? roll.memory.open[id]?.instanceIds : []);
  return instances
    .flatMap((instance) => (reported.has(instance.id) ? [] : roll.graceOf(instance)))
    .reduce((longest, grace) => (longest && longest.minutes >= grace.minutes ? longest : grace), open?.grace);
}

function isPartlySeen(instanceIds: readonly string[], failure: DetectedFailure, { roll, statuses }: RollCallResult) {
  const lostNodeList = !roll.nodes && roll.memory.coverage.best === 'full';
  return (
    (lostNodeList && traitsOf(failure).subject !== 'group') ||
    instanceIds.some((id) => statuses.get(id)?.is === 'unverified')
  );
}

/** A cluster that the first sweep missed, or whose Nodes are read for the first time, has old problems of its own. */
function isOld(failure: DetectedFailure, rollCall: RollCallResult, firstSweep: boolean): boolean {
  const { memory, nodes, now } = rollCall.roll;
  const { best } = memory.coverage;
  const isFirstLook = failure.kind === 'not-usable' && memory.unusable === undefined;
  const seesMore = best === undefined || (best === 'aws-only' && nodes !== undefined) || isFirstLook;
  return firstSweep || (seesMore && now - earliestOnset(failure, rollCall) >= OLD_AFTER_MS);
}

/** Brings the instances' states up to date on a finding that stays open without being seen. */
export function hold(open: Finding, rollCall: RollCallResult): Finding {
  const held = {
    ...open,
    summary: movedSummaryOf(open, rollCall) ?? open.summary,
    instances: listInstances(
      open.instances.map(({ id }) => id),
      rollCall,
      open,
    ),
    updatedAt: iso(rollCall.roll.now),
  };
  return differs(open, held) ? held : open;
}

export function resolve(open: Finding, resolution: Resolution, now: number): Finding {
  const at = iso(now);
  const entry: HistoryEntry = { at, event: 'resolved', text: RESOLUTION_TEXTS[resolution] };
  return {
    ...open,
    status: 'resolved',
    resolution,
    resolvedAt: at,
    updatedAt: at,
    history: [...open.history, entry].slice(-MAX_HISTORY),
  };
}

/** As stored: a field that is undefined is one that is absent. */
const differs = (a: Finding, b: Finding): boolean =>
  !isDeepStrictEqual(
    ...([a, b].map((finding) => JSON.parse(JSON.stringify({ ...finding, updatedAt: '' }))) as [unknown, unknown]),
  );

const diagnosedIn = ({ boots, nextStep }: Pick<Finding, 'boots' | 'nextStep'>): ReadonlySet<string | undefined> =>
  new Set([...boots.map(({ instance }) => instance), nextStep?.instance]);

/** The living first, and of each the newest. However many there are, it keeps those that the diagnosis speaks of. */
function listInstances(
  ids: readonly string[],
  { roll, forgotten }: RollCallResult,
  open: Finding | undefined,
  failure?: DetectedFailure,
  diagnosed: ReadonlySet<string | undefined> = new Set(),
): FindingInstance[] {
  const listed = new Map(open?.instances.map((instance) => [instance.id, instance]));
  const staleNodes = new Map(failure?.staleNodes.map((node) => [node.instanceId, node]));
  const ended = ({ state }: FindingInstance) => Number(state === 'terminated' || state === 'gone');
  let room = MAX_LISTED_INSTANCES - ids.filter((id) => diagnosed.has(id)).length;
  return ids
    .map((id): FindingInstance => {
      const instance = roll.byId.get(id);
      const before = listed.get(id);
      if (instance) return describeInstance(instance, roll.nodeOf.get(id), before);
      return before && !forgotten.has(id) ? before : { node: staleNodes.get(id)?.name, ...before, id, state: 'gone' };
    })
    .sort(
      (a, b) =>
        ended(a) - ended(b) || (b.launchedAt ?? '').localeCompare(a.launchedAt ?? '') || a.id.localeCompare(b.id),
    )
    .filter(({ id }) => diagnosed.has(id) || room-- > 0);
}

function newsOf(finding: Finding, before: Finding | undefined, at: string): HistoryEntry[] {
  const open = before?.status === 'open' ? before : undefined;
  const news: HistoryEntry[] = [];
  if (!open) news.push({ at, event: before ? 'reopened' : 'opened', text: finding.summary });
  const cause = firmCause(finding);
  if (cause && cause.rule !== (open && firmCause(open)?.rule))
    news.push({ at, event: 'cause', text: `${cause.rule} (${cause.confidence})` });
  const because = finding.criticalBecause ? `: ${finding.criticalBecause}` : '';
  if (open && open.severity !== finding.severity)
    news.push({ at, event: 'severity', text: `${open.severity} to ${finding.severity}${because}` });
  return news;
}
