import { beforeEach, expect, it, vi } from 'vitest';
import * as limits from '../../shared/api/limits.js';
import { aFindingFrom, reopened, resolved, startApi, type TestApi } from '../support/api.js';
import { aCause } from '../support/builders.js';

vi.spyOn(limits, 'MAX_SUMMARY_ITEMS', 'get').mockReturnValue(5);
vi.spyOn(limits, 'MAX_HISTORIES_READ', 'get').mockReturnValue(1);

let api: TestApi;
beforeEach(async () => {
  api = await startApi();
});

it('counts open findings by severity, cluster and firm cause', async () => {
  await api.save(
    aFindingFrom(1, { instanceCount: 300 }),
    aFindingFrom(2, { region: 'us-east-1' }),
    aFindingFrom(3, { severity: 'warning', causes: [aCause({ confidence: 'possible' })] }),
    resolved(aFindingFrom(4)),
  );
  expect(await api.get('/summary')).toMatchObject({
    truncated: false,
    open: { total: 3, critical: 2, warning: 1, info: 0, instances: 302 },
    clusters: [
      { region: 'eu-west-1', cluster: 'shop', critical: 1, warning: 1 },
      { region: 'us-east-1', cluster: 'shop', critical: 1, warning: 0 },
    ],
    causes: [
      { rule: 'auth/role-not-mapped', findings: 2, clusters: 2 },
      { rule: null, findings: 1, clusters: 1 },
    ],
  });
});

it('lists clusters and causes by their worst finding, and the silenced last', async () => {
  const on = (cluster, rule, instanceCount) => ({ cluster, instanceCount, causes: [aCause({ rule })] });
  await api.save(
    aFindingFrom(1, on('small-a', 'a/common', 1)),
    aFindingFrom(2, on('small-b', 'a/common', 1)),
    aFindingFrom(3, on('silenced', 'a/known', 900)),
    aFindingFrom(4, on('large', 'a/rare', 500)),
  );
  await api.post('/silences', { matchers: { cluster: 'silenced' }, reason: 'Known', durationMinutes: 60 });
  const { clusters, causes } = await api.get('/summary');
  expect(clusters.map(({ cluster }) => cluster)).toEqual(['large', 'small-a', 'small-b', 'silenced']);
  expect(causes.map(({ rule, worstClusters }) => [rule, ...worstClusters.map(({ cluster }) => cluster)])).toEqual([
    ['a/rare', 'large'],
    ['a/common', 'small-a', 'small-b'],
    ['a/known', 'silenced'],
  ]);
});

it('counts a finding in each step of each of its episodes, and not between them', async () => {
  await api.save(reopened(resolved(aFindingFrom(48), 37), 9), resolved(aFindingFrom(900, { severity: 'info' }), 52));
  const { trend } = await api.get('/summary', { hours: 4 });
  expect(trend.truncated).toBe(false);
  const lastHour = trend.steps.slice(-12);
  expect(lastHour[0]).toMatchObject({ from: '2026-11-03T11:05:00Z', to: '2026-11-03T11:10:00Z' });
  expect(lastHour.map(({ critical }) => critical).join('')).toBe('011100000111');
  expect(lastHour.map(({ info }) => info).join('')).toBe('100000000000');
});

const six = [1, 2, 3, 4, 5, 6].map((minutes) => aFindingFrom(minutes));

it.each([
  ['open findings', six, true],
  ['resolved findings', six.map((finding) => resolved(finding)), false],
  ['histories', six.slice(0, 2).map((finding) => reopened(resolved(finding))), false],
])('says that it was cut when there are too many %s', async (_, findings, truncated) => {
  await api.save(...findings);
  expect(await api.get('/summary')).toMatchObject({ truncated, trend: { truncated: true } });
  expect(api.watch.itemsRead).toBeLessThanOrEqual(5);
});
