import { beforeAll, expect, it } from 'vitest';
import { aFindingFrom, reopened, resolved, startApi, type TestApi } from '../support/api.js';
import { ACCOUNT, aCause, aCoverageRow } from '../support/builders.js';
import { aRisk, storeRisks } from '../support/risks.js';
import { eventually, noRoute, useDashboard } from './dashboard.js';

const numbered = (length, make) => Array.from({ length }, (_, i) => make(i + 1));
const small = (n, overrides = {}) => aFindingFrom(n, { cluster: `small-${n}`, ...overrides });
/** Older than the rest, so that it is on the last page of a list by age. */
const LARGE = aFindingFrom(5000, {
  cluster: 'zeta',
  team: 'web',
  summary: '500 instances never became nodes',
  instanceCount: 500,
  impact: { joined: 100, expected: 600 },
  causes: [aCause({ rule: 'network/acl', summary: 'A network ACL drops the replies.', fix: 'Allow them.' })],
});
const LOCKED = { account: '444455556666', accountName: 'locked' };

const ui = useDashboard(async (api) => {
  const partly = { cluster: 'partly', undetectable: 'Groups that cannot launch.', fix: 'Allow the listing.' };
  const names = ['zeta', 'healthy', ...numbered(13, (n) => `small-${n}`)];
  await api.swept([...names.map((cluster) => aCoverageRow({ cluster })), aCoverageRow(partly)]);
  for (const region of ['eu-west-1', 'us-east-1', 'us-west-2']) {
    const blind = { cluster: undefined, status: 'blind', reason: 'role-not-assumable', fix: 'Deploy the role.' };
    await api.swept([aCoverageRow({ ...LOCKED, region, ...blind })], { ...LOCKED, region });
  }
  await api.saveNew([LARGE, ...numbered(13, (n) => small(n, n === 2 ? { severity: 'info' } : {}))]);
  await api.post('/silences', { matchers: { cluster: 'small-1' }, reason: 'Known', durationMinutes: 60 });
  await storeRisks(api.table, [aRisk({ cluster: 'healthy' })]);
});
const { open, card, headline, rowNames } = ui;
const rowCount = () => ui.page.locator('.row').count();

/** As the first release answers: it has no order, team or patterns. */
const released = (api) => (request) => {
  const unknown = ['order', 'team', 'group', 'accountName'].find((name) => request.query.has(name));
  if (!unknown && !request.query.get('cluster')?.includes('*')) return api.send(request);
  const [status, body] = unknown
    ? [400, { detail: `${unknown}: no such parameter` }]
    : [200, { items: [], cursor: null }];
  return { status, contentType: 'application/json', body: JSON.stringify(body) };
};

it('lists all of 14 findings, the largest first and the silenced last, each one click from its fix', async () => {
  await open();
  await eventually(rowCount).toBe(14);
  const rows = ui.page.locator('.row');
  expect(await rows.first().innerText()).toMatch(
    /Critical.*zeta.*500 instances never became nodes.*A network ACL drops the replies.*100 of 600 joined/s,
  );
  expect(await rows.nth(12).innerText()).toMatch(/Info.*small-2 /s);
  expect(await rows.last().innerText()).toMatch(/Critical.*Silenced.*small-1 /s);
  await rows.first().click();
  await ui.page.getByText('Allow them.').waitFor();
});

it('names the clusters of a cause that several share', async () => {
  await open();
  expect(await card('Causes in several clusters').getByRole('listitem').allInnerTexts()).toEqual([
    'auth/role-not-mapped\nsmall-10, small-11, small-12 and 10 more',
  ]);
});

