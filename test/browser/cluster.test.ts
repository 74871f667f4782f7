import { expect, it } from 'vitest';
import { collect } from '../../shared/api/client.js';
import { saveGap } from '../../shared/store/findings.js';
import { aGap } from '../support/alerts.js';
import { NOW } from '../support/builders.js';
import { eventually, noRoute, reply, useDashboard } from './dashboard.js';
import { IN_BLIND_ACCOUNT, NEW_AMI, ODD, OTHER_SHOP, SHOP, STALE, storeLaunchingFleet } from './launching-fleet.js';

const ui = useDashboard(storeLaunchingFleet);

const open = (place) => ui.open(`/cluster?${new URLSearchParams(place)}`);
const textOf = (card) => () => ui.card(card).innerText();
const { mainText } = ui;
const groupNames = () =>
  ui
    .card('Groups')
    .getByRole('rowheader')
    .evaluateAll((all) => all.map((th) => th.firstChild.textContent));
const groupText = (name) => () => ui.card('Groups').getByRole('row', { name }).innerText();

const unavailable = reply(503, { detail: 'The table did not answer.' });

it('shows coverage, findings, risks, join figures and every group, those in trouble first', async () => {
  await open(SHOP);
  await eventually(groupNames).toEqual(['workers', 'nightly', 'arm', 'system']);
  await eventually(mainText).toMatch(
    /shop\s+Account\s+production \(111122223333\)\s+Region\s+eu-west-1.*web.*Last swept\s+0 s ago/s,
  );
  await eventually(textOf('Coverage')).toContain('Fully covered');
  await eventually(textOf('Open findings')).toContain('shop / workers');
  await eventually(textOf('Recently resolved')).toMatch(/1 in the last 7 days.*shop \/ system/s);
  await eventually(textOf('Risks')).toContain('Role nightly is not mapped.');
  await eventually(textOf('Joins')).toMatch(/89.4%\s+85 of 95 joined/);
  await eventually(groupText(/^workers/)).toMatch(
    new RegExp(`20\\s+8 seen to work\\s+${NEW_AMI.amiName}.*82 of 92 joined.*Will fail.*Critical`, 's'),
  );
  await eventually(groupText(/^system/)).toMatch(/3\s+all working.*v20261101.*3 of 3 joined.*Clear\s+none$/s);
  await eventually(groupText(/^nightly/)).toMatch(/none\s+next: ami-.*Will fail/s);
});

it('silences a healthy cluster or one of its groups, and shows only the silences that can cover it', async () => {
  for (const matchers of [SHOP, { group: 'workers' }, { finding: 'f-50' }, { team: 'web' }])
    await ui.api.post('/silences', { matchers, reason: 'Elsewhere', durationMinutes: 60 });
  await ui.api.post('/silences', {
    matchers: { cluster: 'sh*', kind: 'not-ready' },
    reason: 'Wide',
    durationMinutes: 60,
  });
  await open(OTHER_SHOP);
  await eventually(textOf('Open findings')).toContain('No open findings.');
  await eventually(groupNames).toEqual(['pool']);
  const reasons = async () => (await ui.card('Active silences').locator('.silence-head b').allTextContents()).sort();
  await eventually(reasons).toEqual(['Wide']);

  for (const [reach, reason] of [
    ['This cluster', 'Upgrade'],
    ['Group pool', 'Resize'],
  ]) {
    await ui.page.getByLabel('Silence alerts for').selectOption(reach);
    await ui.page.getByLabel('Reason').fill(reason);
    await ui.page.getByLabel('Reason').press('Enter');
    await eventually(reasons).toContain(reason);
  }
  const silences = await collect(ui.api.items('/silences'));
  expect(Object.fromEntries(silences.map(({ reason, matchers }) => [reason, matchers]))).toMatchObject({
    Upgrade: OTHER_SHOP,
    Resize: { ...OTHER_SHOP, group: 'pool' },
  });
  for (const { id } of silences) await ui.api.delete(`/silences/${id}`);
});

it('shows a silence that names only the id of its gap', async () => {
  const coverage = { ...IN_BLIND_ACCOUNT, cluster: undefined, status: 'blind' };
  await saveGap(ui.api.table, aGap({ id: 'g-1', coverage }), undefined, { sweepDueAt: NOW, retentionDays: 90 });
  const { id } = await ui.api.post('/silences', {
    matchers: { finding: 'g-1' },
    reason: 'New role',
    durationMinutes: 60,
  });
  await open(IN_BLIND_ACCOUNT);
  await eventually(textOf('Active silences')).toContain('New role');
  await ui.api.delete(`/silences/${id}`);
});

