import { once } from 'node:events';
import { createServer } from 'node:net';
import { createServer as createTlsServer } from 'node:tls';
import { gzipSync } from 'node:zlib';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { CONNECT_TIMEOUT_MS, MAX_BODY_BYTES } from '../../shared/kubernetes/https-get.js';
import { httpsTransport } from '../../shared/kubernetes/https-transport.js';
import { anAuthority } from '../support/certificates.js';
import { freePort, listen, startConnectProxy, startSocksProxy } from '../support/loopback.js';
import { anApiServer, untilTestEnds } from './fakes.js';

const withToken = async () => ({ token: 't0ken' });
const transportTo = ({ url, ca }, overrides = {}) => httpsTransport({ url, ca, ...overrides }, withToken);
const gzipped = (body) => (_, response) => response.setHeader('content-encoding', 'gzip').end(body);

afterEach(() => {
  vi.unstubAllEnvs();
  vi.useRealTimers();
});

it('sends the token, unzips the answer and keeps the connection', async () => {
  const server = await anApiServer({ answer: gzipped(gzipSync('{"né":1}')) });
  const get = transportTo(server, { url: `${server.url}/k8s/clusters/c-1/` });
  expect(await get('/version')).toEqual({ status: 200, body: '{"né":1}' });
  await get('/api/v1/nodes?limit=1');
  const [first, second] = server.requests;
  expect(first).toMatchObject({ token: 't0ken', headers: { 'accept-encoding': 'gzip' } });
  expect(second).toMatchObject({ path: '/k8s/clusters/c-1/api/v1/nodes?limit=1', clientPort: first.clientPort });
});

it('connects again when the kept connection was closed', async () => {
  const server = await anApiServer();
  const get = transportTo(server);
  await get('/version');
  server.hangUp();
  expect((await get('/version')).status).toBe(200);
});

it('does not follow a redirect', async () => {
  const server = await anApiServer({ answer: (_, response) => response.writeHead(302, { location: '/login' }).end() });
  expect((await transportTo(server)('/version')).status).toBe(302);
  expect(server.requests).toHaveLength(1);
});

it.each([
  ["another authority's certificate", async () => ({ ca: (await anAuthority()).ca })],
  ['a certificate that no public authority signed', async () => ({ ca: undefined })],
  ['a certificate for another name', async () => ({ serverName: 'other.test' })],
])('sends nothing to a server with %s, whatever the environment says', async (_, overrides) => {
  vi.stubEnv('NODE_TLS_REJECT_UNAUTHORIZED', '0');
  const server = await anApiServer();
  await expect(transportTo(server, await overrides())('/version')).rejects.toMatchObject({
    kind: 'error',
    message: expect.stringContaining('could not be verified'),
  });
  expect(server.requests).toEqual([]);
});

it('never goes out anonymous', async () => {
  const server = await anApiServer();
  await expect(httpsTransport(server, async () => ({}))('/version')).rejects.toMatchObject({ kind: 'no-credentials' });
  expect(server.requests).toEqual([]);
});

it.each([
  ['sent', (_, response) => response.end(Buffer.alloc(MAX_BODY_BYTES + 1))],
  ['unzipped', (...args) => gzipped(gzipSync(Buffer.alloc(MAX_BODY_BYTES + 1)))(...args)],
])('answers 413 for a body that is too large as %s', async (_, answer) => {
  expect(await transportTo(await anApiServer({ answer }))('/api/v1/nodes')).toEqual({ status: 413, body: '' });
});

it.each([
  ['is cut short', (_, response) => response.write('{"items":[', () => response.destroy())],
  ['is not the gzip that it claims to be', gzipped('plain')],
])('fails when the answer %s', async (_, answer) => {
  await expect(transportTo(await anApiServer({ answer }))('/version')).rejects.toMatchObject({ kind: 'error' });
});