it('lists a group whose next node will fail, one click from its fix', async () => {
  await open();
  await card('Risks').getByText('healthy / workers').click();
  expect(await card('Risks').innerText()).toMatch(/Will fail.*The next node will fail.*Open the risk's page/s);
  expect(await card('Risks').locator('.fix').isVisible()).toBe(true);
});

it('says to deploy again, and shows no error, on a stack that has no risks', async () => {
  ui.intercept(['/risks'], noRoute);
  await open();
  await eventually(ui.mainText).toContain('To see the risks, deploy this version of Rollcall.');
  expect(await ui.page.getByRole('alert').count()).toBe(0);
});

it('takes a pattern for a cluster on every page that filters by one', async () => {
  await open('/coverage?cluster=heal*');
  expect(await card('Fully covered').innerText()).toMatch(/1 cluster.*healthy/s);
  await open('/risks?cluster=heal*');
  await eventually(ui.mainText).toContain('1 group: 1 will fail.');
  await open('/risks?cluster=healthy&group=other*');
  await eventually(ui.mainText).toContain('No known group matches these filters.');
});

it('shows a cluster that was partly read as a gap with its fix, and never as fully covered', async () => {
  await open();
  await eventually(headline).toBe('14 of 16 clusters have open findings, with 2 gaps in coverage');
  expect(await card('Fully covered, no open findings').getByRole('link').allTextContents()).toEqual([
    'healthy has a risk',
  ]);
  await card('Not fully covered').getByText('partly', { exact: true }).click();
  expect(await ui.page.locator('.fold[open]').innerText()).toMatch(/Partly read.*cannot launch.*Allow the listing/s);
  await open('/coverage');
  expect(await card('Fully covered').textContent()).not.toContain('partly');
  await open(`/findings?cluster=partly&account=${ACCOUNT}`);
  await ui.page.getByRole('link', { name: '1 gap in coverage' }).waitFor();
});

it("shows a blind account once, with all its regions, also under a cluster's filter", async () => {
  await open('/coverage?cluster=healthy');
  expect(await card('Fully covered').getByRole('link').allTextContents()).toEqual(['healthy']);
  expect(await ui.page.locator('.fold').allInnerTexts()).toEqual([
    expect.stringMatching(
      /Blind.*locked.*3 regions.*tried 0 s ago.*eu-west-1, us-east-1 and us-west-2.*Deploy the role/is,
    ),
  ]);
});

it.each([
  ['this', () => ui.api.send],
  ['the first', () => released(ui.api)],
])('filters by team and by pattern, on %s release of the stack', async (_, upstream) => {
  ui.upstream = upstream();
  await open('/findings');
  await ui.page.getByLabel('Team').fill('w*');
  await ui.page.keyboard.press('Enter');
  await eventually(rowNames).toEqual(['zeta / workers']);
  await open('/findings?cluster=small-1*');
  await eventually(rowCount).toBe(5);
});

it('follows a click on a row while a filter is being typed', async () => {
  await open('/findings');
  await ui.page.getByLabel('Cluster').pressSequentially('sma');
  await ui.page.locator('.row').first().click({ delay: 150 });
  await eventually(headline).toContain('500 instances');
  await ui.page.goBack();
  await ui.page.getByLabel('Cluster').pressSequentially('zeta');
  await ui.page.locator('h1').click({ delay: 150 });
  await eventually(rowNames).toEqual(['zeta / workers']);
});

it('leads from each bar to as many findings as it counts, at the edges of steps and in earlier episodes', async () => {
  const api = await startApi();
  await api.swept([aCoverageRow()]);
  // Steps of two minutes start on the even ones.
  await api.save(
    resolved(small(30), 29),
    resolved(small(28, { severity: 'warning' }), 26),
    resolved(small(27), 26.5),
    reopened(resolved(small(24), 23), 2),
  );
  ui.upstream = api.send;
  const walk = async (address) => {
    await open(address);
    const bars = ui.page.locator('a.bar');
    await bars.first().waitFor();
    const counts = [];
    for (let i = 0; i < (await bars.count()); i++) {
      const counted = [...(await bars.nth(i).getAttribute('title')).matchAll(/(\d+) [ciw]/g)];
      counts.push(counted.reduce((sum, [, n]) => sum + Number(n), 0));
      await bars.nth(i).click();
      await ui.page.locator('.tally').waitFor();
      expect(await rowCount()).toBe(counts[i]);
      await ui.page.goBack();
      await bars.first().waitFor();
    }
    return counts;
  };
  expect(await walk('/?hours=1')).toEqual([1, 2, 1, 1, 1, 1]);
  await ui.page.locator('a.bar').nth(3).click();
  expect(await ui.page.locator('.row').innerText()).toContain('an earlier episode was open then');
  await ui.page.goBack();
  await ui.page.getByRole('button', { name: 'warning' }).click();
  await eventually(() => ui.page.locator('a.bar').count()).toBe(2);
  expect(await walk('/?hours=1&severity=warning')).toEqual([1, 1]);
});

let storm: TestApi;
beforeAll(async () => {
  storm = await startApi();
  await storm.swept([aCoverageRow({ cluster: 'zeta' })]);
  await storm.saveNew([LARGE, ...numbered(999, (n) => small(n))]);
});

it.each([
  ['this', () => storm.send],
  ['the first', () => released(storm)],
])('starts with the worst of 1,000 findings, on %s release of the stack', async (_, upstream) => {
  ui.upstream = upstream();
  await open();
  await eventually(() => card('Open findings').textContent()).toContain('These are the worst 20 of 1000');
  expect((await rowNames())[0]).toBe('zeta / workers');
  await card('Open findings').getByRole('link', { name: 'See them all' }).click();
  await eventually(rowCount).toBe(200);
  expect((await rowNames())[0]).toBe('zeta / workers');
});

it('comes back to the same rows and the same place', async () => {
  ui.upstream = storm.send;
  await open('/findings');
  await ui.page.getByRole('button', { name: 'Show more findings' }).click();
  await eventually(rowCount).toBe(400);
  const row = ui.page.locator('.row').nth(350);
  await row.scrollIntoViewIfNeeded();
  const [name, { y }] = [await row.innerText(), await row.boundingBox()];
  await row.click();
  await card('History').waitFor();
  expect(await ui.page.evaluate('scrollY')).toBe(0);
  await ui.page.goBack();
  await eventually(rowCount).toBe(400);
  await ui.settled();
  expect(await row.innerText()).toBe(name);
  expect(Math.abs((await row.boundingBox()).y - y)).toBeLessThan(2);
});
