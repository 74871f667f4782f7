import { expect, it } from 'vitest';
import { CALLER, startApi } from '../support/api.js';
import { eventually, expire, reply, useDashboard } from './dashboard.js';
import { FIX_COMMAND, HOSTILE, NEXT_COMMAND, storeLargeFleet } from './large-fleet.js';

const ui = useDashboard(storeLargeFleet);
const { open, card, rowNames } = ui;

it('shows 200 clusters at a glance, with the gaps below the findings and never among the quiet', async () => {
  await open();
  expect(await ui.headline()).toBe('4 of 200 clusters have open findings, with 4 gaps in coverage');
  const gaps = card('Not fully covered');
  expect(await gaps.locator('summary b').allTextContents()).toEqual(['unit-40', 'unit-41', 'search-5', 'search-6']);
  expect(await gaps.textContent()).toContain('all clusters · 2 regions');
  const quiet = card('Fully covered, no open findings').getByRole('link');
  expect(await quiet.count()).toBe(194);
  expect(await quiet.first().getAttribute('href')).toBe(
    '#/cluster?account=111122220000&region=eu-west-1&cluster=batch-0',
  );

  await gaps.getByText('search-5').click();
  expect(await ui.page.locator('.fold[open]').innerText()).toMatch(
    /Not detected: Nodes that are not Ready.*rollcall onboard/s,
  );
});

it('leads from a bar of the chart to the findings that were open then', async () => {
  await open();
  await ui.page.locator('a.bar').first().click();
  await eventually(rowNames).toEqual(['shop-4 / workers']);
});

it('filters the list, and keeps the filters through a reload and the back button', async () => {
  await open('/findings');
  await eventually(rowNames).toHaveLength(4);
  await ui.page.getByLabel('Severity').selectOption('critical');
  await eventually(rowNames).toHaveLength(2);
  await ui.page.getByLabel('Cluster').fill('shop-0');
  await ui.page.keyboard.press('Enter');
  await eventually(rowNames).toEqual(['shop-0 / workers']);
  await ui.page.reload();
  await eventually(rowNames).toEqual(['shop-0 / workers']);
  expect(await ui.page.getByLabel('Cluster').inputValue()).toBe('shop-0');
  await ui.page.goBack();
  await eventually(rowNames).toHaveLength(2);
  expect(await ui.page.getByLabel('Cluster').inputValue()).toBe('');
});

it('says that an empty list may be incomplete, and names a bad filter', async () => {
  await open('/findings?cluster=search-5');
  await eventually(() => ui.page.locator('main').textContent()).toMatch(/No findings match.*Findings may be missing/);
  await open('/findings?account=12');
  expect(await ui.page.getByRole('alert').textContent()).toContain('account: must be an account id');
});

it("shows a finding's evidence, and copies its fix", async () => {
  await open('/findings/f-10');
  expect(await card('How far the boot got').locator('.failed b').textContent()).toBe('Authenticate and register');
  expect(await card('Cause').textContent()).toContain('Refused: shop-node');
  expect(await card('What changed').textContent()).toMatch(/old-profile.*DeleteAccessEntry/);
  expect(await card('Timeline').textContent()).toContain('GetCallerIdentity');
  expect(await card('Not checked').textContent()).toMatch(/ec2:GetConsoleOutput.*boot\/script-failed/);
  await ui.page.getByRole('button', { name: 'Copy' }).click();
  await eventually(() => ui.page.evaluate('navigator.clipboard.readText()')).toBe(FIX_COMMAND);
});

it('admits an unknown cause with its next step, and reaches an earlier episode', async () => {
  await open('/findings/f-90');
  const unknown = await card('Cause unknown').textContent();
  for (const text of ['No rule found', `Lead: Failed: 2 of 2 on AMI <img src=x`, NEXT_COMMAND])
    expect(unknown).toContain(text);
  await open('/findings/f-600');
  await ui.page.getByRole('link', { name: 'Episode 1' }).click();
  await ui.page.reload();
  expect(await ui.page.locator('.notice').textContent()).toContain('This is episode 1 of 2');
});

