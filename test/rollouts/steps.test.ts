import { expect, it } from 'vitest';
import { unrecordedIn } from '../../shared/launches/history.js';
import { DAY_MS, HOUR_MS, iso, MINUTE_MS, SECOND_MS } from '../../shared/model/time.js';
import { MAX_ROWS_WITH_STEPS, stepMsOf } from '../../shared/rollouts/steps.js';
import { startApi } from '../support/api.js';
import { ACCOUNT, aCoverageRow, NOW, REGION } from '../support/builders.js';
import { sweptWithLaunches } from '../support/stored-launches.js';
import { launches } from './support.js';

const hoursAgo = (hours) => NOW - hours * HOUR_MS;

it.each([
  ['two hours, asked for a moment ago', { from: hoursAgo(2) - SECOND_MS }, 24, 5 * MINUTE_MS],
  ['a moment', { from: NOW }, 30, MINUTE_MS],
  ['an hour that is stored as sums', { from: hoursAgo(5), to: hoursAgo(4) }, 30, HOUR_MS],
  ['a week', { from: hoursAgo(168) }, 30, 6 * HOUR_MS],
  ['90 days', { from: NOW - 90 * DAY_MS }, 30, 3 * DAY_MS],
])('steps through %s', (_, window, steps, stepMs) => {
  expect(stepMsOf(window, steps, NOW)).toBe(stepMs);
});

it.each([
  [{ reason: 'before-first-look', from: 15, to: 20 }, true],
  [{ reason: 'before-first-look', to: 19 }, false],
  [{ reason: 'blind', from: 10, to: 20 }, true],
  [{ reason: 'blind', from: 11, to: 30 }, false],
  [{ reason: 'blind', from: 0, to: 30, cluster: 'other' }, false],
  [{ reason: 'aws-only' }, false],
])('finds the period from 10 to 20 unrecorded in %j: %s', (spot, isUnrecorded) => {
  const place = { account: ACCOUNT, region: REGION, cluster: 'shop' };
  expect(unrecordedIn([{ ...place, ...spot }])(place, 10, 10)).toBe(isUnrecorded);
});

const api = await startApi();
await sweptWithLaunches(
  api,
  ['shop', 'late', 'a,*', 'a,b'].map((cluster) => aCoverageRow({ cluster })),
  [
    launches(40, { launchedAt: hoursAgo(9) }),
    launches(8, { launchedAt: hoursAgo(5), outcome: 'failed' }),
    launches(2, { launchedAt: hoursAgo(5) }),
    launches(30, { launchedAt: hoursAgo(5), cluster: 'late' }),
    launches(9, { launchedAt: hoursAgo(7), cluster: 'late' }),
    launches(1, { launchedAt: hoursAgo(1), cluster: 'a,*', outcome: 'failed' }),
    ...Array.from({ length: 30 }, (_, n) =>
      launches(1, { launchedAt: hoursAgo(1), cluster: 'a,b', type: `t${n}.small` }),
    ),
  ],
  { late: [{ reason: 'before-first-look', to: hoursAgo(2) }] },
);
const joins = (query) => api.get('/joins', { since: iso(hoursAgo(12)), steps: 12, ...query });

it('marks the step that differs, and takes no rate from launches that only outlived their time', async () => {
  const { overTime } = await joins();
  const gists = overTime.total.map((step) => [
    step.from,
    step.launched,
    step.unrecorded,
    step.readyPercent,
    ...step.differs,
  ]);
  expect(gists).toEqual([
    [iso(hoursAgo(9)), 40, 0, 100],
    [iso(hoursAgo(7)), 9, 9, undefined],
    [iso(hoursAgo(5)), 40, 30, 20, 'fails-more'],
    [iso(hoursAgo(1)), 31, 0, 96.77],
  ]);
  expect(overTime).toMatchObject({ stepSeconds: 3600, rows: [{ steps: overTime.total }] });
});

it('gives steps for the first rows, and leaves the rest of the answer as it is without them', async () => {
  const { overTime, ...rest } = await joins({ by: 'type' });
  expect(rest).toEqual(await joins({ by: 'type', steps: undefined }));
  expect(rest.rows).toHaveLength(31);
  expect(overTime.rows.map(({ key }) => key)).toEqual(rest.rows.slice(0, MAX_ROWS_WITH_STEPS).map(({ key }) => key));
});

it('takes an exact name for neither a list nor a pattern', async () => {
  expect(await joins({ exactCluster: 'a,*' })).toMatchObject({ total: { launched: 1 }, missingClusters: [] });
  expect(await joins({ exactCluster: 'a*' })).toMatchObject({ total: { launched: 0 }, missingClusters: ['a*'] });
});

it.each([
  [{ by: 'day' }, 'steps: cannot be given with by=day'],
  [{ steps: 121 }, 'steps: must be a whole number from 1 to 120'],
])('refuses %j', async (query, message) => {
  await expect(joins(query)).rejects.toThrow(message);
});
