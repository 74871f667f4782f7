import { type Finding, isFirm } from '../model/finding.js';
import { combine } from './engine.js';
import type { AnyRule } from './rule.js';
import { mergeTimelines } from './timeline.js';

export type Diagnosis = Pick<Finding, 'causes' | 'checked' | 'unchecked' | 'boots' | 'timeline' | 'changes'>;

const MAX_BOOTS = 6;

export const noDiagnosis = (): Diagnosis => ({
  causes: [],
  checked: [],
  unchecked: [],
  boots: [],
  timeline: [],
  changes: { differences: [], events: [], updates: [] },
});

/**
 * Adds a later diagnosis to an episode's. Evidence fades: a firm cause stands while its rule cannot run, and, since it
 * is still why they failed, while nothing else explains the same instances.
 */
export function revise(before: Diagnosis, now: Diagnosis, rules: readonly AnyRule[]): Diagnosis {
  const unchecked = new Set(now.unchecked.flatMap((entry) => entry.rules));
  const partlyBlind = now.unchecked.length > before.unchecked.length;
  const diagnosedNow = new Set(now.boots.map(({ instance }) => instance));
  const standing = before.causes.filter(
    (cause) =>
      isFirm(cause) &&
      (unchecked.has(cause.rule) ||
        partlyBlind ||
        (!now.causes.some(isFirm) && cause.instances.some((id) => diagnosedNow.has(id)))),
  );
  const { causes, checked } = combine([now, { causes: standing, checked: [], unchecked: [] }], rules);
  const retold = (boot: Diagnosis['boots'][number]) => {
    const earlier = before.boots.find(({ instance }) => instance === boot.instance);
    const failed = (candidate: typeof boot) => candidate.stages.some(({ status }) => status === 'failed');
    return earlier && failed(earlier) && !failed(boot) ? earlier : boot;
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