it.each([
  ['demands a client certificate', { requestCert: true }, 'unauthorized'],
  ['offers no cipher that we take', { maxVersion: 'TLSv1.2', ciphers: 'AES128-SHA' }, 'error'],
])('tells a server that %s by its alert', async (_, options, kind) => {
  const { ca, issue } = await anAuthority();
  const { port } = await untilTestEnds(
    listen(createTlsServer({ ...(await issue('CN=api', ['127.0.0.1'])), ...options })),
  );
  await expect(transportTo({ url: `https://127.0.0.1:${port}`, ca })('/version')).rejects.toMatchObject({ kind });
});

it('calls a closed port unreachable', async () => {
  const get = transportTo({ url: `https://127.0.0.1:${await freePort()}` });
  await expect(get('/version')).rejects.toMatchObject({ kind: 'unreachable' });
});

it.each(['server', 'proxy'])('gives up on a silent %s after three seconds, and hangs up', async (role) => {
  const silent = createServer((socket) => socket.resume());
  const { port } = await untilTestEnds(listen(silent));
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  const proxyUrl = role === 'proxy' ? `http://127.0.0.1:${port}` : undefined;
  const outcome = transportTo({ url: `https://127.0.0.1:${port}` }, { proxyUrl })('/version').catch((error) => error);
  const [socket] = await once(silent, 'connection');
  const closed = once(socket, 'close');
  vi.advanceTimersByTime(CONNECT_TIMEOUT_MS);
  expect(await outcome).toMatchObject({ kind: 'unreachable', message: expect.stringContaining('within 3 s') });
  await closed;
});

describe('through a proxy', () => {
  it('honours HTTPS_PROXY, over one tunnel', async () => {
    const server = await anApiServer();
    const proxy = await untilTestEnds(startConnectProxy({ 'api.shop.test:443': server.port }));
    vi.stubEnv('HTTPS_PROXY', proxy.url);
    const get = transportTo(server, { url: 'https://api.shop.test' });
    expect([(await get('/version')).status, (await get('/version')).status]).toEqual([200, 200]);
    expect(proxy.asked).toEqual(['api.shop.test:443']);
  });

  it('honours NO_PROXY', async () => {
    const [server, proxy] = [await anApiServer(), await untilTestEnds(startConnectProxy())];
    vi.stubEnv('HTTPS_PROXY', proxy.url).stubEnv('NO_PROXY', '127.0.0.1');
    expect((await transportTo(server)('/version')).status).toBe(200);
    expect(proxy.asked).toEqual([]);
  });

  it('checks the certificate against the address that was asked for', async () => {
    const server = await anApiServer({ hosts: ['127.0.0.2', 'localhost'] });
    const routes = { '127.0.0.2:443': server.port, '127.0.0.3:443': server.port };
    const { url: proxyUrl } = await untilTestEnds(startConnectProxy(routes));
    expect((await transportTo(server, { url: 'https://127.0.0.2', proxyUrl })('/version')).status).toBe(200);
    await expect(transportTo(server, { url: 'https://127.0.0.3', proxyUrl })('/version')).rejects.toThrow(/verified/);
  });

  it("does not take the proxy's 403 for the cluster's, or show its password", async () => {
    const { port } = await untilTestEnds(startConnectProxy());
    const get = transportTo({ url: 'https://api.shop.test' }, { proxyUrl: `http://me:hunter2@127.0.0.1:${port}` });
    await expect(get('/version')).rejects.toMatchObject({
      kind: 'unreachable',
      message: `Could not connect to api.shop.test through the proxy 127.0.0.1:${port}: it answered HTTP 403.`,
    });
  });

  it('lets a SOCKS proxy resolve the name', async () => {
    const server = await anApiServer();
    const { url: proxyUrl } = await untilTestEnds(startSocksProxy({ 'api.shop.test:443': server.port }));
    expect((await transportTo(server, { url: 'https://api.shop.test', proxyUrl })('/version')).status).toBe(200);
  });
});
