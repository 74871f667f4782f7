import { beforeEach, describe, expect, it } from 'vitest';
import { MINUTE_MS } from '../../shared/model/time.js';
import { aFindingFrom, CALLER, resolved, startApi, type TestApi, withoutRoutes } from '../support/api.js';
import { ACCOUNT, aCoverageRow, REGION } from '../support/builders.js';
import { aRisk, storeRisks } from '../support/risks.js';
import { eventually, reply, useDashboard } from './dashboard.js';

const ui = useDashboard(async () => {});
const { open, card } = ui;

const ROWS = [aCoverageRow(), aCoverageRow({ cluster: 'search' })];
const unavailable = reply(503, { message: 'Service Unavailable' });

let api: TestApi;
beforeEach(async () => {
  api = await startApi();
  ui.upstream = api.send;
  await api.swept(ROWS);
  await api.save(aFindingFrom(10), aFindingFrom(20, { group: 'gpu' }));
  await storeRisks(api.table, [aRisk({ group: 'batch' })]);
  api.clock.advance(1000);
});

const button = (name) => ui.page.getByRole('button', { name, exact: true });
const textOf = (selector) => () => ui.page.locator(selector).first().textContent();
const cover = textOf('.cover');
const silences = async () => (await api.get('/silences')).items;
const silence = (matchers, reason = 'Upgrade') => api.post('/silences', { matchers, reason, durationMinutes: 60 });

/** Two clicks that the browser counts as a double click, with time between them for the page to change. */
async function clickTwice(target, between) {
  await target.click();
  await between();
  await ui.page.mouse.down({ clickCount: 2 });
  await ui.page.mouse.up({ clickCount: 2 });
}

describe('what a silence covers', () => {
  it("is shown on a finding's page before it is saved, and after", async () => {
    await open('/findings/f-10');
    await eventually(cover).toMatch(/^Would cover 1 open finding\..*nothing else/);
    await ui.page.getByLabel('Silence alerts for').selectOption('This cluster');
    const whole = /2 open findings and 1 risk.*shop \/ gpu.*shop \/ batch.*every future alert in 1 cluster: shop/;
    await eventually(cover).toMatch(whole);
    expect(await silences()).toEqual([]);

    await ui.page.getByLabel('Reason').fill('Upgrade');
    await button('Silence').click();
    await eventually(() => card('Silenced').textContent()).toMatch(whole);
  });

  it('follows what is typed on the silences page, which makes the silence and lists it', async () => {
    await open('/silences');
    await button('New silence').click();
    await ui.page.getByLabel('Cluster').fill('serach');
    await eventually(cover).toBe('Would cover nothing now.No known cluster matches.');
    await ui.page.getByLabel('Account').fill('12');
    await eventually(cover).toContain('must be an account id');
    await ui.page.getByLabel('Account').fill(ACCOUNT);
    await ui.page.getByLabel('Cluster').fill('sea*');
    await ui.page.getByLabel('Reason').fill('Upgrade');
    await ui.page.keyboard.press('Enter');
    await eventually(textOf('article')).toMatch(/Covers nothing now.*holds every future alert in 1 cluster: search/);
    expect(await silences()).toMatchObject([{ matchers: { account: ACCOUNT, cluster: 'sea*' } }]);
  });

  it('is not called nothing when it could not be read, and the silence can still be ended', async () => {
    await api.swept([aCoverageRow({ cluster: undefined, region: 'us-east-1', status: 'blind' })], {
      region: 'us-east-1',
    });
    await silence({ cluster: 'ledger' });
    await open('/silences');
    await eventually(cover).toMatch(/nothing in what could be read.*Not read The clusters in 1 region of production/);

    ui.upstream = async (request) => (request.path === '/silences/covers' ? unavailable() : api.send(request));
    await ui.page.reload();
    await eventually(cover).toContain('What it covers could not be read');
    await button('End silence').click();
    await eventually(silences).toEqual([]);
  });
});

it('extends a silence once for a double click, and shows who did', async () => {
  await silence({ cluster: 'shop' });
  await open('/silences');
  await ui.page.getByLabel('Extend by').selectOption('+ 4 hours');
  await clickTwice(button('Extend'), () => ui.page.getByText('Until 2026-11-03 17:00 UTC').waitFor());
  await ui.page.reload();
  await eventually(textOf('article')).toContain(`Extended 2026-11-03 12:00 by ${CALLER}, until 2026-11-03 17:00`);
  expect(await silences()).toMatchObject([{ expiresAt: '2026-11-03T17:00:01Z' }]);
});

it('says why a silence that someone has just ended cannot be extended', async () => {
  const { id } = await silence({ cluster: 'shop' });
  await open('/silences');
  await button('Extend').waitFor();
  await api.delete(`/silences/${id}`);
  await button('Extend').click();
  expect(await ui.page.getByRole('alert').textContent()).toContain('was ended');
});

it('ends one silence for two clicks, however slow, since its card keeps its place', async () => {
  await silence({ cluster: 'shop' }, 'Older');
  api.clock.advance(1000);
  await silence({ cluster: 'shop' }, 'Newer');
  await open('/silences');
  await button('End silence').first().click();
  await ui.page.getByText('Ended by').waitFor();
  await ui.page.getByRole('progressbar').waitFor({ state: 'detached' });
  await ui.page.mouse.down();
  await ui.page.mouse.up();
  expect(await ui.page.locator('.silence-head b').allTextContents()).toEqual(['Newer', 'Older']);
  await ui.page.reload();
  await eventually(() => ui.page.locator('.silence-head b').allTextContents()).toEqual(['Older']);
});

