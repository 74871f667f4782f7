import { createServer } from 'node:http';
import { afterAll, beforeAll, expect, it, onTestFinished, vi } from 'vitest';
import { startApi } from '../../support/api.js';
import { rollcall } from '../../support/cli.js';
import { startGateway } from '../../support/gateway.js';
import { listen } from '../../support/loopback.js';

let gateway: Awaited<ReturnType<typeof startGateway>>;
beforeAll(async () => {
  gateway = await startGateway((await startApi()).send);
});
afterAll(() => gateway.stop());

it.each([
  ['findings --cluster-region x', '--cluster-region: must be a region such as eu-west-1'],
  ['silence --for 1h --reason x --team=', '--team: must not be empty'],
  ['silence --for 99w --reason x --team a', '--for: a silence lasts at most 90 days'],
  ['coverage --region a/b', '"a/b" is not a region'],
  ['coverage --profile nobody', 'No usable AWS credentials.'],
])('refuses %s in the words of its options', async (line, words) => {
  expect(await rollcall(line, '--api-url', gateway.url)).toMatchObject({
    code: 2,
    err: expect.stringContaining(`rollcall: ${words}`),
  });
});

it('says why a configuration cannot be read', async () => {
  expect((await rollcall('scan --config test')).err).toBe(
    'rollcall: Cannot read the configuration "test": it is a folder.\n',
  );
});

it.each([
  [403, '<html><title>Blocked</title><hr></html>', '(HTTP 403: Blocked)'],
  [407, '', '(HTTP 407)'],
])("explains a proxy's %i in the place of AWS's answer", async (status, body, words) => {
  const proxy = await listen(createServer((_, response) => response.writeHead(status).end(body)));
  onTestFinished(proxy.stop);
  vi.stubEnv('AWS_ENDPOINT_URL', `http://127.0.0.1:${proxy.port}`);
  expect((await rollcall('coverage --region eu-west-1')).err).toContain(`not in AWS's format ${words}`);
});
