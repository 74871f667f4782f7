import { beforeEach, expect, it } from 'vitest';
import { collect } from '../../shared/api/client.js';
import { STALE_AFTER_MINUTES } from '../../shared/api/limits.js';
import { MINUTE_MS } from '../../shared/model/time.js';
import { addScope, getScope } from '../../shared/store/scopes.js';
import { startApi, type TestApi } from '../support/api.js';
import { ACCOUNT, aCoverageRow, aScope, NOW, REGION } from '../support/builders.js';

let api: TestApi;
beforeEach(async () => {
  api = await startApi();
  await api.swept([aCoverageRow(), aCoverageRow({ cluster: 'private', status: 'aws-only', reason: 'unreachable' })]);
  await api.swept([], { region: 'us-east-1' });
  await addScope(api.table, aScope({ region: 'us-west-2' }));
});

const rows = async (query = {}) =>
  (await collect(api.items('/coverage', query))).map((row) => `${row.cluster ?? row.region} ${row.status}`);

it('shows a scope that was never swept as such, and nothing for one without clusters', async () => {
  expect(await rows({ limit: 1 })).toEqual(['private aws-only', 'shop full', 'us-west-2 not-swept']);
  expect(await api.get('/summary')).toMatchObject({ scopes: 3, coverage: { full: 1, 'aws-only': 1, 'not-swept': 1 } });
});

it('stops calling anything covered once its sweep is overdue', async () => {
  await api.clock.sleep((5 + STALE_AFTER_MINUTES) * MINUTE_MS);
  expect(await rows({ status: 'stale' })).toEqual([]);
  await api.clock.sleep(1);
  expect(await rows()).toEqual(['private stale', 'shop stale', 'us-east-1 stale', 'us-west-2 not-swept']);
  expect(await rows({ cluster: 'shop' })).toEqual(['shop stale', 'us-east-1 stale', 'us-west-2 not-swept']);
  const { items } = await api.get('/coverage', { cluster: 'shop', region: REGION });
  expect(items).toMatchObject([{ lastStatus: 'full', sweptAt: '2026-11-03T12:00:00Z' }]);
  expect((await api.get('/summary')).coverage).toMatchObject({ full: 0, stale: 3 });
});

it('filters by account and region', async () => {
  expect(await rows({ account: ACCOUNT, region: 'us-west-2' })).toEqual(['us-west-2 not-swept']);
  expect(await rows({ account: '444455556666' })).toEqual([]);
});

it('keeps what was not read under the filters of the cluster and region that it may hold', async () => {
  const place = { account: '444455556666' };
  const blind = (region) => aCoverageRow({ ...place, region, cluster: undefined, status: 'blind' });
  await api.swept([blind(REGION), blind('all')], place);
  expect(await rows({ cluster: 'shop' })).toEqual(['shop full', 'us-west-2 not-swept', 'all blind', 'eu-west-1 blind']);
  expect(await rows({ cluster: 'shop', region: 'us-east-1' })).toEqual(['all blind']);
  expect(await rows({ cluster: 'shop', account: ACCOUNT, region: REGION })).toEqual(['shop full']);
});

it('counts a cluster that was partly read as a gap, with its fix, and leaves its status', async () => {
  const partly = { cluster: 'partly', undetectable: 'Groups that cannot launch.', fix: 'Allow it.' };
  await api.swept([aCoverageRow(partly)], { region: 'eu-north-1' });
  expect(await api.get('/summary')).toMatchObject({
    coverage: { full: 2 },
    gaps: { total: 3, partlyRead: 1, worst: [{ status: 'not-swept' }, { status: 'aws-only' }, partly] },
  });
});

it('keeps such clusters as gaps in a scope whose rows are too long to store', async () => {
  const partly = (_, i) => aCoverageRow({ cluster: `c-${i}`, undetectable: 'Groups.', fix: 'x'.repeat(40_000) });
  await api.swept(Array.from({ length: 10 }, partly), { region: 'eu-north-1' });
  expect((await api.get('/summary')).gaps.partlyRead).toBe(10);
});

it('asks for a sweep of one region, or of all that an account has', async () => {
  const scope = { account: ACCOUNT, region: REGION };
  expect(await api.call('POST /sweeps', scope)).toEqual({ status: 202, body: { requested: [scope] } });
  expect((await getScope(api.table, scope)).requestedAt).toBe(NOW);
  expect((await getScope(api.table, { ...scope, region: 'us-east-1' })).requestedAt).toBeUndefined();
  expect((await api.post('/sweeps', { account: ACCOUNT })).requested).toHaveLength(3);
});

it.each([{ account: '444455556666' }, { account: ACCOUNT, region: 'eu-north-1' }])(
  'does not sweep %o',
  async (body) => {
    expect((await api.call('POST /sweeps', body)).status).toBe(404);
    expect((await api.get('/summary')).scopes).toBe(3);
  },
);
