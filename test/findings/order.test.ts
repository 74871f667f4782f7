import { expect, it } from 'vitest';
import { worstFirst, worstFirstKey } from '../../shared/model/finding-order.js';
import { anAlert } from '../support/alerts.js';
import { aFinding } from '../support/builders.js';

const short = (missing, instanceCount = missing, terminated = 0) => ({
  impact: { joined: 2, expected: 2 + missing, terminated },
  instanceCount,
});

const IN_ORDER = Object.entries({
  '500 that never joined': short(500),
  '60 that cannot be launched': { kind: 'cannot-launch', ...short(60, 0) },
  '9 that are not Ready': { kind: 'not-ready', ...short(9) },
  'one place, tried 300 times': short(1, 300, 299),
  'one, in cluster a': { cluster: 'a' },
  'one, in cluster a-b': { cluster: 'a-b' },
  '40 stale Nodes, a warning': { kind: 'stale-node', severity: 'warning', ...short(0, 40) },
  'a smaller warning': { severity: 'warning', ...short(3) },
  'a silenced outage': { silencedBy: {}, ...short(900) },
  'a resolved outage': { status: 'resolved', ...short(999) },
}).map(([id, overrides]) => aFinding({ id, ...overrides }));

it('puts each finding before all that are less bad, and its key too', () => {
  for (const [i, worse] of IN_ORDER.entries())
    for (const other of IN_ORDER.slice(i + 1)) {
      const results = [worstFirst(worse, other), worstFirst(other, worse), worstFirstKey(worse) < worstFirstKey(other)];
      expect(results, `${worse.id} before ${other.id}`).toEqual([-1, 1, true]);
    }
});

it('lists the findings of an alert in that order', () => {
  const open = IN_ORDER.slice(0, -2);
  expect(anAlert(open.toReversed()).findings.map(({ id }) => id)).toEqual(open.map(({ id }) => id));
});
