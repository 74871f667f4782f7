import type { EvidenceSources } from '../evidence/collector.js';
import type { EvidenceKey } from '../evidence/evidence.js';
import type { EvidenceCache } from '../evidence/gather.js';
import { readUserDataOnce } from '../evidence/user-data.js';
import type { Cause } from '../model/finding.js';
import type { Instance } from '../model/fleet.js';
import { traitsOf } from '../model/kinds.js';
import { attempt, valueOrUndefined } from '../model/reading.js';
import { MINUTE_MS } from '../model/time.js';
import { UNREAD } from '../model/unknowns.js';
import { RULES } from '../rules/registry.js';
import { withVersionMisfits } from './component-versions.js';
import { type Diagnosis, noDiagnosis } from './diagnosis.js';
import { evidenceFor, judge, rulesFor } from './engine.js';
import { mergeUnchecked } from './judgement.js';
import { stagesOf } from './stages.js';
import { timelineOf } from './timeline.js';

/** CloudTrail can be this late. */
const TRAIL_DELAY_MS = 15 * MINUTE_MS;
/** Read for the timeline and the stages, whatever the rules need. */
const BOOT_EVIDENCE: readonly EvidenceKey[] = ['trail', 'console', 'controlPlaneLog'];
const TOO_MANY_CALLS = 'The instance made more calls than Rollcall reads.';

export interface SuspectDiagnosis extends Diagnosis {
  /** CloudTrail may yet have more to say. */
  waitsOnTrail: boolean;
}

interface Comparisons {
  /** What earlier sweeps found for the same finding. */
  earlier?: readonly Cause[];
  /** A working sibling from the same group and AMI. User data that it shares is not at fault. */
  twin?: Instance;
}

/** Collects what the rules need of one suspect, and runs them. */
export async function diagnoseSuspect(
  evidence: EvidenceCache,
  sources: Pick<EvidenceSources, 'aws' | 'settings' | 'once'>,
  { earlier, twin }: Comparisons = {},
): Promise<SuspectDiagnosis> {
  const always = traitsOf(evidence.suspect).duringBoot ? BOOT_EVIDENCE : [];
  const keys = new Set([...always, ...evidenceFor(rulesFor(RULES, evidence.suspect))]);
  const [readings, suspect] = await Promise.all([evidence.readAll([...keys]), evidence.maskedSuspect()]);
  const { instance } = suspect;
  const { trail } = readings;

  let judgement = judge(RULES, suspect, readings, { earlier });
  // The twin's user data costs a call, so it is read only when it could clear something.
  if (twin && readings.userData?.ok && judgement.causes.length > 0) {
    const theirs = await attempt('userData', () => readUserDataOnce(twin.id, sources));
    if (theirs.ok)
      judgement = judge(RULES, suspect, readings, { earlier, digests: new Map([[twin.id, theirs.value.digest]]) });
  }

  const { checked, unchecked } = judgement;
  const isCutShort = trail?.ok && valueOrUndefined(await evidence.read('trailIsWhole')) === false;
  const causes = withVersionMisfits(judgement.causes, suspect, readings);
  return {
    ...noDiagnosis(),
    causes,
    checked,
    unchecked: mergeUnchecked([
      ...unchecked,
      ...(trail?.ok === false ? [{ call: trail.call, reason: trail.reason, rules: [] }] : []),
      ...(isCutShort ? [{ call: UNREAD.someCalls, reason: TOO_MANY_CALLS, rules: [] }] : []),
    ]),
    boots: instance ? [{ instance: instance.id, stages: stagesOf(suspect, readings, causes) }] : [],
    timeline: timelineOf(suspect, readings),
    waitsOnTrail:
      trail !== undefined &&
      (trail.ok ? trail.value.length === 0 && suspect.now - suspect.since < TRAIL_DELAY_MS : trail.kind !== 'denied'),
  };
}
