import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { awaitVerdict } from '../../functions/cli/rollouts/wait.js';
import { CallError } from '../../shared/model/errors.js';
import { MINUTE_MS } from '../../shared/model/time.js';
import { steppedClock } from '../../shared/replay/clock.js';
import { judgeRollout } from '../../shared/rollouts/gate.js';
import { rolloutOf } from '../../shared/rollouts/rollout.js';
import { ACCOUNT, aCoverageRow, minutesAgo, NOW, REGION } from '../support/builders.js';
import { AMI, AMI_NAME, aHistory, launches } from './support.js';

const LIMITS = { minReady: 5, maxFailed: { percent: 10 } };
const [PASS, FAIL, WAIT] = ['pass', 'fail', 'too-little-evidence'];

const ready = launches;
const [failed, pending, unknown, excused] = ['failed', 'pending', 'unknown', 'excused'].map(
  (outcome) => (count, more?) => launches(count, { outcome, ...more }),
);
const notReady = (count) => ready(count, { lapse: 'faltering', kind: 'not-ready' });
const registered = { registerSeconds: 50 };
const slow = (count) => ready(count, { readySeconds: 181 });

const judged = (records, { limits = {}, question = {}, ...history } = {}) =>
  judgeRollout(rolloutOf(aHistory(records, history), { ami: AMI, ...question }), { ...LIMITS, ...limits });

describe('the gate', () => {
  it.each([
    ['enough are Ready', [ready(5), excused(9)], PASS],
    ['too few are', [ready(4)], WAIT],
    ['failures are at the limit', [ready(9), failed(1)], PASS],
    ['failures are over it', [ready(8), failed(1)], FAIL],
    ['failures are over it, whatever else joins', [failed(1)], FAIL],
    ['failures are over it, unless those that are starting join', [ready(5), failed(1), pending(4)], WAIT],
    ['one that is starting could decide it', [ready(8), pending(1)], WAIT],
    ['one that is starting could not', [ready(9), pending(1)], PASS],
    ['one that was not seen could decide it', [ready(8), unknown(1)], WAIT],
    ['those that were Ready cannot be seen now', [ready(9, { lapse: 'unconfirmed' })], WAIT],
    ['one is not yet usable', [ready(8), ready(1, { lapse: 'faltering' })], WAIT],
    ['one joined and was lost', [ready(8), ready(1, { lapse: 'lost', endedAt: NOW })], FAIL],
    ['one joined and is NotReady', [ready(8), notReady(1)], FAIL],
    ['the failures are of another AMI', [ready(5), failed(9, { ami: 'ami-0fedcba987654321f' })], PASS],
    ['the failures are from before the window', [ready(5), failed(9, { launchedAt: minutesAgo(2000) })], PASS],
    ['nothing launched', [], WAIT],
  ])('when %s', (_, records, verdict) => {
    expect(judged(records).verdict).toBe(verdict);
  });

  it.each([
    [{ maxFailed: { percent: 7 } }, [ready(93), failed(7)], PASS],
    [{ minReady: 20 }, [ready(1), failed(2)], WAIT],
    [{ minReady: 20 }, [ready(1), failed(3)], FAIL],
    [{ maxFailed: { launches: 2 } }, [ready(5), failed(2)], PASS],
    [{ maxFailed: { launches: 0 } }, [ready(500), failed(1)], FAIL],
    [{ maxP95Seconds: 180 }, [ready(19), slow(1)], PASS],
    [{ maxP95Seconds: 180 }, [ready(18), slow(1)], FAIL],
    [{ maxP95Seconds: 180 }, [ready(19), slow(1), pending(1)], WAIT],
    [{ maxP95Seconds: 180 }, [ready(4), ready(9, { readySeconds: undefined })], WAIT],
    [{ maxP95Seconds: 180 }, [ready(6), ready(4, { readySeconds: undefined })], WAIT],
    [{ maxP95Seconds: 180 }, [ready(6, registered), ready(4, { ...registered, readySeconds: undefined })], PASS],
    [{ maxP95Seconds: 180 }, [ready(6), slow(1), ready(13, { readySeconds: undefined })], WAIT],
    [{ maxP95Seconds: 180, minReady: 20 }, [slow(1)], WAIT],
    [{ maxP95Seconds: 180, minReady: 20 }, [slow(2)], FAIL],
  ])('with the limits %j (%#)', (limits, records, verdict) => {
    expect(judged(records, { limits }).verdict).toBe(verdict);
  });

  it.each([
    [{ reason: 'blind' }, {}, WAIT],
    [{ reason: 'not-swept' }, {}, WAIT],
    [{ reason: 'blind' }, { cluster: ['shop'] }, WAIT],
    [{ reason: 'blind', cluster: 'ledger' }, { team: '*' }, WAIT],
    [{ reason: 'blind', cluster: 'ledger' }, { cluster: ['sh*'] }, PASS],
    [{ reason: 'blind', region: 'us-east-1' }, { region: REGION }, PASS],
    [{ reason: 'blind', to: minutesAgo(10) }, {}, WAIT],
    [{ reason: 'blind', to: minutesAgo(300) }, {}, PASS],
    [{ reason: 'aws-only', cluster: 'ledger' }, {}, PASS],
    [{ reason: 'before-first-look', to: minutesAgo(10) }, { cluster: ['shop', 'shpo'] }, WAIT],
  ])('with the blind spot %j and the filter %j', (spot, question, verdict) => {
    const blindSpots = [{ account: ACCOUNT, region: REGION, ...spot }];
    expect(judged([ready(5, { team: 'web' })], { blindSpots, question }).verdict).toBe(verdict);
    expect(judged([failed(5, { team: 'web' })], { blindSpots, question }).verdict).toBe(FAIL);
  });

  it('takes a name for the release in every region, and doubts an AMI that has none', () => {
    const elsewhere = { ami: 'ami-0fedcba987654321f', region: 'us-east-1' };
    const verdictWith = (...more) => judged([ready(3), ...more], { question: { ami: AMI_NAME } }).verdict;
    expect(verdictWith(ready(2, elsewhere))).toBe(PASS);
    expect(verdictWith(ready(2), failed(1, elsewhere))).toBe(FAIL);
    expect(verdictWith(ready(2), failed(1, { amiName: undefined }))).toBe(FAIL);
    expect(verdictWith(ready(2), failed(1, { ...elsewhere, amiName: undefined }))).toBe(WAIT);
    expect(verdictWith(ready(2, { ...elsewhere, amiName: undefined }))).toBe(WAIT);
  });

  it.each([
    [60, PASS],
    [181, WAIT],
    [undefined, WAIT],
  ])('doubts an AMI with no name whose nodes took %s seconds', (readySeconds, verdict) => {
    const unnamed = ready(5, { ami: 'ami-0fedcba987654321f', amiName: undefined, readySeconds });
    const asked = { question: { ami: AMI_NAME }, limits: { maxP95Seconds: 180 } };
    expect(judged([ready(5), unnamed], asked).verdict).toBe(verdict);
  });

  it('says what was launched when the name is not known', () => {
    expect(judged([ready(5)], { question: { ami: 'v20261102' } }).reasons).toEqual([
      `No instance of this AMI has been seen to launch. These were launched: ${AMI_NAME}.`,
    ]);
  });

  it('lists what cannot be detected in the clusters that the AMI has reached', () => {
    const coverage = ['shop', 'ledger'].map((cluster) => aCoverageRow({ cluster, undetectable: 'Pods.' }));
    expect(rolloutOf(aHistory([ready(1)], { coverage }), { ami: AMI }).undetectable).toEqual(['In shop: Pods.']);
  });

  it('gives no verdict that the undecided launches could overturn', () => {
    const few = fc.nat(6);
    fc.assert(
      fc.property(fc.nat(40), few, few, few, few, fc.nat(40), (good, late, bad, joins, fails, percent) => {
        const limits = { maxFailed: { percent }, maxP95Seconds: 180 };
        const known = [ready(good), slow(late % 3), failed(bad)];
        const { verdict } = judged([...known, pending(joins), unknown(fails)], { limits });
        const ends = [ready(joins), slow(joins)].map((some) => judged([...known, some, failed(fails)], { limits }));
        if (verdict !== WAIT) expect(ends.map((end) => end.verdict)).toEqual([verdict, verdict]);
      }),
      { seed: 13, numRuns: 150 },
    );
  });
});

