import type { EvidenceSources } from '../evidence/collector.js';
import { readImage } from '../evidence/machine.js';
import type { AmiNames } from '../model/finding.js';
import type { Instance } from '../model/fleet.js';
import { ifRead } from '../model/reading.js';
import { groupKey } from '../roll-call/membership.js';
import { withAmiNames } from '../text/ami.js';
import { groupBy } from '../text/group-by.js';
import { workingAmong } from './controls.js';
import type { DiagnosisRequest } from './diagnose-failure.js';
import type { Diagnosis } from './diagnosis.js';

/** Of the failing machines, and as many of the working ones. Each costs a call. */
const MAX_IMAGES = 3;

const commonest = (instances: readonly Instance[]) =>
  groupBy(instances, ({ imageId }) => imageId)
    .sort((a, b) => b.length - a.length)
    .slice(0, MAX_IMAGES)
    .map(([{ imageId }]) => imageId);

/** The names of the AMIs that a finding speaks of. A name never changes, so one that it has is not read again. */
export async function readAmiNames(
  { failure, rollCall, open }: DiagnosisRequest,
  sources: Pick<EvidenceSources, 'aws' | 'once'>,
): Promise<AmiNames> {
  if (failure.instances.length === 0) return open?.amiNames ?? {};
  const { roll } = rollCall;
  const ids = new Set([
    ...commonest(failure.instances),
    ...commonest(workingAmong(roll.membersOf(failure.group), rollCall)),
    roll.memory.baselines[groupKey(failure.group)]?.ami,
  ]);
  const named = await Promise.all(
    [...ids].map(async (id) => {
      if (!id) return [];
      const name = open?.amiNames?.[id] ?? (await ifRead(() => readImage(id, sources)))?.name;
      return name ? [[id, name] as const] : [];
    }),
  );
  return Object.fromEntries(named.flat());
}

/** People know an AMI by its name. Commands keep the id. */
export function namingAmis(diagnosis: Diagnosis, amiNames: AmiNames): Diagnosis {
  const named = (text: string) => withAmiNames(text, amiNames);
  return {
    ...diagnosis,
    amiNames: Object.keys(amiNames).length > 0 ? amiNames : undefined,
    causes: diagnosis.causes.map((cause) => ({
      ...cause,
      summary: named(cause.summary),
      evidence: cause.evidence.map(named),
    })),
    boots: diagnosis.boots.map((boot) => ({
      ...boot,
      stages: boot.stages.map((stage) => (stage.detail ? { ...stage, detail: named(stage.detail) } : stage)),
    })),
    timeline: diagnosis.timeline.map((entry) => ({ ...entry, text: named(entry.text) })),
  };
}
