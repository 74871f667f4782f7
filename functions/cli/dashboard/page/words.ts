import type { CoverageRow } from '../../../../shared/api/answers.js';
import { type CoverageLevel, levelOf } from '../../../../shared/api/gaps.js';
import type { CoverageReason } from '../../../../shared/model/coverage.js';
import type { Cause, Severity } from '../../../../shared/model/finding.js';

export type Tone = Severity | CoverageLevel | 'resolved' | 'silenced';

/** Each has a mark too, so that colour is never the only sign. */
export const TONES: Record<Tone, { title: string; mark: string }> = {
  critical: { title: 'Critical', mark: '✕' },
  warning: { title: 'Warning', mark: '▲' },
  info: { title: 'Info', mark: '●' },
  resolved: { title: 'Resolved', mark: '–' },
  silenced: { title: 'Silenced', mark: '‖' },
  full: { title: 'Fully covered', mark: '✓' },
  'aws-only': { title: 'AWS only', mark: '◐' },
  'partly-read': { title: 'Partly read', mark: '◕' },
  blind: { title: 'Blind', mark: '?' },
  stale: { title: 'Stale', mark: '?' },
  'not-swept': { title: 'Not swept', mark: '○' },
};

const GAP_TEXTS: Record<CoverageLevel, string> = {
  blind: 'Could not be audited, so any failure can be missed',
  stale: 'The sweep is overdue, so new failures are missed',
  'not-swept': 'No sweep has finished yet',
  'aws-only': 'Nodes cannot be read, so most failures can be missed',
  'partly-read': 'A read failed, so some failures can be missed',
  full: 'Fully covered',
};

export const REASON_TEXTS: Record<CoverageReason, string> = {
  unauthorized: "The cluster does not accept Rollcall's role.",
  forbidden: "The cluster's RBAC does not let Rollcall read.",
  unreachable: 'The API server cannot be reached.',
  'no-credentials': 'Rollcall has no credentials for the cluster.',
  'role-not-assumable': 'The member role cannot be assumed.',
  denied: 'AWS denied a call.',
  error: 'A call failed.',
};

export const gapText = (row: CoverageRow): string => GAP_TEXTS[levelOf(row)];

export const accountOf = (place: { account: string; accountName?: string }): string =>
  place.accountName ?? place.account;

/** `region` may stand for several. */
export const placeText = (place: { account: string; accountName?: string; region: string; team?: string }): string =>
  [accountOf(place), place.region, place.team].filter(Boolean).join(' · ');

/** Away from its page, a cause that is not certain says so itself. */
export const causeText = ({ confidence, summary }: Pick<Cause, 'confidence' | 'summary'>): string =>
  ({ confirmed: '', likely: 'Likely: ', possible: 'Possible: ' })[confidence] + summary;

export const byName = new Intl.Collator('en', { numeric: true }).compare;

/** "2026-11-03 12:00", in UTC as AWS's logs are. */
export const utc = (time: string | number, length: 16 | 19 = 16): string =>
  new Date(time).toISOString().slice(0, length).replace('T', ' ');
