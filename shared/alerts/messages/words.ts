import { type Alert, type AlertSubject, isAllClear } from '../../model/alert.js';
import { RESOLUTION_TEXTS } from '../../model/finding.js';
import { clusterKey } from '../../model/fleet.js';
import { impactText } from '../../model/impact.js';
import type { RiskEnding } from '../../model/risk.js';
import { GAP_KIND } from '../../model/silence.js';
import { NO_GROUP, WHOLE_CLUSTER } from '../../roll-call/membership.js';
import { truncate } from '../../text/truncate.js';
import { count } from '../../text/words.js';
import { findingTraitsOf } from '../subject.js';

const MAX_NAME_CHARS = 64;

type Place = Pick<AlertSubject, 'account' | 'accountName' | 'region' | 'cluster' | 'group'>;

/** The value that all have, if they have the same. */
export function shared<S, T>([first, ...rest]: readonly [S, ...S[]], pick: (subject: S) => T): T | undefined {
  return rest.every((subject) => pick(subject) === pick(first)) ? pick(first) : undefined;
}

const name = (text: string) => truncate(text, MAX_NAME_CHARS);

/** "2026-11-03 12:00 UTC". */
export const utc = (time: string | number): string =>
  `${new Date(time).toISOString().slice(0, 16).replace('T', ' ')} UTC`;

/** The group's name, or nothing for a placeholder such as "no group". */
export const groupOf = ({ group }: Place): string | undefined =>
  group === NO_GROUP.name || group === WHOLE_CLUSTER.name ? undefined : group;

/** "shop/workers", or for a whole region "production eu-west-1". */
export function nameOf(subject: Place): string {
  const { account, accountName, region, cluster } = subject;
  const group = groupOf(subject);
  if (cluster === undefined) return `${name(accountName ?? account)} ${region}`;
  return group ? `${name(cluster)}/${name(group)}` : name(cluster);
}

const ENDINGS: Record<NonNullable<AlertSubject['resolution']>, string> = {
  ...RESOLUTION_TEXTS,
  restored: 'coverage restored',
  removed: 'no longer audited',
};

export const RISK_ENDING_TEXTS: Record<RiskEnding, string> = {
  fixed: 'no longer predicted to fail',
  undecided: 'prediction ended, the settings can no longer be judged, fix unverified',
  'group-removed': 'prediction ended, group deleted or opted out',
  'cluster-deleted': 'prediction ended, cluster deleted',
  'opted-out': 'prediction ended, cluster opted out',
  'not-audited': 'prediction ended, no longer checked, fix unverified',
};

export function endingOf(subject: AlertSubject): string {
  const { resolution } = subject;
  if (resolution === 'terminated' && findingTraitsOf(subject)?.subject === 'group')
    return 'no more launches, fix unverified';
  return resolution ? ENDINGS[resolution] : 'ended';
}

/** Set when its start is not known. An incident that an older version stored has only the kind to tell by. */
export const firstSeenIn = (subject: AlertSubject): string | undefined =>
  subject.firstSeen ?? (findingTraitsOf(subject)?.hasOnset === false ? subject.since : undefined);

export const impactOf = ({ kind, impact }: AlertSubject): string | undefined =>
  impact && kind !== GAP_KIND ? impactText({ kind, impact }) : undefined;

/** "cluster shop", "12 clusters", "2 clusters and 17 account regions". */
export function extentOf(subjects: readonly Place[]): string {
  const distinct = (some: Place[]) => new Set(some.map(clusterKey)).size;
  const clusters = distinct(subjects.filter(({ cluster }) => cluster !== undefined));
  const regions = distinct(subjects.filter(({ cluster }) => cluster === undefined));
  const [{ cluster = '' } = {}] = subjects;
  if (clusters === 1 && !regions) return `cluster ${name(cluster)}`;
  return [clusters && count(clusters, 'cluster'), regions && count(regions, 'account region')]
    .filter(Boolean)
    .join(' and ');
}

/** The word in front of the title, in capitals. */
export function labelOf({ type, severity, findings, recovery, risks = [] }: Alert): string {
  if (type === 'risk-ended') return risks.every(({ ending }) => ending === 'fixed') ? 'RESOLVED' : 'CLOSED';
  if (recovery && findings.some(({ resolvedAt }) => !resolvedAt)) return 'UPDATE';
  if (type === 'resolved' || recovery) return findings.every(isAllClear) ? 'RESOLVED' : 'CLOSED';
  return (type === 'summary' || type === 'test' ? type : severity).toUpperCase();
}
