import { expect, it, onTestFinished } from 'vitest';
import { embedFleet, embedSample } from '../../functions/cli/dashboard/embedded.js';
import { collect } from '../../shared/api/client.js';
import { MINUTE_MS } from '../../shared/model/time.js';
import { FleetBuilder } from '../../shared/replay/builder/fleet.js';
import { AMI_NAME } from '../rollouts/support.js';
import { NOW } from '../support/builders.js';
import { eventually, noRoute, useDashboard } from './dashboard.js';
import { NEW_AMI, RISK_FIX, storeLaunchingFleet } from './launching-fleet.js';

const ui = useDashboard(storeLaunchingFleet);

const verdict = () => ui.page.locator('main .lead').first().innerText();
const { mainText } = ui;
const link = (name, within = ui.page) => within.getByRole('link', { name, exact: true });
const rowsOf = (name) => async () =>
  (await ui.page.getByRole('table', { name }).locator('tbody tr').allInnerTexts()).map((row) =>
    row.replace(/\s+/g, ' ').trim(),
  );
const rateMarkers = (name) => ui.card(name).getByRole('img', { name: 'Join rate' }).locator('.marker');
const riskNames = () =>
  ui.page.locator('.fold').evaluateAll((all) => all.map(({ ariaLabel }) => ariaLabel.slice(0, 14)));
const risk = (name) => ui.page.getByRole('group', { name, exact: true });

it('marks the AMI that fails more and when, in one request, and leads to its type and its finding', async () => {
  const asked = [];
  ui.upstream = (request) => asked.push(request.path) && ui.api.send(request);
  await ui.open('/rollouts');
  await eventually(verdict).toBe(
    `11 of 105 launches failed. 2 nodes joined, and failed later. 1 of 4 AMIs does worse than the others: ${NEW_AMI.amiName}.`,
  );
  expect(asked).toEqual(['/joins']);
  const series = ui.card(NEW_AMI.amiName);
  expect(await series.innerText()).toMatch(/fails more.*Join rate 50% 10 of 20 joined.*Time to Ready 1m/s);
  expect(await series.locator('.marker.fails-more').count()).toBe(1);
  expect(await series.getByRole('img').first().getAttribute('aria-label')).toContain(
    '1 step, from 2026-11-03 06:00 UTC',
  );
  expect(await ui.card(AMI_NAME).locator('.marker.slower').count()).toBe(1);

  await link('By instance type', series).click();
  await eventually(rowsOf('Launches by instance type')).toEqual([
    'm7i.large 10 0 10 0 0% not known not known ✕ fails more',
    'm6i.large 10 10 0 2 100% 1m 1m',
  ]);
  await ui.page.goBack();
  await link('Findings', series).click();
  await eventually(ui.rowNames).toEqual(['shop / workers']);
});

it('keeps the breakdown, the range and the filters in the address, and has the steps as a table', async () => {
  await ui.open('/rollouts');
  await link('Zone').click();
  await link('24 h').click();
  await ui.page.getByLabel('Cluster', { exact: true }).fill('sh*');
  await ui.page.keyboard.press('Enter');
  await eventually(() => new URL(ui.page.url()).hash).toBe('#/rollouts?by=zone&hours=24&cluster=sh*');
  await ui.page.reload();
  await eventually(rowsOf('Launches by zone')).toEqual([
    'eu-west-1b 10 0 10 0 0% not known not known ✕ fails more',
    'eu-west-1c 12 12 0 0 100% 4m 4m ▲ slower',
    'eu-west-1a 70 70 0 2 100% 1m 1m',
  ]);
  await ui.card('All launches').getByRole('button', { name: 'Steps as a table' }).press('Enter');
  await eventually(rowsOf('All launches, step by step')).toEqual([
    '2026-11-02 16:00 60 60 0 0 100% 1m 1m',
    '2026-11-03 04:00 12 12 0 0 100% 4m 4m ▲ slower',
    '2026-11-03 11:00 20 10 10 2 50% 1m 1m ✕ fails more Findings',
  ]);
  expect(await rateMarkers('All launches').count()).toBe(3);
});

it('gives no rate for few launches or for unrecorded time, and says what it could not see', async () => {
  await ui.open('/rollouts');
  await eventually(() => ui.card('survivor').innerText()).toContain('Join rate not recorded');
  expect(await rateMarkers('survivor').count()).toBe(0);
  expect(await ui.card('survivor').locator('.unseen').count()).toBeGreaterThan(0);
  const few = ui.page.getByRole('region', { name: '<img' });
  expect(await few.innerText()).toContain('Join rate too few to tell 0 of 1 joined');
  expect(await few.locator('.marker').getAttribute('class')).toContain('few');
  expect(await mainText()).toMatch(/account 777788889999 in eu-west-1.*is not known.*Records of shop begin late/s);
});

it.each([
  ['account=444455556666&hours=2', 'No launches were recorded from 2026-11-03 10:00'],
  ['account=777788889999', 'No launches were seen'],
  ['account=444455556666', 'Too few outcomes are recorded to compare.'],
  ['type=m6i.large&zone=eu-west-1a&hours=2', '2 nodes joined, and failed later. There is no other AMI'],
  ['cluster=nosuch', 'No cluster named nosuch was found.'],
  ['hours=soon', 'hours: must be a number of hours'],
  ['hours=9000', 'the window must be at most 90 days'],
])('answers #/rollouts?%s with "%s"', async (query, text) => {
  await ui.open(`/rollouts?${query}`);
  await eventually(mainText).toContain(text);
});

