import type { AuditSettings } from '../config/audit-settings.js';
import type { Group, Instance } from '../model/fleet.js';
import { MINUTE_MS } from '../model/time.js';

export const DEFAULT_GRACE_MS = 5 * MINUTE_MS;
const SLOW_BOOT_GRACE_MS = 20 * MINUTE_MS;
const ACCELERATED_GRACE_MS = 10 * MINUTE_MS;
/** Karpenter deletes an instance that has not registered at 15 minutes. */
const KARPENTER_MAX_GRACE_MS = 12 * MINUTE_MS;

const ACCELERATED_TYPE = /^(p|g|gr|dl|inf|trn)\d/;

/** How long the instance may take to join. */
export function graceMs(instance: Instance, cluster: string, group: Group, overrides: AuditSettings['grace']): number {
  const specificity = (entry: AuditSettings['grace'][number]) => (entry.group ? 2 : 0) + (entry.cluster ? 1 : 0);
  const [override] = overrides
    .filter((entry) => (entry.cluster ?? cluster) === cluster && (entry.group ?? group.name) === group.name)
    .sort((a, b) => specificity(b) - specificity(a));
  const ms = override ? override.minutes * MINUTE_MS : usualGraceMs(instance);
  return group.type === 'karpenter' || group.type === 'auto-mode' ? Math.min(ms, KARPENTER_MAX_GRACE_MS) : ms;
}

function usualGraceMs({ platform, type }: Instance): number {
  if (platform === 'windows' || type.includes('.metal')) return SLOW_BOOT_GRACE_MS;
  return ACCELERATED_TYPE.test(type) ? ACCELERATED_GRACE_MS : DEFAULT_GRACE_MS;
}
