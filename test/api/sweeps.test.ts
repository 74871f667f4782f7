import { describe, expect, it } from 'vitest';
import { clusterOutcomeText, findingOutcomeText } from '../../shared/model/sweep-status.js';
import { HOUR_MS, MINUTE_MS } from '../../shared/model/time.js';
import { markServed } from '../../shared/store/scopes.js';
import { apiOn, startApi } from '../support/api.js';
import { ACCOUNT, aCoverageRow, aScope, NOW, REGION } from '../support/builders.js';
import { aFleet, watch } from '../support/fleet.js';

const SCOPE = { account: ACCOUNT, region: REGION };

it('says through the pipeline that it still fails, that it could not look, and that it is over', async () => {
  const { fleet, workers, ago, fail } = aFleet();
  const machine = workers.launch(ago(30));
  const { table, home, run, findings } = await watch(fleet);
  const [{ id }] = await findings();
  const api = apiOn(table);
  const place = { account: home.account, region: home.region };
  const read = async () => (await api.get('/sweeps', { ...place, cluster: 'shop' })).items[0];
  async function sweep() {
    await api.post('/sweeps', place);
    expect(await read()).toMatchObject({ state: 'waiting', clusters: [] });
    await run(1);
    const [cluster] = (await read()).clusters;
    return [clusterOutcomeText(cluster), findingOutcomeText(cluster, id)];
  }

  expect((await read()).state).toBe('not-requested');
  expect(await sweep()).toEqual(['still failing: workers', 'still failing']);

  machine.join();
  const allowInstances = fail('ec2:DescribeInstances', 'UnauthorizedOperation');
  expect(await sweep()).toEqual(Array(2).fill('could not look (denied), so it proves nothing'));
  allowInstances();
  expect(await sweep()).toEqual(Array(2).fill('resolved: nodes joined'));
  expect(await sweep()).toEqual(['healthy', 'not failing now']);
});

it('does not call a finding failing whose instance is gone, while its replacement is yet to show', async () => {
  const { fleet, workers, ago } = aFleet();
  const machine = workers.launch(ago(30));
  const { table, home, run } = await watch(fleet);
  const api = apiOn(table);
  machine.terminate();
  workers.launch();
  await api.post('/sweeps', { account: home.account });
  await run(1);
  expect((await api.get('/sweeps', { account: home.account })).items[0].clusters).toMatchObject([
    { cluster: 'shop', outcome: 'still-open' },
  ]);
});

describe('a request', () => {
  async function requested() {
    const api = await startApi();
    await api.swept([aCoverageRow()]);
    api.clock.advance(MINUTE_MS + 400);
    await api.post('/sweeps', SCOPE);
    const serve = (minute, coverage = [aCoverageRow()]) => {
      const servedDueAt = NOW + minute * MINUTE_MS;
      api.clock.advanceTo(servedDueAt + 30_000);
      return markServed(api.table, aScope(), { servedDueAt, sweptAt: api.clock.now(), nextDueAt: 0, coverage });
    };
    return { api, serve, read: async (more = {}) => (await api.get('/sweeps', { ...SCOPE, ...more })).items[0] };
  }

  it('is not answered by a sweep that began before it and ended after it, and is forgotten after an hour', async () => {
    const { api, serve, read } = await requested();
    await serve(1);
    const { state, requestedAt } = await read();
    expect([state, (await read({ since: requestedAt })).state]).toEqual(['waiting', 'waiting']);
    api.clock.advance(5 * MINUTE_MS);
    expect((await read()).state).toBe('overdue');
    await serve(7);
    expect(await read()).toMatchObject({ state: 'swept', sweptAt: '2026-11-03T12:07:30Z' });
    api.clock.advance(HOUR_MS);
    expect((await read()).state).toBe('not-requested');
  });

  it('can be followed although another has come since', async () => {
    const { api, serve, read } = await requested();
    const { requestedAt } = await read();
    await serve(2);
    await api.post('/sweeps', SCOPE);
    expect([(await read()).state, (await read({ since: requestedAt })).state]).toEqual(['waiting', 'swept']);
  });

  it.each([
    [{ status: 'aws-only', reason: 'unreachable' }, 'no findings, but the cluster was only partly seen (unreachable)'],
    [{ undetectable: 'Failed launches.' }, 'no findings, but the cluster was only partly seen'],
    [{ instances: 5, matched: 3 }, 'no findings so far, with 3 of 5 instances joined'],
    [{ status: 'blind', reason: 'error' }, 'could not look (error), so it proves nothing'],
    [{ cluster: 'other' }, 'no such cluster was found'],
  ])('gives no all-clear after a sweep that saw %o', async (row, text) => {
    const { serve, read } = await requested();
    await serve(2, [aCoverageRow(row)]);
    expect(clusterOutcomeText((await read({ cluster: 'shop' })).clusters[0])).toBe(text);
  });

  it('is not found for a region that is not audited', async () => {
    const { api } = await requested();
    expect((await api.call(`GET /sweeps?account=${ACCOUNT}&region=us-east-1`)).status).toBe(404);
  });
});
