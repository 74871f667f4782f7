import pLimit from 'p-limit';
import { conclude } from '../diagnosis/conclude.js';
import { type DiagnosisRequest, diagnoseFailure, type Learned, nothingLearned } from '../diagnosis/diagnose-failure.js';
import { type Diagnosis, failedDiagnosis } from '../diagnosis/diagnosis.js';
import { mergeUnchecked } from '../diagnosis/judgement.js';
import { isDiagnosisDue, MAX_SAMPLES, samplesOf } from '../diagnosis/sampling.js';
import { keepIfCauseStands } from '../diagnosis/standing-cause.js';
import { suspectOf } from '../diagnosis/suspects.js';
import { type Trails, whatChanged } from '../diagnosis/what-changed.js';
import { openEvidence } from '../evidence/gather.js';
import { type Finding, KINDS } from '../model/finding.js';
import { traitsOf } from '../model/kinds.js';
import { attempt, attemptSync, ifRead, valueOrUndefined } from '../model/reading.js';
import { UNREAD } from '../model/unknowns.js';
import { amendFailure, amendRollCall } from '../roll-call/corrections.js';
import { hasConfirmedFailure } from '../roll-call/failures.js';
import { machinesNamed } from '../roll-call/named-machines.js';
import type { Roll } from '../roll-call/roll.js';
import type { SweepContext } from './context.js';
import type { ClusterRollCall } from './take-roll.js';

const DIAGNOSIS = 'diagnosis';
const FAILURES_AT_ONCE = 4;
/** Shared among a scope's findings, so that the look-up budget reaches them all. */
const SUSPECTS_PER_SWEEP = 9;

interface DiagnosisOptions {
  /** The open findings, by id. */
  open: ReadonlyMap<string, Finding>;
  trails: Trails;
  /** An instance to diagnose ahead of its peers. */
  focus?: string;
}

/**
 * Diagnoses the scope's failures that are due. Returns what was learned, by finding id, and the clusters as that
 * corrects them. The CloudTrail budget goes first to one timeline for each failure, then to the rules, and last to what
 * changed. An error in one failure's diagnosis is listed on its finding, and costs nothing else.
 */
export async function diagnoseFailures(
  clusters: readonly ClusterRollCall[],
  { open, trails, focus }: DiagnosisOptions,
  context: SweepContext,
): Promise<{ clusters: ClusterRollCall[]; learned: Map<string, Learned> }> {
  const due = dueFailures(clusters, open, focus);
  const size = Math.max(1, Math.min(MAX_SAMPLES, Math.floor(SUSPECTS_PER_SWEEP / due.length)));
  const learned = new Map<string, Learned>();
  const candidates = due.flatMap(({ failure, cluster: { rollCall, view } }): DiagnosisRequest[] => {
    const seen = valueOrUndefined(view.autoscalers);
    const autoscalers = view.toRemember.confinement && !seen?.length ? undefined : seen;
    const request = { failure, rollCall, open: open.get(failure.id), autoscalers };
    const suspects = attemptSync(DIAGNOSIS, () =>
      samplesOf(failure, rollCall.roll, size, focusIn(rollCall.roll, focus)).map((sample) =>
        openEvidence(suspectOf(failure, sample, rollCall, request.open), { ...context, kube: view.kube }),
      ),
    );
    if (suspects.ok) return [{ ...request, suspects: suspects.value }];
    learned.set(failure.id, nothingLearned(request, suspects));
    return [];
  });

  await pLimit(FAILURES_AT_ONCE).map(candidates, async (request) => {
    const kept = await ifRead(() => keepIfCauseStands(request));
    if (kept) learned.set(request.failure.id, kept);
  });
  const requests = candidates.filter(({ failure }) => !learned.has(failure.id));

  for (const { failure, suspects } of requests)
    if (traitsOf(failure).duringBoot && hasConfirmedFailure(failure)) void suspects[0]?.read('trail');
  await pLimit(FAILURES_AT_ONCE).map(requests, async (request) => {
    const result = await attempt(DIAGNOSIS, () => diagnoseFailure(request, context));
    learned.set(request.failure.id, result.ok ? result.value : nothingLearned(request, result));
  });

  const amended = new Map(clusters.map((cluster) => [cluster.rollCall, amendCluster(cluster, learned)]));
  for (const request of requests) {
    const known = learned.get(request.failure.id);
    if (!known || known.error) continue;
    const failure = amendFailure(request.failure, known);
    const { rollCall } = amended.get(request.rollCall) ?? request;
    if (hasConfirmedFailure(failure))
      learned.set(failure.id, {
        ...known,
        diagnosis: await withHistory({ ...request, failure, rollCall }, known, trails, context),
      });
  }
  return { clusters: [...amended.values()], learned };
}

/** The instance that was asked about, by its id or by its Node's name. */
const focusIn = (roll: Roll, focus?: string) => focus && (machinesNamed(roll, focus)[0]?.instanceId ?? focus);

/** First the one that was asked about, then those that lack a timeline, by kind and by how long each has waited. */
function dueFailures(clusters: readonly ClusterRollCall[], open: DiagnosisOptions['open'], focus?: string) {
  const due = clusters.flatMap((cluster) =>
    cluster.failures.flatMap((failure) => {
      const asked = focusIn(cluster.rollCall.roll, focus);
      const { memory, now } = cluster.rollCall.roll;
      const last = memory.diagnoses[failure.id];
      const finding = open.get(failure.id);
      // Where this throws, as on a damaged finding, the diagnosis will say why.
      const { isDue = true, hasTrail = false } =
        valueOrUndefined(
          attemptSync(DIAGNOSIS, () => ({
            isDue: isDiagnosisDue(failure, last, finding, now),
            hasTrail: finding?.timeline.some(({ source }) => source === 'cloudtrail'),
          })),
        ) ?? {};
      const hasFocus = [...failure.instances, ...failure.doubtful].some(({ id }) => id === asked);
      return isDue ? { failure, cluster, hasFocus, hasTrail, lastAt: last?.at ?? 0 } : [];
    }),
  );
  return due.sort(
    (a, b) =>
      Number(b.hasFocus) - Number(a.hasFocus) ||
      Number(a.hasTrail) - Number(b.hasTrail) ||
      KINDS.indexOf(a.failure.kind) - KINDS.indexOf(b.failure.kind) ||
      a.lastAt - b.lastAt,
  );
}

const amendCluster = (cluster: ClusterRollCall, learned: ReadonlyMap<string, Learned>): ClusterRollCall => ({
  ...cluster,
  rollCall: amendRollCall(cluster.rollCall, cluster.failures, learned),
  failures: cluster.failures.map((failure) => {
    const corrections = learned.get(failure.id);
    return corrections ? amendFailure(failure, corrections) : failure;
  }),
});

/** With what changed, and with what only the failure as a whole can show. */
async function withHistory(
  request: DiagnosisRequest,
  learned: Learned,
  trails: Trails,
  context: SweepContext,
): Promise<Diagnosis> {
  const changed = await attempt(UNREAD.changeStep, () => whatChanged(request, learned, trails));
  const diagnosis = changed.ok
    ? {
        ...learned.diagnosis,
        changes: changed.value.changes,
        unchecked: mergeUnchecked([...learned.diagnosis.unchecked, ...changed.value.unchecked]),
      }
    : failedDiagnosis({ ...changed, call: UNREAD.changeStep }, learned.diagnosis);
  const revised = await attempt(DIAGNOSIS, () => conclude(request, diagnosis, context));
  return revised.ok ? revised.value : failedDiagnosis(revised, diagnosis);
}
