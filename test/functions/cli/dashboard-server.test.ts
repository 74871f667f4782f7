import { once } from 'node:events';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, beforeEach, expect, it, onTestFinished, vi } from 'vitest';
import { type Dashboard, serveDashboard } from '../../../functions/cli/dashboard/server.js';
import { newToken } from '../../../functions/cli/dashboard/token.js';
import { MAX_BODY_BYTES } from '../../../shared/api/limits.js';
import { type Assets, buildAssets } from '../../support/browser.js';

const send = vi.fn();
const JSON_TYPE = { 'content-type': 'application/json' };
let assets: Assets;
let dashboard: Dashboard;
let port: number;

const serve = (port, token?) =>
  serveDashboard({ send, source: { kind: 'sample', name: '' }, now: () => 0, port, token, assets: assets.url });

beforeAll(async () => {
  assets = await buildAssets();
  dashboard = await serve(0);
  port = Number(new URL(dashboard.url).port);
});
beforeEach(() => {
  send.mockReset().mockResolvedValue({ status: 200, contentType: 'application/json', body: '{"ok":true}' });
});
afterAll(() => Promise.all([dashboard.stop(), assets.remove()]));

/** A body is sent in chunks, without a length. */
async function ask(line, headers = {}, body?) {
  const [method, path] = line.split(' ');
  const outgoing = request({ host: '127.0.0.1', port, method, path, headers, agent: false });
  if (body) outgoing.write(body);
  const [response] = await once(outgoing.end(), 'response');
  return { status: response.statusCode, headers: response.headers, body: await text(response) };
}

it('serves the page on loopback, under a policy that allows nothing from elsewhere', async () => {
  expect(dashboard.url).toBe(`http://127.0.0.1:${port}/`);
  const { status, headers } = await ask('GET /', { host: `localhost:${port}`, 'sec-fetch-site': 'cross-site' });
  expect(status).toBe(200);
  expect(headers['content-security-policy']).toMatch(/^default-src 'none';.*frame-ancestors 'none'/);
  expect(headers['content-security-policy']).not.toMatch(/unsafe|http|\*/);
});

it.each([
  ['GET /api/findings?cluster=a%20b', undefined, { method: 'GET', path: '/findings' }],
  ['POST /api/silences', '{"reason":"é"}', { method: 'POST', path: '/silences', body: '{"reason":"é"}' }],
  ['DELETE /api/silences/s-1', undefined, { method: 'DELETE', path: '/silences/s-1' }],
])('passes on %s', async (line, body, passed) => {
  const headers = { ...JSON_TYPE, origin: `http://127.0.0.1:${port}`, 'sec-fetch-site': 'same-origin' };
  expect(await ask(line, headers, body)).toMatchObject({ status: 200, body: '{"ok":true}' });
  expect(send).toHaveBeenCalledExactlyOnceWith(expect.objectContaining(passed));
});

it.each([
  ['another host', 'GET /api/findings', () => ({ host: `rebound.example:${port}` }), 403],
  ['another host, for the page', 'GET /', () => ({ host: `127.0.0.1.example:${port}` }), 403],
  ['another origin', 'POST /api/silences', () => ({ ...JSON_TYPE, origin: 'https://other.example' }), 403],
  ['another port', 'DELETE /api/silences/s-1', () => ({ origin: `http://127.0.0.1:${port + 1}` }), 403],
  ['an opaque origin', 'GET /api/findings', () => ({ origin: 'null' }), 403],
  ["another site's image tag", 'GET /api/findings', () => ({ 'sec-fetch-site': 'same-site' }), 403],
  ['a form', 'POST /api/silences', () => ({ 'content-type': 'text/plain' }), 415],
  ['a path outside the page', 'GET /api/../../package.json', () => ({}), 404],
])('refuses %s', async (_, line, headers, status) => {
  expect((await ask(line, headers())).status).toBe(status);
  expect(send).not.toHaveBeenCalled();
});

it('refuses a body over the limit', async () => {
  expect((await ask('POST /api/silences', JSON_TYPE, ' '.repeat(MAX_BODY_BYTES + 1))).status).toBe(413);
  expect(send).not.toHaveBeenCalled();
});

it("does not serve a proxy's error page as its own", async () => {
  send.mockResolvedValue({ status: 503, contentType: 'text/html', body: '<h1>Blocked</h1>' });
  expect(await ask('GET /api/findings')).toMatchObject({ status: 503, headers: { 'content-type': 'text/plain' } });
});

it('says so when the port is taken', async () => {
  await expect(serve(port)).rejects.toThrow(`Cannot listen on port ${port}: it is in use.`);
});

it('serves nothing but the page itself without the token, if it has one', async () => {
  const token = newToken();
  const locked = await serve(0, token);
  onTestFinished(locked.stop);
  const at = (path, init?) => fetch(new URL(path, locked.url), init);
  const bearer = (text) => ({ headers: { authorization: `Bearer ${text}` } });
  const refused = await Promise.all([
    at('/source.json'),
    at('/api/findings?token='),
    at('/api/findings', bearer(newToken())),
    at('/api/findings', bearer(token.slice(1))),
    at('/api/findings', { method: 'HEAD' }),
    at('/api/silences', { method: 'POST', headers: JSON_TYPE, body: '{}' }),
    at('/api/silences/s-1', { method: 'DELETE' }),
  ]);
  expect(new Set(refused.map(({ status }) => status))).toEqual(new Set([401]));
  expect(send).not.toHaveBeenCalled();

  const allowed = await Promise.all([at(''), at('/source.json', bearer(token)), at(`/api/rules?token=${token}&a=b`)]);
  expect(allowed.map(({ status, headers }) => [status, headers.get('set-cookie')])).toEqual(Array(3).fill([200, null]));
  expect(String(send.mock.lastCall[0].query)).toBe('a=b');
});
