import { type Cause, isFirm } from '../model/finding.js';
import { isPatternCause } from '../model/pattern.js';
import type { AnyRule } from '../rules/rule.js';
import type { Diagnosis } from './diagnosis.js';
import { combine } from './judgement.js';
import { mergeTimelines } from './timeline.js';

const MAX_BOOTS = 6;

const NO_LONGER_FOUND =
  'The latest check no longer finds this. If it was fixed after the launch, replace the instance; otherwise the cause is something else';

const demoted = (cause: Cause): Cause => ({
  ...cause,
  confidence: 'possible',
  evidence: [NO_LONGER_FOUND, ...cause.evidence],
});

/**
 * Adds a later diagnosis to an episode's. A firm cause stands only while its own evidence is missing. Once disproved,
 * it stays as a lead for the instances that it was found on, until something else explains them.
 */
export function revise(before: Diagnosis, now: Diagnosis, rules: readonly AnyRule[]): Diagnosis {
  const unchecked = new Set(now.unchecked.flatMap((entry) => entry.rules));
  const diagnosedNow = new Set(now.boots.map(({ instance }) => instance));
  const kept = before.causes.flatMap((cause) => {
    // The machines are compared afresh each time.
    if (isPatternCause(cause)) return [];
    if (isFirm(cause) && unchecked.has(cause.rule)) return cause;
    if (now.causes.some(isFirm) || !cause.instances.some((id) => diagnosedNow.has(id))) return [];
    if (isFirm(cause)) return demoted(cause);
    return cause.evidence.includes(NO_LONGER_FOUND) ? cause : [];
  });
  const { causes, checked } = combine([now, { causes: kept, checked: [], unchecked: [] }], rules);
  const retold = (boot: Diagnosis['boots'][number]) => {
    const earlier = before.boots.find(({ instance }) => instance === boot.instance);
    const failed = (candidate: typeof boot) => candidate.stages.some(({ status }) => status === 'failed');
    const stands = kept.some((cause) => isFirm(cause) && cause.instances.includes(boot.instance));
    return earlier && stands && failed(earlier) && !failed(boot) ? earlier : boot;
  };
  return {
    causes,
    checked,
    unchecked: now.unchecked,
    boots: [...now.boots.map(retold), ...before.boots.filter(({ instance }) => !diagnosedNow.has(instance))].slice(
      0,
      MAX_BOOTS,
    ),
    timeline: mergeTimelines(before.timeline, now.timeline),
    changes: now.changes,
  };
}
