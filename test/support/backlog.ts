// Thousands of findings and hundreds of silences, for the tests and the benchmark of notify in a storm.
import { iso, MINUTE_MS } from '../../shared/model/time.js';
import { saveFinding } from '../../shared/store/findings.js';
import { aCause, aFinding, NOW } from './builders.js';

const findingId = (n: number) => `f-${n.toString(16).padStart(12, '0')}`;

/** With `together` they have one cause, and are one event. Without, each has no cause and is an incident of its own. */
export const nthFinding = (n: number, together: boolean, changes = {}) =>
  aFinding({
    id: findingId(n),
    cluster: `team-${n % 200}-cluster-${n}`,
    group: `workers-${n % 7}`,
    severity: n % 5 === 0 ? 'critical' : 'warning',
    causes: together ? [aCause()] : [],
    ...changes,
  });

export async function storeFindings(table, length: number, findingOf: (n: number) => object) {
  const context = { sweepDueAt: table.clock.now(), retentionDays: 90 };
  for (let n = 0; n < length; n++) await saveFinding(table, findingOf(n), undefined, context);
}

/** Exact, and with a star at the end, at the start and on both sides. Every other one matches some of `nthFinding`. */
const MATCHERS = [
  (n) => ({ finding: findingId(n) }),
  (n) => ({ cluster: `gone-${n}` }),
  (n) => ({ cluster: `team-${n % 200}-*`, group: 'workers-1' }),
  (n) => ({ cluster: `staging-${n}-*`, kind: 'never-registered' }),
  (n) => ({ cluster: `*-cluster-${n}` }),
  (n) => ({ ami: `*-v2026${n}` }),
  (n) => ({ cluster: `*cluster-${n}*`, group: 'work*-2' }),
  (n) => ({ cluster: `team-*-cluster-*${n}x*`, account: aFinding().account }),
];

export const nthSilence = (n: number) => ({
  id: `s-${n.toString(16).padStart(12, '0')}`,
  matchers: MATCHERS[n % MATCHERS.length](n),
  author: 'arn:aws:sts::111122223333:assumed-role/on-call/someone',
  reason: 'Upgrade',
  createdAt: iso(NOW - n * MINUTE_MS),
  expiresAt: iso(NOW + 600 * MINUTE_MS),
});
