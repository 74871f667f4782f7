// What the specs of every kind of group are made of.
import { readImage } from '../evidence/machine.js';
import type { Scope } from '../model/fleet.js';
import type { NodeSpec } from '../model/node-spec.js';
import { ifRead, type Missing } from '../model/reading.js';
import type { PlanSources } from './placement.js';

/** For an answer that came, and does not say what is launched. */
export const unresolvedBy = (call: string, reason: string): Missing => ({ ok: false, call, kind: 'skipped', reason });

export const profileArnOf = (profile: string | undefined, { partition, account }: Scope): string | undefined =>
  !profile || profile.startsWith('arn:') ? profile : `arn:${partition}:iam::${account}:instance-profile/${profile}`;

/** The AMI decides. `family`, an AMI type or family, stands in for one that cannot be read. */
export async function platformOf(
  imageId: string,
  family: string | undefined,
  sources: PlanSources,
): Promise<NodeSpec['platform']> {
  const image = imageId && (await ifRead(() => readImage(imageId, sources)));
  if (image && image.platform === 'windows') return 'windows';
  return /^windows/i.test(image ? image.name : (family ?? '')) ? 'windows' : 'linux';
}
