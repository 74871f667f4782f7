import type { EvidenceSources } from '../evidence/collector.js';
import { type Cause, firmCause, isFirm } from '../model/finding.js';
import { isGone } from '../model/fleet.js';
import { type FailurePattern, isPatternCause, PATTERN_AREA } from '../model/pattern.js';
import { patternRules } from '../rules/pattern/index.js';
import { RULES } from '../rules/registry.js';
import { namingAmis, readAmiNames } from './ami-names.js';
import { type Comparison, compareMachines, leadText } from './compare.js';
import type { DiagnosisRequest } from './diagnose-failure.js';
import type { Diagnosis } from './diagnosis.js';
import { judge } from './engine.js';
import { rank } from './judgement.js';
import { nextStepFor } from './next-step.js';
import { softwareApart } from './node-software.js';
import { revise } from './revise.js';
import { setApartBy } from './set-apart.js';
import { suspectOf } from './suspects.js';
import { behindSymptom } from './symptoms.js';

/**
 * Adds what only the failure as a whole can show to what its samples did: what stands of the episode's earlier
 * diagnosis, how its machines differ from working ones and, with no firm cause, the next step.
 */
export async function conclude(
  request: DiagnosisRequest,
  sampled: Diagnosis,
  sources: Pick<EvidenceSources, 'aws' | 'once'>,
): Promise<Diagnosis> {
  const { failure, rollCall, open } = request;
  const amiNames = await readAmiNames(request, sources);
  const named = namingAmis(sampled, amiNames);
  const revised = open ? revise(open, named, RULES) : named;
  const comparison = compareMachines(failure, rollCall, amiNames);
  const leads = comparison.leads.map(leadText);
  const software = softwareApart(failure, rollCall);
  const causes = behindSymptom(
    rank([...revised.causes, ...patternCauses(comparison, request)], RULES),
    leads,
    software,
  );
  const diagnosis = {
    ...revised,
    causes,
    amiNames: named.amiNames,
    setApartBy: await setApartBy(request, amiNames, comparison.pattern),
  };
  if (firmCause(diagnosis)) return diagnosis;
  return { ...diagnosis, nextStep: await nextStepFor(request, diagnosis, [...leads, ...software]) };
}

function patternCauses({ pattern, leads }: Comparison, request: DiagnosisRequest): Cause[] {
  if (pattern) return causesOf(pattern, request);
  // Controls age, and EC2 forgets a loop's first failures. What they showed stands while the same trait still differs.
  const stillDiffers = ({ rule, summary }: Cause) =>
    leads.flat().some(({ trait, value }) => rule === `${PATTERN_AREA}/${trait}` && summary.includes(value));
  return (request.open?.causes ?? []).filter((cause) => isPatternCause(cause) && isFirm(cause) && stillDiffers(cause));
}

function causesOf(pattern: FailurePattern, { failure, rollCall, open, suspects }: DiagnosisRequest): Cause[] {
  const failedIds = new Set(pattern.failedIds);
  const affected = failure.instances.filter(({ id }) => failedIds.has(id));
  const sample = affected.find((instance) => !isGone(instance)) ?? affected[0];
  const instances = suspects.flatMap(({ suspect: { instance } }) =>
    instance && failedIds.has(instance.id) ? instance.id : [],
  );
  const { causes } = judge(patternRules, { ...suspectOf(failure, sample, rollCall, open), pattern }, {});
  return causes.map((cause) => ({ ...cause, instances: [...new Set([...instances, ...cause.instances])] }));
}
