import type { LookupResult } from '../aws/cloudtrail.js';
import { describeImages } from '../aws/images.js';
import { CallError } from '../model/errors.js';
import type { Image, TrailEvent } from '../model/machine.js';
import type { InstanceSuspect, SuspectPart } from '../model/suspect.js';
import { MINUTE_MS } from '../model/time.js';
import { readEachOnce } from './batch.js';
import type { Collectors, EvidenceSources } from './collector.js';
import { maskCalls } from './machine-text.js';

/** Sessions named after the instance that are not its profile's: GuardDuty's agent, and EBS decrypting its volume. */
const LOOK_ALIKE = /:assumed-role\/aws:ec2-/;
const LEAD_MS = 10 * MINUTE_MS;
const FIRST_MINUTES_MS = 3 * MINUTE_MS;

export interface MachineEvidence {
  /** Calls made with the instance's own credentials since the failure began, oldest first. Silence proves nothing. */
  trail: TrailEvent[];
  /** False when it made more calls than were read. */
  trailIsWhole: boolean;
  /** `null` when the AMI is deregistered or no longer shared. */
  image: Image | null;
}

export const MACHINE_EVIDENCE_OF = {
  trail: 'instance',
  trailIsWhole: 'instance',
  image: 'spec',
} as const satisfies Record<keyof MachineEvidence, SuspectPart>;

const readOwnCalls = (suspect: InstanceSuspect, { trail, once }: EvidenceSources): Promise<LookupResult> =>
  once(`calls of ${suspect.instance.id} since ${suspect.since}`, async () => {
    const { id, launchedAt } = suspect.instance;
    const lookup = {
      by: 'Username',
      value: id,
      from: Math.max(launchedAt - MINUTE_MS, suspect.since - LEAD_MS),
    } as const;
    const latest = await trail.lookup(lookup);
    if (latest.complete || trail.left() <= 0) return latest;
    // Newest come first, and a kubelet that keeps retrying buries the calls made at boot.
    const oldestAt = latest.events[0]?.at ?? Infinity;
    const to = Math.min(suspect.since + FIRST_MINUTES_MS, oldestAt, suspect.now);
    const first = await trail.lookup({ ...lookup, to });
    return {
      events: [...first.events.filter(({ at }) => at < oldestAt), ...latest.events],
      complete: first.complete && to === oldestAt,
    };
  });

export const machineCollectors: Collectors<MachineEvidence> = {
  async trail(suspect, sources) {
    const { events } = await readOwnCalls(suspect, sources);
    const own = events.filter(({ caller }) => !LOOK_ALIKE.test(caller));
    return maskCalls(own, suspect, sources);
  },

  trailIsWhole: async (suspect, sources) => (await readOwnCalls(suspect, sources)).complete,

  async image({ spec, instance }, sources) {
    if (!spec.imageId && !instance)
      throw new CallError('ec2:DescribeImages', 'skipped', 'Its AMI is not known before the launch.');
    return readImage(spec.imageId, sources);
  },
};

type ImageSources = Pick<EvidenceSources, 'aws' | 'once'>;

const readImages = (ids: readonly string[], { aws, once }: ImageSources) =>
  readEachOnce(once, 'image', ids, (fresh) => describeImages(aws, fresh));

export const readImage = async (id: string, sources: ImageSources): Promise<Image | null> =>
  (await readImages([id], sources))[0] ?? null;

/** Reads these AMIs in one request, so that `readImage` makes none. A failure is left for that to report. */
export async function primeImages(ids: readonly string[], sources: ImageSources): Promise<void> {
  await Promise.allSettled([readImages(ids.filter(Boolean), sources)]);
}
