import pLimit from 'p-limit';
import { type Finding, KINDS } from '../model/finding.js';
import { isDiagnosisDue, MAX_SAMPLES } from '../roll-call/sampling.js';
import { isCertain } from '../roll-call/troubles.js';
import { revise } from '../rules/diagnosis.js';
import { mergeUnchecked } from '../rules/engine.js';
import { RULES } from '../rules/registry.js';
import type { SweepContext } from './context.js';
import { type Case, type Diagnosed, diagnose, examine } from './diagnose.js';
import type { Called } from './settle.js';
import { type Trails, whatChanged } from './what-changed.js';

const CASES_AT_ONCE = 4;
/** Shared among a scope's findings, so that the look-up budget reaches them all. */
const SUSPECTS_PER_SWEEP = 9;

/**
 * Diagnoses the scope's troubles that are due, by finding id. The CloudTrail budget goes first to one timeline for
 * each, then to the rules, and last to what changed.
 */
export async function diagnoseAll(
  clusters: readonly Called[],
  stored: ReadonlyMap<string, Finding>,
  trails: Trails,
  focus: string | undefined,
  context: SweepContext,
): Promise<Map<string, Diagnosed>> {
  const lastOf = ({ attendance, trouble }: Case) => attendance.roll.memory.diagnoses[trouble.id];
  const hasFocus = ({ trouble }: Case) =>
    Number([...trouble.instances, ...trouble.doubtful].some(({ id }) => id === focus));
  const due = clusters
    .flatMap(({ troubles, attendance, view }) =>
      troubles.map((trouble): Case => {
        const finding = stored.get(trouble.id);
        return { trouble, attendance, kube: view.kube, open: finding?.status === 'open' ? finding : undefined };
      }),
    )
    .filter((subject) => isDiagnosisDue(subject.trouble, lastOf(subject), subject.open, subject.attendance.roll.now))
    .sort(
      (a, b) =>
        hasFocus(b) - hasFocus(a) ||
        Number(a.open?.timeline.some(({ source }) => source === 'cloudtrail') ?? false) -
          Number(b.open?.timeline.some(({ source }) => source === 'cloudtrail') ?? false) ||
        KINDS.indexOf(a.trouble.kind) - KINDS.indexOf(b.trouble.kind) ||
        (lastOf(a)?.at ?? 0) - (lastOf(b)?.at ?? 0),
    );

  const size = Math.max(1, Math.min(MAX_SAMPLES, Math.floor(SUSPECTS_PER_SWEEP / due.length)));
  const examinations = due.map((subject) => examine(subject, size, focus, context));
  for (const { trouble, dossiers } of examinations) {
    if (trouble.kind === 'never-registered' && isCertain(trouble)) void dossiers[0]?.read('trail');
  }
  const diagnosed = await pLimit(CASES_AT_ONCE).map(examinations, (examination) => diagnose(examination, context));

  const results = new Map<string, Diagnosed>();
  for (const result of diagnosed) {
    let { diagnosis } = result;
    if (isCertain(result.trouble)) {
      const { changes, unchecked } = await whatChanged(result, trails);
      diagnosis = { ...diagnosis, changes, unchecked: mergeUnchecked([...diagnosis.unchecked, ...unchecked]) };
      if (result.open) diagnosis = revise(result.open, diagnosis, RULES);
    }
    results.set(result.trouble.id, { ...result, diagnosis });
  }
  return results;
}
