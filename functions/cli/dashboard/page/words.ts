import type { CoverageState } from '../../../../shared/api/answers.js';
import type { Severity } from '../../../../shared/model/finding.js';

export type Tone = Severity | CoverageState | 'resolved' | 'silenced';

/** Each has a mark too, so that colour is never the only sign. */
export const TONES: Record<Tone, { title: string; mark: string }> = {
  critical: { title: 'Critical', mark: '✕' },
  warning: { title: 'Warning', mark: '▲' },
  info: { title: 'Info', mark: '●' },
  resolved: { title: 'Resolved', mark: '–' },
  silenced: { title: 'Silenced', mark: '‖' },
  full: { title: 'Full', mark: '✓' },
  'aws-only': { title: 'AWS only', mark: '◐' },
  blind: { title: 'Blind', mark: '?' },
  stale: { title: 'Stale', mark: '?' },
  'not-swept': { title: 'Not swept', mark: '○' },
};

/** Worst first. */
export const GAP_STATES = ['blind', 'stale', 'not-swept', 'aws-only'] as const;

export const accountOf = (place: { account: string; accountName?: string }): string =>
  place.accountName ?? place.account;

/** "2026-11-03 12:00", in UTC as AWS's logs are. */
export const utc = (time: string | number, length: 16 | 19 = 16): string =>
  new Date(time).toISOString().slice(0, length).replace('T', ' ');