it("ends one of a finding's two silences for a double click, though the other takes its place", async () => {
  await Promise.all([silence({ finding: 'f-10' }, 'First'), silence({ group: 'workers' }, 'Other')]);
  await open('/findings/f-10');
  const reason = textOf('.silence-head b');
  const shown = await reason();
  await clickTwice(button('End silence'), () => eventually(reason).not.toBe(shown));
  await ui.page.reload();
  await card('Silenced').waitFor();
  expect(await silences()).toHaveLength(1);
});

it('makes one silence when Silence is clicked again, even if the first answer was lost', async () => {
  let posts = 0;
  ui.upstream = async (request) => {
    const answer = await api.send(request);
    return request.method === 'POST' && ++posts === 1 ? unavailable() : answer;
  };
  await open('/silences');
  await button('New silence').click();
  await ui.page.getByLabel('Cluster').fill('shop');
  await ui.page.getByLabel('Reason').fill('Upgrade');
  await button('Silence').click();
  await ui.page.getByRole('alert').waitFor();
  await button('Silence').dblclick();
  await ui.page.getByText('Silenced until').waitFor();
  await button('Silence').click();
  await ui.page.locator('article').waitFor();
  expect([posts, (await silences()).length]).toEqual([2, 1]);
});

it('keeps an honest reason as typed, and tells of a secret before it is saved and after', async () => {
  const honest = 'waiting for secret: external-secrets is down';
  await open('/findings/f-10');
  await ui.page.getByLabel('Reason').fill(honest);
  await button('Silence').click();
  await eventually(textOf('.silence-head p')).toBe(honest);

  await open('/findings/f-20');
  await ui.page.getByLabel('Reason').fill('proxy password: hunter2');
  await eventually(textOf('.silence-note')).toMatch(/looks like a secret.*proxy password: \[redacted\]/);
  await button('Silence').click();
  await eventually(textOf('.silence-head p')).toMatch(/\[redacted\].*looked like a secret/);
});

describe('a requested sweep', () => {
  const status = textOf('.sweep [role=status]');
  async function request() {
    await open('/findings/f-10');
    const accepted = ui.page.waitForResponse((response) => response.status() === 202);
    await button('Sweep now').click();
    await accepted;
    await eventually(status).toContain('Waiting');
  }
  async function sweepEnds(rows = ROWS) {
    api.clock.advance(MINUTE_MS);
    await api.swept(rows);
    api.clock.advance(2000);
  }

  it('shows as waiting, also after a reload, and then as swept and still failing', async () => {
    await request();
    await ui.page.reload();
    await eventually(status).toContain('Waiting');
    expect(await button('Sweep now').isDisabled()).toBe(true);
    await sweepEnds();
    await eventually(status).toBe('Swept 2 s ago, still failing.');
    expect(await button('Sweep now').isEnabled()).toBe(true);
  });

  it('brings the page up to date when the finding is resolved', async () => {
    await request();
    await api.save(resolved(aFindingFrom(10)));
    await sweepEnds();
    await eventually(status).toMatch(/^Swept 2 s ago, .*The cluster has 1 other open finding/);
    await ui.page.getByText('Resolved: nodes joined', { exact: false }).first().waitFor();
  });

  it('proves nothing if it could not look', async () => {
    await request();
    await sweepEnds([aCoverageRow({ cluster: undefined, status: 'blind', reason: 'denied' })]);
    await eventually(status).toBe('Swept 2 s ago, could not look (denied), so it proves nothing.');
  });

  it('says when it cannot be followed, and when it has waited too long', async () => {
    await request();
    ui.upstream = async (each) => (each.path === '/sweeps' ? unavailable() : api.send(each));
    await eventually(status).toContain('Whether it has run could not be read');
    api.clock.advance(6 * MINUTE_MS);
    ui.upstream = api.send;
    await eventually(status).toMatch(/Still waiting 6 min after the request.*rollcall doctor/);
  });
});

it('silences and sweeps a healthy cluster from its page', async () => {
  await open(`/cluster?account=${ACCOUNT}&region=${REGION}&cluster=search`);
  await eventually(cover).toBe('Would cover nothing now.It would hold every future alert in 1 cluster: search.');
  await ui.page.getByLabel('Reason').fill('Upgrade');
  await clickTwice(button('Silence'), () => button('End silence').waitFor());

  const accepted = ui.page.waitForResponse((response) => response.status() === 202);
  await button('Sweep now').click();
  await accepted;
  api.clock.advance(MINUTE_MS);
  await api.swept(ROWS);
  await eventually(textOf('.sweep [role=status]')).toBe('Swept 0 s ago, healthy.');
  expect(await silences()).toMatchObject([{ matchers: { cluster: 'search' } }]);
});

it('still silences and sweeps with an earlier deployment, and says what needs a later one', async () => {
  ui.upstream = withoutRoutes(api.send, /^GET \/sweeps|^(GET|POST) \/silences\//);
  await open('/findings/f-10');
  await eventually(cover).toContain('deploy this version');
  await button('Sweep now').click();
  await eventually(textOf('.sweep [role=status]')).toMatch(/^Sweep requested.*deploy this version/);
  await ui.page.getByLabel('Reason').fill('Upgrade');
  await button('Silence').click();
  await button('Extend').click();
  expect(await ui.page.getByRole('alert').textContent()).toContain('Deploy this version');
});

it("can end a silence that the API holds active, though this machine's clock is past its end", async () => {
  await silence({ cluster: 'shop' });
  await ui.page.route('**/source.json', (route) =>
    route.fulfill({ json: { kind: 'deployment', name: 'Fast clock', now: api.clock.now() + 62 * MINUTE_MS } }),
  );
  await open('/silences');
  await ui.page.getByText('Fast clock').waitFor();
  await button('End silence').click();
  await eventually(silences).toEqual([]);
});
