import type { Finding } from './finding.js';
import { traitsOf } from './kinds.js';

type Dated = Pick<Finding, 'kind' | 'failingSince' | 'openedAt' | 'startUnknown'>;

/** When Rollcall first saw a failure whose start is not known. Undefined when `failingSince` is its start. */
export function firstSeenOf({ kind, failingSince, openedAt, startUnknown }: Dated): string | undefined {
  if (!traitsOf({ kind }).hasOnset) return failingSince;
  // A failure with no time of its own is dated from the sweep that opened it.
  return startUnknown || failingSince === openedAt ? openedAt : undefined;
}

/** The time to give for a failure, under the only label that is true of it. */
export function startOf(finding: Dated): { label: 'Began' | 'First seen'; at: string } {
  const firstSeen = firstSeenOf(finding);
  return firstSeen ? { label: 'First seen', at: firstSeen } : { label: 'Began', at: finding.failingSince };
}