it('lists risks worst first with their fixes, and what was not judged or is stale', async () => {
  await ui.open('/risks');
  await eventually(verdict).toBe(
    '7 groups: 3 will fail, 1 at risk, 2 clear and 1 stale. Not every group was judged in 3 clusters or regions.',
  );
  expect(await riskNames()).toEqual([
    'shop / workers',
    'shop / nightly',
    '<img src=x one',
    'shop / arm',
    '<img src=x one',
    'All clusters',
    'late / workers',
  ]);
  expect(await risk('late / workers').innerText()).toMatch(/^\?\s+Stale.*Its judgement is overdue/s);
  expect(await risk('All clusters').innerText()).toMatch(/Not judged.*2 regions.*Nothing can be read here/s);
  await risk('shop / nightly').getByRole('button', { name: 'Copy' }).click();
  await eventually(() => ui.page.evaluate('navigator.clipboard.readText()')).toBe(RISK_FIX);
  await link('see the finding', risk('shop / workers')).click();
  await eventually(ui.headline).toContain('never became a node');
});

it('shows one risk and silences it, and not the failure that it foresees', async () => {
  await ui.open('/risks');
  await link("Open the risk's page", risk('shop / workers')).click();
  await eventually(() => ui.card('Cause').innerText()).toMatch(/create-access-entry.*The authentication mode/s);
  expect(new URL(ui.page.url()).hash).toBe('#/risks?id=r-shop-workers');
  await ui.page.getByLabel('Reason').fill('Fixed tomorrow');
  await ui.page.getByLabel('Reason').press('Enter');
  await eventually(() => ui.card('Silenced').innerText()).toContain('Fixed tomorrow');
  const [{ id }] = await collect(ui.api.items('/silences'));
  onTestFinished(() => ui.api.delete(`/silences/${id}`));
  expect((await ui.api.get('/findings/f-50')).silencedBy).toBeUndefined();

  await ui.page.goBack();
  await eventually(async () => (await riskNames()).slice(-2)).toEqual(['shop / workers', 'late / workers']);
  expect(await risk('shop / workers').innerText()).toContain('Silenced');
  await ui.open('/risks?id=r-gone');
  await eventually(mainText).toContain('There is no risk r-gone.');
});

it.each(['/rollouts', '/risks', '/risks?id=r-odd'])(
  'keeps hostile names as text in %s, on a phone',
  async (address) => {
    await ui.page.setViewportSize({ width: 360, height: 740 });
    await ui.open(address);
    await eventually(mainText).toContain('<img src=x onerror=alert(1)>');
    expect(await ui.page.locator('main img').count()).toBe(0);
    expect(await ui.page.evaluate('document.documentElement.scrollWidth')).toBe(360);
  },
);

it.each(['/rollouts', '/risks'])('says to deploy again for %s, and nothing more', async (address) => {
  ui.upstream = noRoute;
  await ui.open(address);
  await eventually(mainText).toContain('deploy this version of Rollcall');
  expect(await ui.page.locator('main .lead').count()).toBe(0);
});

async function show(backend) {
  onTestFinished(backend.stop);
  ui.upstream = backend.send;
}

it("shows the sample's bad AMI beside the good one, and a risk that has not begun", async () => {
  await show(await embedSample(NOW));
  await ui.open('/rollouts?hours=2');
  await eventually(verdict).toMatch(/ 1 of \d AMIs does worse than the others: \S+-v20260912\.$/);
  await link('By instance type').first().click();
  await eventually(rowsOf('Launches by instance type')).toEqual([
    expect.stringMatching(/^m7i.xlarge .* fails more$/),
    expect.stringMatching(/^c7i.2xlarge .* slower$/),
    expect.stringMatching(/^m6i.large .* 100% \w+ \w+$/),
  ]);
  await ui.open('/risks');
  await eventually(() => risk('batch / batch-nightly').innerText()).toMatch(/Will fail.*Fix/s);
});

it('answers the requests that are under way before it stops', async () => {
  const fleet = new FleetBuilder(NOW);
  fleet.account('111122223333').region('eu-west-1').cluster('shop');
  const { send, stop } = await embedFleet(fleet.file);
  const answer = send({ method: 'GET', path: '/joins', query: new URLSearchParams() });
  await stop();
  expect((await answer).status).toBe(200);
});

it('judges every cluster of a fleet file, though a deployment takes 20 at a time, and plots its launches', async () => {
  const fleet = new FleetBuilder(NOW);
  const region = fleet.account('111122223333').region('eu-west-1');
  for (let n = 0; n < 21; n++) {
    const group = region.cluster(`c${n}`).group('workers');
    group.grow(1);
    group.launch(NOW - 20 * MINUTE_MS).join(NOW - 18 * MINUTE_MS);
  }
  await show(await embedFleet(fleet.file));
  await ui.open('/risks');
  await eventually(verdict).toBe('21 groups: 21 clear.');
  await ui.open('/rollouts');
  await eventually(mainText).toContain('42 of 42 joined, 21 from unrecorded time');
  expect(await ui.page.getByRole('img', { name: 'Join rate' }).locator('.marker').count()).toBe(1);
});
