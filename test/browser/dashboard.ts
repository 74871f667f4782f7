import type { Browser, Page } from 'playwright-core';
import { afterAll, afterEach, beforeAll, beforeEach, expect } from 'vitest';
import { type Dashboard, serveDashboard } from '../../functions/cli/dashboard/server.js';
import { CallError } from '../../shared/model/errors.js';
import { startApi, type TestApi } from '../support/api.js';
import { type Assets, buildAssets, launchChromium } from '../support/browser.js';

export const eventually = (read) => expect.poll(read, { timeout: 30_000 });

export const hang = () => new Promise<never>(() => {});
export const expire = () =>
  Promise.reject(new CallError('execute-api:Invoke', 'no-credentials', 'The session has expired.'));
export const reply = (status: number, body: object) => async () => ({
  status,
  contentType: 'application/json',
  body: JSON.stringify(body),
});
/** As the gateway of a deployment from before the route. */
export const noRoute = reply(404, { message: 'Not Found' });

/** Serves the dashboard over the real API, on a table that `store` fills once, and gives each test a fresh page. */
export function useDashboard(store: (api: TestApi) => Promise<unknown>) {
  let assets: Assets;
  let browser: Browser;
  let dashboard: Dashboard;
  /** Whatever a page must never do: throw, break its policy, open a dialog or ask another origin. */
  let misdeeds: string[];

  const ui = {
    api: undefined as TestApi,
    page: undefined as Page,
    /** Where the dashboard sends its requests in this test. */
    upstream: undefined as TestApi['send'],
    open: (hash = '') => ui.page.goto(`${dashboard.url}#${hash}`),
    card: (name) => ui.page.getByRole('region', { name, exact: true }),
    rowNames: () => ui.page.locator('.row b').allTextContents(),
    headline: () => ui.page.locator('h1').textContent(),
    mainText: () => ui.page.locator('main').innerText(),
    refresh: () => ui.page.getByRole('button', { name: 'Refresh' }).click(),
    /** Waits until the page has nothing more to read. */
    settled: () => ui.page.getByRole('progressbar').waitFor({ state: 'detached' }),
    /** Answers these paths in the API's place. */
    intercept(paths: string[], answer: TestApi['send']) {
      ui.upstream = (request) => (paths.includes(request.path) ? answer(request) : ui.api.send(request));
    },
  };

  beforeAll(async () => {
    [ui.api, assets, browser] = await Promise.all([startApi(), buildAssets(), launchChromium()]);
    await store(ui.api);
    dashboard = await serveDashboard({
      send: (request) => ui.upstream(request),
      source: { kind: 'deployment', name: 'Rollcall' },
      now: ui.api.clock.now,
      port: 0,
      assets: assets.url,
    });
  });
  afterAll(() => Promise.all([browser?.close(), dashboard?.stop(), assets?.remove()]));

  beforeEach(async () => {
    ui.upstream = ui.api.send;
    misdeeds = [];
    const page = await browser.newPage({
      viewport: { width: 1440, height: 900 },
      permissions: ['clipboard-read', 'clipboard-write'],
    });
    page.on('pageerror', (error) => misdeeds.push(error.message));
    page.on('dialog', (dialog) => misdeeds.push(dialog.message()));
    page.on('request', (request) => request.url().startsWith(dashboard.url) || misdeeds.push(request.url()));
    await page.exposeFunction('reportViolation', (directive) => misdeeds.push(directive));
    await page.addInitScript(
      "addEventListener('securitypolicyviolation', (e) => reportViolation(e.violatedDirective))",
    );
    ui.page = page;
  });
  afterEach(async () => {
    await ui.page.close();
    expect(misdeeds).toEqual([]);
  });
  return ui;
}
