import { existsSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { buildDashboard } from '../../scripts/build-dashboard.mjs';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome'];

function findChromium() {
  const onPath = (process.env.PATH ?? '').split(delimiter).flatMap((folder) => NAMES.map((name) => join(folder, name)));
  const path = process.env.ROLLCALL_CHROMIUM ?? onPath.find((each) => existsSync(each));
  if (!path) throw new Error('The browser tests need Chromium: put it on PATH, or set ROLLCALL_CHROMIUM.');
  return path;
}

export const launchChromium = () =>
  chromium.launch({
    executablePath: findChromium(),
    args: [
      '--disable-gpu',
      '--disable-quic',
      '--no-first-run',
      '--disable-background-networking',
      '--disable-component-update',
      '--disable-sync',
      '--no-proxy-server',
      '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
    ],
  });

/** Builds the dashboard's page into a folder of its own. */
export async function buildAssets() {
  const folder = await mkdtemp(join(tmpdir(), 'rollcall-dashboard-'));
  await buildDashboard(folder);
  return { url: pathToFileURL(`${folder}/`), remove: () => rm(folder, { recursive: true }) };
}

export type Assets = Awaited<ReturnType<typeof buildAssets>>;
