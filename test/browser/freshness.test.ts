import { expect, it } from 'vitest';
import { CallError } from '../../shared/model/errors.js';
import { MINUTE_MS, SECOND_MS } from '../../shared/model/time.js';
import { aCoverageRow } from '../support/builders.js';
import { eventually, useDashboard } from './dashboard.js';

const ui = useDashboard((api) => api.swept([aCoverageRow()]));
const { open } = ui;

const ALL_CLEAR = 'No open findings in 1 cluster';
const hang = () => new Promise<never>(() => {});
const expire = () => Promise.reject(new CallError('execute-api:Invoke', 'no-credentials', 'The session has expired.'));
const only = (path, answer) => (request) => (request.path === path ? answer() : ui.api.send(request));

const shown = async () => `${await ui.page.title()}\n${await ui.page.locator('main').innerText()}`;
const refresh = () => ui.page.getByRole('button', { name: 'Refresh' }).click();
const busySign = () => ui.page.getByRole('progressbar');

async function openAllClear() {
  await ui.page.clock.install();
  await open();
  await eventually(() => ui.page.title()).toBe(`${ALL_CLEAR} · Rollcall`);
  await busySign().waitFor({ state: 'detached' });
}

it.each(['/', '/findings'])('does not say "no findings" on %s while coverage fails', async (address) => {
  ui.upstream = only('/coverage', expire);
  await open(address);
  await eventually(shown).toMatch(/Coverage could not be read.*The session has expired/s);
  expect(await shown()).not.toMatch(/no open findings/i);
  ui.upstream = ui.api.send;
  await ui.page.getByRole('button', { name: 'Try again' }).click();
  await eventually(shown).toContain('No open findings');
});

it.each(['/', '/findings'])('does not say "no findings" on %s while coverage hangs', async (address) => {
  ui.upstream = only('/coverage', hang);
  await ui.page.clock.install();
  await open(address);
  await eventually(shown).toContain('Reading coverage');
  expect(await shown()).not.toMatch(/no open findings/i);
  await ui.page.clock.fastForward(15 * SECOND_MS);
  await eventually(shown).toContain('Coverage could not be read');
  expect(await shown()).not.toMatch(/no open findings/i);
});

it('withdraws the all-clear when the API hangs, however often Refresh is pressed', async () => {
  await openAllClear();
  ui.upstream = hang;
  for (let presses = 0; presses < 3; presses++) {
    await refresh();
    await busySign().waitFor();
    await ui.page.clock.fastForward(6 * SECOND_MS);
  }
  expect(await ui.page.getByRole('alert').textContent()).toMatch(
    /out of date: it was read \d+ s ago.*has not answered/,
  );
  expect(await ui.page.title()).toBe('Out of date: The present state is not known · Rollcall');
  expect(await shown()).not.toMatch(/no open findings/i);

  ui.upstream = ui.api.send;
  await ui.page.getByRole('button', { name: 'Try again' }).click();
  await eventually(() => ui.page.title()).toBe(`${ALL_CLEAR} · Rollcall`);
  expect(await ui.page.getByRole('alert').count()).toBe(0);
});

it.each([
  ['/', ALL_CLEAR],
  ['/findings', 'No open findings.'],
])(
  'withdraws the all-clear of %s when credentials expire, and gives the age of the data',
  async (address, allClear) => {
    await ui.page.clock.install();
    await open(address);
    await eventually(shown).toContain(allClear);
    await busySign().waitFor({ state: 'detached' });
    ui.upstream = expire;
    await ui.page.clock.fastForward(2 * MINUTE_MS);
    await eventually(shown).toMatch(/^Out of date.*it was read 2 min ago.*The session has expired/s);
    expect(await shown()).not.toMatch(/no open findings/i);
  },
);

it('withdraws it from the title of a tab that is hidden, and so not refreshed', async () => {
  await openAllClear();
  await ui.page.evaluate("Object.defineProperty(document, 'hidden', { value: true })");
  await ui.page.clock.fastForward(3 * MINUTE_MS);
  await eventually(() => ui.page.title()).toMatch(/^Out of date: The present state is not known/);
});

it('does not leave it in the title of a page that could not be loaded', async () => {
  await openAllClear();
  await open('/findings/f-404');
  await ui.page.getByRole('alert').waitFor();
  expect(await ui.page.title()).not.toContain(ALL_CLEAR);
});

it('reads again after an answer that was on its way when Refresh was pressed', async () => {
  await open('/coverage');
  await ui.card('Fully covered').waitFor();
  let release: () => void;
  ui.upstream = (request) => new Promise((done) => (release = () => done(ui.api.send(request))));
  await refresh();
  await eventually(() => release).toBeDefined();
  await refresh();
  ui.upstream = expire;
  release();
  await eventually(shown).toContain('The session has expired');
});
