import { type Finding, KINDS, SEVERITIES } from './finding.js';

/** A finding in any of its forms: whole, as a row of a list, or as the subject of an alert, which may be a gap. */
export interface Rankable
  extends Pick<Finding, 'id' | 'severity' | 'account' | 'region'>,
    Partial<Pick<Finding, 'cluster' | 'group' | 'impact' | 'instanceCount' | 'resolvedAt'>> {
  kind: string;
  status?: Finding['status'];
  silencedBy?: unknown;
}

/**
 * The machines that have failed, are missing or could not be launched. A launch loop counts for the places that it
 * leaves empty, and not for each try, or one machine that has looped for days would outrank the loss of fifty.
 */
function machinesAffected({ impact, instanceCount = 0 }: Pick<Rankable, 'impact' | 'instanceCount'>): number {
  if (!impact) return 0;
  return Math.max(1, impact.expected - impact.joined, instanceCount - (impact.terminated ?? 0));
}

const MAX_COUNT = 999_999_999;

const rankOf = (finding: Rankable): (number | string)[] => [
  finding.status === 'resolved' || finding.resolvedAt ? 2 : finding.silencedBy ? 1 : 0,
  SEVERITIES.indexOf(finding.severity),
  MAX_COUNT - machinesAffected(finding),
  MAX_COUNT - (finding.instanceCount ?? 0),
  (KINDS as readonly string[]).indexOf(finding.kind) + 1,
  finding.account,
  finding.region,
  finding.cluster ?? '',
  finding.group ?? '',
  finding.id,
];

/** The one order of findings: open, then silenced, then resolved; in each by severity, then by machines affected. */
export function worstFirst(a: Rankable, b: Rankable): number {
  const other = rankOf(b);
  for (const [i, mine] of rankOf(a).entries()) {
    const theirs = other[i] ?? mine;
    if (mine !== theirs) return mine < theirs ? -1 : 1;
  }
  return 0;
}

/** Text that sorts as `worstFirst` does, for a cursor. */
export const worstFirstKey = (finding: Rankable): string =>
  rankOf(finding)
    .map((part) => (typeof part === 'number' ? String(part).padStart(String(MAX_COUNT).length, '0') : part))
    .join('\t');
