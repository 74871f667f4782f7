import { beforeEach, expect, it, vi } from 'vitest';
import { gatewayEvent, lambdaContext } from '../../functions/cli/dashboard/gateway.js';
import { createApp } from '../../shared/api/app.js';
import { MAX_BODY_BYTES, MAX_LISTED_EPISODES } from '../../shared/api/limits.js';
import { ROUTES } from '../../shared/api/routes.js';
import { CallError } from '../../shared/model/errors.js';
import { RULES } from '../../shared/rules/registry.js';
import { aFindingFrom, CALLER, expectDocumented, reopened, resolved, startApi, type TestApi } from '../support/api.js';
import { ACCOUNT, aCause } from '../support/builders.js';

let api: TestApi;
beforeEach(async () => {
  api = await startApi();
});

it('serves exactly the routes that the gateway is given, and lets readers change nothing', () => {
  const served = createApp({ table: api.table, log: api.logger })
    .routes.filter(({ method }) => method !== 'ALL')
    .map(({ method, path }) => `${method} ${path.replace(':id', '{id}')}`);
  expect(new Set(served)).toEqual(new Set(ROUTES.map(({ method, path }) => `${method} ${path}`)));
  for (const { method, access } of ROUTES) expect(access).toBe(method === 'GET' ? 'reader' : 'operator');
});

it.each([
  ['/findings?status=closed', 'status: must be one of open, resolved'],
  ['/findings?limit=0', 'limit: must be a whole number from 1 to 200'],
  ['/findings?limit=201', 'limit: must be a whole number from 1 to 200'],
  ['/findings?limit=ten', 'limit: must be a whole number from 1 to 200'],
  ['/findings?account=12&cluster=', 'account: must be an account id of 12 digits; cluster: must not be empty'],
  [`/findings?cluster=${'x'.repeat(256)}`, 'cluster: must be at most 255 characters'],
  ['/findings?since=2026-02-30T00:00:00Z', 'since: must be a time such as 2026-11-03T12:00:00Z'],
  ['/findings?since=2026-11-02T00:00:00Z&until=2026-11-01T00:00:00Z', 'since: must not be after until'],
  ['/findings?clutser=shop', 'clutser: no such parameter'],
  ['/findings?kind=degraded&kind=not-ready', 'kind: must be given only once'],
  ['/findings?cursor=', 'cursor: is not valid for this list and these filters. Use the same filters for every page.'],
  ['/findings/a%23b', 'id: must be an id of letters, digits and hyphens'],
  ['/summary?hours=1.5', 'hours: must be a whole number from 1 to 2160'],
])('names what is wrong with %s', async (target, detail) => {
  expect(await api.call(`GET ${target}`)).toEqual({ status: 400, body: { title: 'Bad Request', status: 400, detail } });
});

it.each([
  ['{"account":', 400, 'body: is not JSON'],
  ['null', 400, 'body: must be an object'],
  [{}, 400, 'account: is required'],
  [{ account: ACCOUNT, force: true }, 400, 'force: no such field'],
  [{ account: 'é'.repeat(MAX_BODY_BYTES / 2) }, 413, 'body: must be at most 16384 bytes'],
])('refuses the body %#', async (body, status, detail) => {
  expect(await api.call('POST /sweeps', body)).toMatchObject({ status, body: { detail } });
});

const sweepRequest = {
  method: 'POST',
  path: '/sweeps',
  query: new URLSearchParams(),
  body: `{"account":"${ACCOUNT}"}`,
};

it.each([
  [
    'another content type',
    { ...gatewayEvent(sweepRequest, CALLER), headers: { host: 'localhost', 'content-type': 'text/plain' } },
    415,
  ],
  ['no caller', gatewayEvent(sweepRequest), 401],
])('refuses a change with %s', async (_, event, status) => {
  const { statusCode, headers, body } = await api.handler(event, lambdaContext());
  expect(statusCode).toBe(status);
  expectDocumented(sweepRequest, { status, contentType: headers['content-type'], body });
});

it('answers an unknown route or method with a problem', async () => {
  const query = new URLSearchParams();
  const contentType = 'application/problem+json';
  expect(await api.gateway({ method: 'GET', path: '/nodes', query })).toMatchObject({ status: 404, contentType });
  expect(await api.gateway({ method: 'DELETE', path: '/findings/f-1', query })).toMatchObject({
    status: 405,
    contentType,
  });
});

it.each([
  [new CallError('dynamodb:Query', 'throttled', 'internal words'), 503],
  [new Error('internal words'), 500],
])('logs a failure of the table, and does not pass it off as an empty list', async (error, status) => {
  const logged = vi.spyOn(api.logger, 'error');
  api.watch.before = () => Promise.reject(error);
  const answer = await api.call('GET /findings');
  expect(answer.status).toBe(status);
  expect(answer.body.detail).not.toContain('internal words');
  expect(logged).toHaveBeenCalledOnce();
  expect(logged.mock.calls[0][1].message).toContain('internal words');
});

it('lists the rules of the registry', async () => {
  const { items } = await api.get('/rules');
  expect(items.map(({ id }) => id)).toEqual(RULES.map(({ id }) => id));
  expect(items[0]).toMatchObject({ cause: RULES[0].cause, why: RULES[0].why });
});

it('shows a finding with its history, and each episode with its own evidence', async () => {
  const first = resolved(aFindingFrom(60), 40);
  const second = reopened(first, 10, { causes: [aCause({ rule: 'network/acl' })] });
  await api.save(first, second);
  expect(await api.get('/findings/f-60')).toMatchObject({
    causes: second.causes,
    history: [{ event: 'opened' }, { event: 'resolved' }, { event: 'reopened' }],
    episodes: [{ episode: 1, resolution: 'joined', rule: 'auth/role-not-mapped' }],
  });
  expect(await api.get('/findings/f-60', { episode: 1 })).toMatchObject({ ...first, latestEpisode: 2 });
  expect((await api.call('GET /findings/f-60?episode=3')).status).toBe(404);
});

it('lists only the latest episodes of a finding that flaps', async () => {
  let finding = resolved(aFindingFrom(60));
  for (let i = 0; i < MAX_LISTED_EPISODES + 3; i++) {
    await api.save(finding);
    finding = resolved(reopened(finding));
  }
  const { episodes } = await api.get('/findings/f-60');
  expect(episodes).toHaveLength(MAX_LISTED_EPISODES);
  expect(episodes[0].episode).toBe(MAX_LISTED_EPISODES + 2);
});
