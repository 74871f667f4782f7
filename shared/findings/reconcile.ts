import type { Learned } from '../diagnosis/diagnose-failure.js';
import { failedDiagnosis } from '../diagnosis/diagnosis.js';
import type { Finding } from '../model/finding.js';
import type { ClusterMemory, OpenMemory } from '../model/memory.js';
import { attemptSync, valueOrUndefined } from '../model/reading.js';
import { type DetectedFailure, hasConfirmedFailure, type RollCallResult } from '../roll-call/failures.js';
import type { FailedRead } from './coverage.js';
import { type FindingDetails, hold, openOrUpdate, resolve } from './life-cycle.js';
import { type LaunchView, outcomeOf } from './resolution.js';

/** What one sweep saw of one cluster. */
export interface ClusterState {
  rollCall: RollCallResult;
  failures: DetectedFailure[];
  launches: LaunchView;
  failedReads: FailedRead[];
}

export interface ReconcileOptions extends Omit<FindingDetails, 'diagnosis' | 'team' | 'faultsUnread'> {
  teamOf(failure: DetectedFailure): string | undefined;
  /** These two are by finding id. */
  stored: ReadonlyMap<string, Finding>;
  learned: ReadonlyMap<string, Learned>;
  /** A Node that could not be read may be this instance's, and is not one that has gone. */
  mayHaveUnreadNode(instanceId: string): boolean;
}

export interface Reconciled extends Pick<ClusterMemory, 'open' | 'diagnoses'> {
  /** Open ones, and those that this sweep resolved. One that is unchanged is the stored object itself. */
  findings: Finding[];
  /** The cluster's, and any finding that could not be worked out. */
  failedReads: FailedRead[];
  /** When a finding's severity is due to change. */
  reviewAts: number[];
}

/** Opens or updates a finding for each failure, and holds or resolves the open findings that have none. */
export function reconcileFindings(cluster: ClusterState, options: ReconcileOptions): Reconciled {
  const { rollCall, launches } = cluster;
  const { stored, learned, teamOf, tags, firstSweep, mayHaveUnreadNode } = options;
  const { memory, byId, now } = rollCall.roll;
  const findings = new Map<string, Finding>();
  const open: ClusterMemory['open'] = {};
  const diagnoses: ClusterMemory['diagnoses'] = {};
  const failedReads = [...cluster.failedReads];
  const reviewAts: number[] = [];

  for (const failure of cluster.failures) {
    const { id, kind, group } = failure;
    const { diagnosis, memory: last = memory.diagnoses[id] } = learned.get(id) ?? {};
    if (last) diagnoses[id] = last;
    if (!hasConfirmedFailure(failure)) continue;
    const next = openDespiteErrors(failure, rollCall, stored.get(id), {
      diagnosis,
      team: teamOf(failure),
      tags,
      firstSweep,
      faultsUnread: memory.open[id]?.faultTypes.some((type) => !launches.readable.has(type)),
    });
    if (next.ok) {
      findings.set(id, next.value.finding);
      open[id] = next.value.open;
      if (next.value.reviewAt) reviewAts.push(next.value.reviewAt);
    } else failedReads.push({ missing: next, hides: `A ${kind} finding in group ${group.name}.`, blinds: true });
  }

  const blinded = failedReads.some(({ blinds }) => blinds);
  // An instance that could not be confirmed may be the finding's next.
  const mayStillFail = (id: string, { group }: OpenMemory) =>
    cluster.failures.some((failure) => failure.id === id && hasConfirmedFailure(failure)) ||
    rollCall.roll.membersOf(group).some((member) => rollCall.statuses.get(member.id)?.is === 'unverified');
  for (const [id, remembered] of Object.entries(memory.open)) {
    const finding = stored.get(id);
    if (findings.has(id) || finding?.status !== 'open') continue;
    const unseen = (blinded && mayStillFail(id, remembered)) || remembered.instanceIds.some(mayHaveUnreadNode);
    const judged = attemptSync(`finding ${id}`, () => {
      const outcome = unseen ? 'unseen' : outcomeOf(remembered, finding, rollCall, launches);
      const held = hold(finding, rollCall);
      return { outcome, next: outcome === 'unseen' || outcome === 'lingering' ? held : resolve(held, outcome, now) };
    });
    if (!judged.ok) failedReads.push({ missing: judged, hides: `Whether finding ${id} is over.` });
    const { outcome = 'unseen', next = finding } = valueOrUndefined(judged) ?? {};
    findings.set(id, next);
    const mayLiveOn = outcome === 'unseen' && remembered.instanceIds.some((one) => byId.get(one)?.state === 'running');
    // Kept for a resolved finding too, in case its write never happens. The next sweep drops it.
    open[id] = { ...remembered, ...(mayLiveOn && { lastSeenAt: now }), notSeenFailing: true };
    const last = memory.diagnoses[id];
    if (last) diagnoses[id] ??= last;
  }
  return { findings: [...findings.values()], open, diagnoses, failedReads, reviewAts };
}

/** The finding matters more than its diagnosis or its past. If either cannot be used, it goes without, and says so. */
function openDespiteErrors(
  failure: DetectedFailure,
  rollCall: RollCallResult,
  before: Finding | undefined,
  details: FindingDetails,
) {
  const tryWith = (past: Finding | undefined, { diagnosis }: Pick<FindingDetails, 'diagnosis'>) =>
    attemptSync(`finding ${failure.id}`, () => openOrUpdate(failure, rollCall, past, { ...details, diagnosis }));
  const whole = tryWith(before, details);
  if (whole.ok) return whole;
  const bare = { diagnosis: failedDiagnosis(whole) };
  const undiagnosed = tryWith(before, bare);
  return undiagnosed.ok ? undiagnosed : tryWith(undefined, bare);
}
