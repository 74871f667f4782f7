import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Browser } from 'playwright-core';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { sampleFleet } from '../../shared/replay/sample/sample-fleet.js';
import { startApi } from '../support/api.js';
import { launchChromium } from '../support/browser.js';
import { fencedEnv } from '../support/fence.mjs';
import { startGateway } from '../support/gateway.js';
import { storeLargeFleet } from './large-fleet.js';

let browser: Browser;
beforeAll(async () => {
  execFileSync(process.execPath, ['scripts/build.mjs', 'cli']);
  browser = await launchChromium();
});
afterAll(() => browser?.close());

/** Runs the built command, and opens the address that it prints. */
async function openUi(...args) {
  const child = spawn(process.execPath, ['dist/cli/index.mjs', 'ui', '--port', '0', ...args], {
    env: fencedEnv(),
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const exited = once(child, 'exit');
  onTestFinished(async () => {
    child.kill('SIGINT');
    expect(await exited).toEqual([0, null]);
  });
  const [line] = await Promise.race([once(createInterface(child.stdout), 'line'), exited]);
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  await page.goto(/http:\S+/.exec(line)[0]);
  await page.locator('.row').first().waitFor();
  return page;
}

it('shows the sample fleet, says that it is one, and leads from a row to its fix', async () => {
  const page = await openUi('--sample');
  expect(await page.locator('.banner').textContent()).toContain('This data is synthetic');
  expect(await page.locator('a.bar').count()).toBeGreaterThan(1);
  // ROLLCALL_SCREENSHOT=docs/dashboard.png renews the picture in the docs.
  const path = process.env.ROLLCALL_SCREENSHOT;
  if (path) {
    const { y, height } = await page.getByRole('region', { name: 'Findings over time' }).boundingBox();
    await page.screenshot({ path, fullPage: true, clip: { x: 0, y: 0, width: 1440, height: y + height + 12 } });
  }

  await page.locator('.row', { hasText: 'PrivateDnsName' }).first().click();
  expect(await page.getByRole('region', { name: 'Cause', exact: true }).textContent()).toMatch(
    /name\/empty-private-dns.*Fix.*Evidence/,
  );
});

it('sweeps a fleet file, and sweeps it again on request', async () => {
  const folder = await mkdtemp(join(tmpdir(), 'rollcall-ui-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  await writeFile(join(folder, 'recorded.json'), JSON.stringify(sampleFleet()));
  const page = await openUi('--fleet', join(folder, 'recorded.json'));
  expect(await page.locator('.banner').textContent()).toContain('Fleet file recorded.json');

  const lastSweep = async () => {
    const { items } = await page.evaluate("fetch('/api/coverage').then((response) => response.json())");
    return Math.max(...items.map(({ sweptAt }) => Date.parse(sweptAt)));
  };
  const before = await lastSweep();
  await page.locator('.row').first().click();
  await page.getByRole('button', { name: 'Sweep now' }).click();
  await page.getByText(/^Swept \d s ago, still failing\.$/).waitFor();
  expect(await lastSweep()).toBeGreaterThan(before);
});

it("shows a deployment through requests signed with the user's credentials", async () => {
  const api = await startApi();
  const gateway = await startGateway(api.send);
  onTestFinished(() => gateway.stop());
  await storeLargeFleet(api);
  const page = await openUi('--api-url', gateway.url);
  expect(await page.locator('h1').textContent()).toContain('4 of 200 clusters');
  expect(await page.locator('.banner').count()).toBe(0);
});
