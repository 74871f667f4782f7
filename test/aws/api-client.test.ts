import { createServer } from 'node:net';
import { expect, it, onTestFinished, vi } from 'vitest';
import { apiClient } from '../../shared/api/client.js';
import { regionOfApi, signedTransport } from '../../shared/aws/api-client.js';
import { liveAws } from '../../shared/aws/live.js';
import { steppedClock } from '../../shared/replay/clock.js';
import { NOW } from '../support/builders.js';
import { startGateway } from '../support/gateway.js';
import { freePort, listen } from '../support/loopback.js';

const answer = (status, body) => ({ status, contentType: 'application/json', body });
const clientOf = (url) =>
  apiClient(signedTransport({ ...liveAws(), clock: steppedClock(NOW) }, new URL(url), 'eu-west-1'));

async function connect(send, secret?) {
  const gateway = await startGateway(send, secret);
  onTestFinished(gateway.stop);
  return clientOf(gateway.url);
}

it('signs queries and bodies that need escaping', async () => {
  const awkward = "a b+c&d=*é'(~)/";
  const api = await connect(({ query, body }) => answer(200, body ?? JSON.stringify(Object.fromEntries(query))));
  expect(await api.get('/findings', { limit: 5, cluster: awkward, ami: undefined })).toEqual({
    cluster: awkward,
    limit: '5',
  });
  expect(await api.post('/silences', { reason: awkward })).toEqual({ reason: awkward });
});

it('names the policy that a refused caller lacks', async () => {
  const api = await connect(() => answer(200, '{}'), 'another secret');
  await expect(api.get('/findings')).rejects.toMatchObject({
    kind: 'denied',
    message: expect.stringContaining('reader policy'),
  });
  await expect(api.delete('/silences/s-1')).rejects.toThrow('operator policy');
});

it('waits out throttling, but not for ever', async () => {
  const throttled = answer(429, '{"message":"Too Many Requests"}');
  const send = vi
    .fn()
    .mockReturnValueOnce(throttled)
    .mockReturnValueOnce(answer(200, '{"ok":true}'))
    .mockReturnValue(throttled);
  const api = await connect(send);
  expect(await api.get('/rules')).toEqual({ ok: true });
  await expect(api.get('/rules')).rejects.toMatchObject({ kind: 'throttled' });
});

it('tells an API that is not there from one that is something else', async () => {
  await expect(clientOf(`http://127.0.0.1:${await freePort()}`).get('/rules')).rejects.toMatchObject({
    kind: 'unreachable',
  });
  await expect((await connect(() => answer(200, '<html>'))).get('/rules')).rejects.toThrow('did not answer in JSON');
});

it.each([
  ['https://a1.execute-api.us-gov-west-1.amazonaws.com', 'us-gov-west-1'],
  ['https://a1.execute-api.cn-north-1.amazonaws.com.cn', 'cn-north-1'],
  ['https://rollcall.example.com', undefined],
])('reads the region of %s', (url, region) => {
  expect(regionOfApi(new URL(url))).toBe(region);
});

it.each([
  ['hangs up', (socket) => socket.on('data', () => socket.destroy()), 'closed before the answer was complete'],
  [
    'stops halfway',
    (socket) => socket.on('data', () => socket.end('HTTP/1.1 200 OK\r\ncontent-length: 9\r\n\r\n{')),
    'may have been made',
  ],
  ['is not HTTP', (socket) => socket.on('data', () => socket.end('SSH-2.0\r\n')), 'speaks another protocol'],
])('names a server that %s', async (_, serve, words) => {
  const { port, stop } = await listen(createServer(serve));
  onTestFinished(stop);
  await expect(clientOf(`http://127.0.0.1:${port}`).post('/sweeps', {})).rejects.toThrow(
    new RegExp(`^No answer from the findings API at 127.0.0.1:${port}: .*${words}`),
  );
});

it('names the proxy, and not its password', async () => {
  const proxy = `127.0.0.1:${await freePort()}`;
  vi.stubEnv('HTTP_PROXY', `http://me:hunter2@${proxy}`);
  onTestFinished(() => void vi.unstubAllEnvs());
  await expect(clientOf(`http://${proxy}`).get('/rules')).rejects.toThrow(
    `through the proxy ${proxy}: the connection was refused`,
  );
});

it('gives up on a TLS handshake that stalls', async () => {
  const deadline = new AbortController();
  const timeout = vi.spyOn(AbortSignal, 'timeout').mockReturnValue(deadline.signal);
  onTestFinished(() => timeout.mockRestore());
  const { port, stop } = await listen(createServer((socket) => socket.on('data', () => deadline.abort())));
  onTestFinished(stop);
  await expect(clientOf(`https://127.0.0.1:${port}`).get('/rules')).rejects.toMatchObject({
    kind: 'unreachable',
    message: expect.stringContaining('did not answer in time'),
  });
});
