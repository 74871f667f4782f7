import { count } from '../text/words.js';
import type { Finding } from './finding.js';
import { traitsOf } from './kinds.js';

/** A finding that has ended keeps its last impact, which is no longer so. */
export function findingImpactText(finding: Pick<Finding, 'kind' | 'impact' | 'status'>): string | undefined {
  const text = impactText(finding);
  return text && finding.status === 'resolved' ? `before it ended, ${text}` : text;
}

/** "9 of 12 joined", for every message and view. Undefined where the finding costs the group nothing. */
export function impactText({ kind, impact }: Pick<Finding, 'kind' | 'impact'>): string | undefined {
  const { joined, expected, others = 0 } = impact;
  const { subject, duringBoot, nodeIsReady, costsCapacity } = traitsOf({ kind });
  if (subject === 'node') return undefined;
  const rest = others > 0 ? `, not counting ${others} starting, unverified or in another finding` : '';
  if (subject === 'group')
    return `${joined < expected ? `${joined} of ${count(expected, 'instance')} running` : `stuck at ${count(joined, 'instance')}`}${rest}`;
  if (joined >= expected) return undefined;
  return `${joined} of ${expected} ${duringBoot ? 'joined' : nodeIsReady ? (costsCapacity ? 'usable' : 'healthy') : 'working'}${rest}`;
}