it('asks for a sweep of its own account and region', async () => {
  await open(OTHER_SHOP);
  const asked = ui.page.waitForRequest((request) => request.method() === 'POST');
  await ui.page.getByRole('button', { name: 'Sweep now' }).click();
  expect((await asked).postDataJSON()).toEqual({ account: OTHER_SHOP.account, region: OTHER_SHOP.region });
});

it.each([
  ['a blind account', IN_BLIND_ACCOUNT, /Blind.*rollcall onboard --member-role/s],
  ['an account whose sweep is late', STALE, /Stale.*swept 3 h ago.*rollcall doctor/s],
])('gives the gap and its fix, and no all-clear, in %s', async (_, place, gap) => {
  await open(place);
  await eventually(textOf('Coverage')).toMatch(gap);
  await eventually(textOf('Open findings')).toContain('one can be missed here');
  await eventually(textOf('Risks')).toMatch(/Not judged|Stale/);
  await eventually(textOf('Joins')).toContain('what runs there is not known');
  expect(await mainText()).not.toMatch(/Fully covered|No open findings|found no risk|✓/);
});

it.each([
  [{ ...SHOP, region: 'eu-north-1' }, 'No such cluster'],
  [{ cluster: 'shop' }, 'Which cluster?'],
])('says that %j names no cluster, and offers those of that name', async (place, title) => {
  await open(place);
  await eventually(ui.headline).toBe(title);
  await eventually(() => ui.page.getByRole('listitem').allInnerTexts()).toEqual([
    'shop in production, eu-west-1',
    'shop in staging, eu-west-1',
  ]);
  await ui.page.getByRole('link', { name: 'shop in staging' }).click();
  await eventually(groupNames).toEqual(['pool']);
});

const PARTS = {
  '/coverage': /Fully covered/,
  '/findings': /Open findings\s+✕/,
  '/risks': /judged 60 min ago/,
  '/inventory': /all working/,
  '/joins': /85 of 95 joined/,
  '/silences': /None covers this cluster/,
};

it.each(Object.keys(PARTS))('says that %s could not be read, and shows the rest', async (path) => {
  ui.intercept([path], unavailable);
  await open(SHOP);
  await ui.page.getByRole('alert').filter({ hasText: 'The table did not answer.' }).first().waitFor();
  for (const [other, text] of Object.entries(PARTS)) if (other !== path) await eventually(mainText).toMatch(text);
  expect(await mainText()).not.toMatch(PARTS[path]);
  expect(await mainText()).not.toMatch(/No open findings|found no risk|No launches/);
});

it('works on a stack that has no launches or risks, and says to deploy again', async () => {
  ui.intercept(['/joins', '/inventory', '/risks', '/silences/covers', '/silences/preview', '/sweeps'], noRoute);
  await open(SHOP);
  await eventually(textOf('Joins')).toContain('deploy this version');
  expect(await ui.page.getByRole('alert').count()).toBe(0);
  await eventually(groupText(/^workers/)).toMatch(/(not read\s+){4}.*Critical/s);
  await eventually(textOf('Active silences')).toContain('None covers this cluster.');
});

it('withdraws its all-clear when it is out of date', async () => {
  await open(OTHER_SHOP);
  await eventually(mainText).toMatch(/Fully covered.*No open findings.*all working/s);
  ui.intercept(Object.keys(PARTS), unavailable);
  await ui.refresh();
  await eventually(mainText).toContain('out of date');
  expect(await mainText()).not.toMatch(/Fully covered|No open findings|all working/);
});

it('keeps a hostile name as text, apart from its neighbour, and within a phone', async () => {
  await ui.page.setViewportSize({ width: 360, height: 740 });
  await open(ODD);
  await eventually(textOf('Joins')).toMatch(/too few to tell\s+0 of 1 joined/);
  await eventually(groupText(/^<img/)).toMatch(/0 seen to work.*Will fail.*Critical/s);
  expect(await ui.page.locator('h1').innerText()).toContain('<img src=x onerror=alert(1)>');
  for (const card of ['Open findings', 'Groups']) expect(await textOf(card)()).not.toContain('neighbour');
  expect(await ui.page.evaluate('document.documentElement.scrollWidth')).toBe(360);

  await ui.page.getByRole('button', { name: 'Silence…' }).click();
  expect((await ui.page.getByLabel('Reason').boundingBox()).y).toBeLessThan(740);
  await ui.page.getByLabel('Silence alerts for').selectOption({ index: 1 });
  await eventually(textOf('Silence')).toContain('1 open finding and 1 risk.');
  const risk = ui.card('Silence').getByRole('listitem').filter({ hasText: 'Will fail' });
  expect(await risk.getByRole('link').getAttribute('href')).toBe('#/risks?id=r-odd');
  await ui.page.getByRole('link', { name: 'By AMI, type and zone' }).click();
  await eventually(mainText).toContain('1 of 1 launch failed.');
});