it('silences a finding and ends the silence, by keyboard alone', async () => {
  const tabTo = async (target) => {
    await target.waitFor();
    for (let i = 0; i < 40 && !(await target.evaluate((node) => node === node.ownerDocument.activeElement)); i++) {
      await ui.page.keyboard.press('Tab');
    }
  };
  await open('/findings');
  await tabTo(ui.page.getByRole('link', { name: 'shop-0' }));
  await ui.page.keyboard.press('Enter');
  await tabTo(ui.page.getByLabel('Reason'));
  await ui.page.keyboard.type('Mapping the role\n');
  expect(await card('Silenced').textContent()).toContain(CALLER);
  expect((await ui.api.get('/silences')).items).toMatchObject([
    { matchers: { finding: 'f-10' }, reason: 'Mapping the role' },
  ]);
  await tabTo(ui.page.getByRole('button', { name: 'End silence' }));
  await ui.page.keyboard.press('Enter');
  await card('Silence').waitFor();
  expect((await ui.api.get('/silences')).items).toEqual([]);
});

it('tells a reader why a silence was refused, and keeps what was typed', async () => {
  const forbidden = reply(403, { message: 'Forbidden' });
  ui.upstream = (request) => (request.method === 'GET' ? ui.api.send(request) : forbidden());
  await open('/findings/f-10');
  await ui.page.getByLabel('Reason').fill('Known');
  await ui.page.getByRole('button', { name: 'Silence' }).click();
  expect(await ui.page.getByRole('alert').textContent()).toContain('operator policy');
  expect(await ui.page.getByLabel('Reason').inputValue()).toBe('Known');
});

it('keeps hostile names as text, in pages and in links', async () => {
  const shown = HOSTILE.replace('\u202e', '\ufffd');
  await open();
  await eventually(rowNames).toContain(`${shown} / ${shown}`);
  await card('Open findings').getByRole('link', { name: 'onerror' }).click();
  expect(await card('Cause').textContent()).toContain(shown);
  expect(await ui.page.locator('main img, main script').count()).toBe(0);
});

it.each(['/', '/findings', '/findings/f-200', '/coverage'])('fits %s on a phone', async (hash) => {
  await ui.page.setViewportSize({ width: 360, height: 740 });
  await open(hash);
  await ui.page.locator('.card, .row').first().waitFor();
  expect(await ui.page.evaluate('document.documentElement.scrollWidth')).toBe(360);
});

it.each([360, 700, 1000])('shows the whole header at a width of %i, in little height', async (width) => {
  await ui.page.setViewportSize({ width, height: 740 });
  await open();
  await card('Open findings').waitFor();
  const header = ui.page.locator('.top');
  for (const control of await header.locator('a, button, input').all()) {
    const box = await control.boundingBox();
    expect(box.x + box.width).toBeLessThanOrEqual(width);
  }
  expect((await header.boundingBox()).height).toBeLessThan(140);
});

it('follows the dark or light setting', async () => {
  await open();
  const red = async (colorScheme) => {
    await ui.page.emulateMedia({ colorScheme });
    return Number((await ui.page.evaluate('getComputedStyle(document.body).backgroundColor')).match(/\d+/)[0]);
  };
  expect(await red('dark')).toBeLessThan(50);
  expect(await red('light')).toBeGreaterThan(200);
});

it('marks what it shows as out of date when the API fails, and shows no figures if it never answered', async () => {
  await open();
  await card('Open findings').waitFor();
  ui.upstream = expire;
  await ui.refresh();
  expect(await ui.page.getByRole('alert').textContent()).toMatch(/out of date.*The session has expired/);
  await ui.page.reload();
  expect(await ui.page.getByRole('alert').textContent()).toContain('Could not load');
  expect(await ui.page.locator('.figure').count()).toBe(0);
  ui.upstream = ui.api.send;
  await ui.page.getByRole('button', { name: 'Try again' }).click();
  await card('Open findings').waitFor();
});

it('shows the gaps when only the findings cannot be read, and calls no cluster quiet', async () => {
  ui.intercept(['/findings'], expire);
  await open();
  expect(await card('Not fully covered').textContent()).toContain('unit-40');
  await eventually(() => ui.page.title()).toBe('Open findings are not known · Rollcall');
  expect(await ui.mainText()).not.toMatch(/no open findings/i);
});

it('does not call a fleet that was never audited healthy', async () => {
  const empty = await startApi();
  ui.upstream = empty.send;
  await open();
  expect(await ui.headline()).toBe('Nothing is audited yet');
});