describe('waiting', () => {
  const outage = (kind) => new CallError('execute-api:Invoke', kind, 'GET /rollout got 503.');

  /** One look a minute. The last is repeated. */
  async function waited(looks, minutes = 5) {
    const clock = steppedClock(NOW);
    const minute = () => (clock.now() - NOW) / MINUTE_MS;
    async function read(splitAt) {
      const look = looks[Math.min(minute(), looks.length - 1)];
      if (look instanceof Error) throw look;
      return rolloutOf(aHistory(look, { to: clock.now() }), { ami: AMI, splitAt: splitAt && Date.parse(splitAt) });
    }
    const wait = { read, clock, limits: LIMITS, waitMs: minutes * MINUTE_MS, everyMs: MINUTE_MS, onWait() {} };
    return `${(await awaitVerdict(wait)).verdict} after ${minute()}`;
  }

  const since = { launchedAt: NOW + 1 };

  it.each([
    ['ends at a pass', [[pending(5)], [ready(5)]], 'pass after 1'],
    ['ends at a failure', [[pending(5)], [pending(3), failed(2)]], 'fail after 1'],
    ['ends when the time is up', [[pending(5)]], 'too-little-evidence after 5'],
    ['outlasts errors', [outage('error'), outage('throttled'), outage('unreachable'), [ready(5)]], 'pass after 3'],
    [
      'waits for credentials to be renewed',
      [[pending(5)], outage('denied'), outage('no-credentials'), [ready(5)]],
      'pass after 3',
    ],
    ['decides nothing without a last look', [[ready(5), notReady(1)], outage('error')], 'too-little-evidence after 5'],
    ['lets a NotReady node recover', [[ready(5), notReady(1)], [ready(6)]], 'pass after 1'],
    ['counts one that does not', [[ready(5), notReady(1)]], 'fail after 5'],
    [
      'passes a pool that always has something starting',
      [
        [ready(5), pending(2)],
        [ready(7), pending(2, since)],
      ],
      'pass after 1',
    ],
    [
      'does not leave out a later failure',
      [
        [ready(5), pending(2)],
        [ready(7), pending(9, since), failed(1, since)],
      ],
      'too-little-evidence after 5',
    ],
  ])('%s', async (_, looks, outcome) => {
    expect(await waited(looks)).toBe(outcome);
  });

  it('throws an error that waiting cannot cure, or when it never saw anything', async () => {
    await expect(waited([outage('denied'), [ready(5)]])).rejects.toThrow('503');
    await expect(waited([outage('error')])).rejects.toThrow('503');
  });
});
