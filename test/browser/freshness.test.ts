import { expect, it } from 'vitest';
import { MINUTE_MS, SECOND_MS } from '../../shared/model/time.js';
import { ACCOUNT, aCoverageRow, REGION } from '../support/builders.js';
import { eventually, expire, hang, useDashboard } from './dashboard.js';

const ui = useDashboard((api) => api.swept([aCoverageRow()]));
const { open, refresh } = ui;

const ALL_CLEAR = 'No open findings in 1 cluster';

const shown = async () => `${await ui.page.title()}\n${await ui.mainText()}`;
const busySign = () => ui.page.getByRole('progressbar');

async function openAllClear() {
  await ui.page.clock.install();
  await open();
  await eventually(() => ui.page.title()).toBe(`${ALL_CLEAR} · Rollcall`);
  await ui.settled();
}

it.each(['/', '/findings'])('does not say "no findings" on %s while coverage fails', async (address) => {
  ui.intercept(['/coverage'], expire);
  await open(address);
  await eventually(shown).toMatch(/Coverage could not be read.*The session has expired/s);
  expect(await shown()).not.toMatch(/no open findings/i);
  ui.upstream = ui.api.send;
  await ui.page.getByRole('button', { name: 'Try again' }).click();
  await eventually(shown).toContain('No open findings');
});

it.each(['/', '/findings'])('does not say "no findings" on %s while coverage hangs', async (address) => {
  ui.intercept(['/coverage'], hang);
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
    await ui.settled();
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

it('recovers at once after more requests have hung than the browser has connections', async () => {
  await openAllClear();
  let hung = 0;
  ui.upstream = () => ++hung && hang();
  await refresh();
  await eventually(() => hung).toBe(4);
  await ui.page.clock.fastForward(16 * SECOND_MS);
  await refresh();
  await eventually(() => hung).toBe(8);
  ui.upstream = ui.api.send;
  await refresh();
  await eventually(() => ui.page.title()).toBe(`${ALL_CLEAR} · Rollcall`);
});

it('is not held up by the requests of a page that was left', async () => {
  let hung = 0;
  ui.upstream = () => ++hung && hang();
  await open(`/cluster?account=${ACCOUNT}&region=${REGION}&cluster=shop`);
  await eventually(() => hung).toBeGreaterThanOrEqual(6);
  ui.upstream = ui.api.send;
  await open('/silences');
  await eventually(shown).toContain('No active silences.');
});

it('shows at once what Back returns to, unless that is out of date', async () => {
  await openAllClear();
  await open('/silences');
  await eventually(shown).toContain('No active silences.');
  ui.upstream = hang;
  await ui.page.goBack();
  await eventually(ui.headline).toBe(ALL_CLEAR);
  await busySign().waitFor();

  await ui.page.goForward();
  await eventually(ui.headline).toBe('Silences');
  await ui.page.clock.fastForward(3 * MINUTE_MS);
  await ui.page.goBack();
  await eventually(shown).toBe('Rollcall\nLoading…');
});
