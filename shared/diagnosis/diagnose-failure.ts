import type { EvidenceSources } from '../evidence/collector.js';
import type { EvidenceCache } from '../evidence/gather.js';
import type { Autoscaler } from '../model/autoscaling.js';
import { type Finding, isFirm } from '../model/finding.js';
import { type Instance, isGone } from '../model/fleet.js';
import type { DiagnosisMemory } from '../model/memory.js';
import { isPatternCause } from '../model/pattern.js';
import { attempt, attemptSync, type Missing, valueOrUndefined } from '../model/reading.js';
import type { Suspect } from '../model/suspect.js';
import { amendFailure, type Corrections } from '../roll-call/corrections.js';
import type { DetectedFailure, RollCallResult } from '../roll-call/failures.js';
import { variantOf } from '../roll-call/launch-settings.js';
import { groupKey } from '../roll-call/membership.js';
import type { Roll } from '../roll-call/roll.js';
import { standingRefusal } from '../rules/auth/refusals.js';
import { RULES } from '../rules/registry.js';
import { diagnoseSuspect, type SuspectDiagnosis } from './diagnose-suspect.js';
import { type Diagnosis, failedDiagnosis, noDiagnosis } from './diagnosis.js';
import { combine } from './judgement.js';
import { isTooNewForTrail, memoryAfter, memoryAfterError } from './sampling.js';
import { mergeTimelines } from './timeline.js';

export interface DiagnosisRequest {
  failure: DetectedFailure;
  /** Its samples. */
  suspects: readonly EvidenceCache[];
  rollCall: RollCallResult;
  /** Its finding, if one is open. */
  open?: Finding;
  /** Absent when the cluster's Deployments could not be read. */
  autoscalers?: readonly Autoscaler[];
}

/** What diagnosing a failure has taught: why it happened, and which of its instances really belong to it. */
export interface Learned extends Corrections {
  diagnosis: Diagnosis;
  memory: DiagnosisMemory;
  /** Why no suspect could be diagnosed. */
  error?: Missing;
}

/**
 * Diagnoses a failure by its sampled suspects. Without the Node list, a doubtful instance is failing only on a positive
 * sign: a refusal in the control plane's log, or a firm cause.
 */
export async function diagnoseFailure(
  request: DiagnosisRequest,
  sources: Pick<EvidenceSources, 'aws' | 'settings' | 'once'>,
): Promise<Learned> {
  const { failure, suspects, rollCall, open } = request;
  const { roll, signals } = rollCall;
  const joinedIds = new Set<string>();
  const failingIds = new Set<string>();
  const results: SuspectDiagnosis[] = [];
  const errors: Missing[] = [];
  let awaitsTrail = false;
  const earlier = open?.causes.filter((cause) => !isPatternCause(cause));

  for (const evidence of suspects) {
    const sample = roll.byId.get(evidence.suspect.instance?.id ?? '');
    const logged = sample && (await outcomeInLog(sample, evidence, roll));
    if (sample && logged === 'registered') {
      joinedIds.add(sample.id);
      continue;
    }
    const unproven = sample !== undefined && failure.doubtful.includes(sample) && logged !== 'refused';
    if (unproven && !signals.unmarked(sample)) continue;

    const comparisons = { earlier, twin: twinOf(evidence.suspect, roll) };
    const result = await attempt('diagnosis', () => diagnoseSuspect(evidence, sources, comparisons));
    if (!result.ok) {
      errors.push(result);
      continue;
    }
    const explained = result.value.causes.some(isFirm);
    awaitsTrail ||= result.value.waitsOnTrail && sample !== undefined && isTooNewForTrail(sample, roll.now);
    if (unproven && !explained) continue;
    results.push(result.value);
    const isAlike = (peer: Instance) => sample && signals.unmarked(peer) && variantOf(peer) === variantOf(sample);
    for (const peer of failure.doubtful) if (peer === sample || (explained && isAlike(peer))) failingIds.add(peer.id);
  }

  const [error] = errors;
  if (error && errors.length === suspects.length) return nothingLearned(request, error);
  const merged = merge(results);
  const diagnosis = error ? failedDiagnosis(error, merged) : merged;
  const amended = amendFailure(failure, { joinedIds, failingIds });
  const sampledIds = suspects.flatMap(({ suspect }) => suspect.instance?.id ?? []);
  const settled =
    amended.doubtful.length === 0 &&
    !results.some(({ waitsOnTrail }) => waitsOnTrail) &&
    diagnosis.causes[0]?.confidence === 'confirmed';
  const tooSoon = awaitsTrail && !diagnosis.causes.some(isFirm);
  const memory = memoryAfter(amended, roll, open, { sampledIds, settled, tooSoon });
  return { diagnosis, joinedIds, failingIds, memory };
}

/** After an error, the finding keeps the cause that it had, and is tried again with the usual back-off. */
export const nothingLearned = (
  { failure, rollCall, open }: Omit<DiagnosisRequest, 'suspects'>,
  error: Missing,
): Learned => ({
  diagnosis: valueOrUndefined(attemptSync('diagnosis', () => failedDiagnosis(error, open))) ?? failedDiagnosis(error),
  joinedIds: new Set(),
  failingIds: new Set(),
  memory: memoryAfterError(failure, rollCall.roll),
  error,
});

/** Without the Node list, the audit log may still show how a live instance's registration went. */
async function outcomeInLog(instance: Instance, evidence: EvidenceCache, roll: Roll) {
  if (roll.nodes || isGone(instance) || !roll.hasAuditLog) return undefined;
  const log = valueOrUndefined(await evidence.read('controlPlaneLog')) ?? [];
  if (log.some(({ outcome, about }) => outcome === 'registered' && about === 'instance')) return 'registered';
  const refusal = standingRefusal(log, ...log.flatMap(({ refusal }) => refusal ?? []));
  return refusal?.about === 'instance' ? 'refused' : undefined;
}

const twinOf = ({ siblings, group, spec }: Suspect, roll: Roll): Instance | undefined =>
  siblings.find((sibling) => groupKey(roll.groupOf(sibling)) === groupKey(group) && sibling.imageId === spec?.imageId);

const merge = (results: readonly Diagnosis[]): Diagnosis => ({
  ...noDiagnosis(),
  ...combine(results, RULES),
  boots: results.flatMap(({ boots }) => boots),
  timeline: mergeTimelines(
    [],
    results.flatMap(({ timeline }) => timeline),
  ),
});
