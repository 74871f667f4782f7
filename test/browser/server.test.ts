import type { Browser, BrowserContext, Page } from 'playwright-core';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it, onTestFinished } from 'vitest';
import { serveDashboard } from '../../functions/cli/dashboard/server.js';
import { newToken } from '../../functions/cli/dashboard/token.js';
import { connectApi } from '../../functions/cli/deployment.js';
import { aFindingFrom, startApi, type TestApi } from '../support/api.js';
import { keysOf, useAwsFiles } from '../support/aws-files.js';
import { type Assets, buildAssets, launchChromium } from '../support/browser.js';
import { aCoverageRow } from '../support/builders.js';
import { startGateway } from '../support/gateway.js';
import { eventually } from './dashboard.js';

const FINDING = '#/findings/f-10';

let api: TestApi;
let assets: Assets;
let browser: Browser;
let context: BrowserContext;

beforeAll(async () => {
  [api, assets, browser] = await Promise.all([startApi(), buildAssets(), launchChromium()]);
  await api.swept([aCoverageRow()]);
  await api.save(aFindingFrom(10));
});
afterAll(() => Promise.all([browser?.close(), assets?.remove()]));
beforeEach(async () => {
  context = await browser.newContext();
});
afterEach(() => context.close());

async function serve(options = {}) {
  const source = { kind: 'deployment', name: 'Rollcall' };
  const dashboard = await serveDashboard({
    send: api.send,
    source,
    now: api.clock.now,
    port: 0,
    assets: assets.url,
    ...options,
  });
  onTestFinished(dashboard.stop);
  const { origin, port } = new URL(dashboard.url);
  return { ...dashboard, origin, port: Number(port) };
}

async function open(address) {
  const page = await context.newPage();
  await page.goto(address);
  return page;
}

const shows = (page: Page, words) => eventually(() => page.locator('body').innerText()).toContain(words);
const showsFinding = (page: Page) => shows(page, 'auth/role-not-mapped');
const refresh = (page: Page) => page.getByRole('button', { name: /^Refresh/ }).click();

describe('--private', () => {
  it('takes the token out of the address, and works after a reload, in a new tab and beside another', async () => {
    const [one, other] = [await serve({ token: newToken() }), await serve({ token: newToken() })];
    const page = await open(one.url + FINDING);
    await showsFinding(page);
    expect(page.url()).toBe(`${one.origin}/${FINDING}`);
    await showsFinding(await open(other.url + FINDING));
    await page.reload();
    await showsFinding(page);
    await showsFinding(await open(page.url()));
    expect(await context.cookies()).toEqual([]);
  });

  it('says what to do without a token, and loads once another tab has one', async () => {
    const { url, origin } = await serve({ token: newToken() });
    const page = await open(`${origin}/${FINDING}`);
    await shows(page, 'Open the address that rollcall ui --private printed');
    await open(url);
    await showsFinding(page);
  });

  it('says that a token is old after a restart, and keeps the new one when the old address is opened', async () => {
    const first = await serve({ token: newToken() });
    const page = await open(first.url + FINDING);
    await showsFinding(page);
    await first.stop();
    const second = await serve({ token: newToken(), port: first.port });
    await refresh(page);
    await shows(page, 'the token of an earlier run');
    await open(second.url);
    await showsFinding(page);
    await showsFinding(await open(first.url + FINDING));
  });
});

it('recovers from expired credentials once they are renewed in the file', async () => {
  const write = useAwsFiles();
  write('credentials', keysOf('ops', 'old'));
  const gateway = await startGateway(api.send, 'old');
  onTestFinished(gateway.stop);
  const { send } = await connectApi({ apiUrl: gateway.url, profile: 'ops' });
  const page = await open((await serve({ send })).url + FINDING);
  await showsFinding(page);

  gateway.secret = 'new';
  await page.reload();
  await shows(page, 'refused your credentials');
  write('credentials', keysOf('ops', 'new'));
  await page.reload();
  await showsFinding(page);
});

describe('a failure', () => {
  it('of the gateway is explained, though its body is empty', async () => {
    const { url } = await serve({ send: async () => ({ status: 504, contentType: '', body: '' }) });
    await shows(await open(url + FINDING), 'The findings API did not answer in time (HTTP 504). Try again.');
  });

  it('of a field is in plain words', async () => {
    const send = (request) =>
      api.send({ ...request, body: request.body && JSON.stringify({ ...JSON.parse(request.body), reason: '' }) });
    const page = await open((await serve({ send })).url + FINDING);
    await page.getByLabel('Reason').fill('Known');
    await page.getByRole('button', { name: 'Silence', exact: true }).click();
    await shows(page, 'reason: must not be empty');
  });

  it('is put down to the API when it hangs, and to rollcall ui only when that has stopped', async () => {
    let isAsked = false;
    const send = () =>
      new Promise(() => {
        isAsked = true;
      });
    const { url, stop } = await serve({ send });
    await context.clock.install();
    const page = await open(url + FINDING);
    await eventually(() => isAsked).toBe(true);
    await context.clock.fastForward(46_000);
    await shows(page, 'The findings API did not answer in 45 s.');

    await stop();
    await refresh(page);
    await shows(page, 'No answer from rollcall ui.');
  });
});
