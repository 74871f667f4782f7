import { expect, it } from 'vitest';
import { MINUTE_MS } from '../../shared/model/time.js';
import { aFindingFrom, reopened, resolved } from '../support/api.js';
import { aCause, aCoverageRow } from '../support/builders.js';
import { eventually, noRoute, useDashboard } from './dashboard.js';

const LOST = 'i-000000000000000aa';

const ui = useDashboard(async (api) => {
  await api.swept([aCoverageRow(), aCoverageRow({ cluster: 'Shop-Staging' })]);
  const causes = [aCause({ summary: 'The first cause.', confidence: 'likely' })];
  const first = aFindingFrom(90, { causes, instances: [{ id: LOST, state: 'gone', type: 'm6i.large' }] });
  const later = resolved({ ...first, instances: [] }, 50);
  await api.save(
    first,
    later,
    reopened(later, 9, { causes: [] }),
    resolved(aFindingFrom(5, { group: 'batch', causes })),
  );
});

const box = () => ui.page.getByRole('searchbox', { name: 'Search' });
const { headline } = ui;

it('takes a pasted id from any page by keyboard, and leads to the episode that no longer lists it', async () => {
  await ui.open('/silences');
  await box().waitFor();
  await ui.page.keyboard.press('/');
  await ui.page.keyboard.type(` "${LOST.toUpperCase()}" `);
  await ui.page.keyboard.press('Enter');
  await eventually(headline).toBe(`1 result for ${LOST}`);
  await ui.page.getByRole('link', { name: /in episode 1 of 2/ }).click();
  await ui.page.getByText('The first cause.').first().waitFor();
  await eventually(() => ui.page.locator('.caveat.info').textContent()).toMatch(`${LOST} was one of its instances`);
  await ui.page.goBack();
  await eventually(() => box().inputValue()).toBe(`"${LOST.toUpperCase()}"`);
});

it('finds healthy clusters and resolved findings by part of a name, from a link', async () => {
  await ui.open('/search?q=SHO');
  await eventually(ui.rowNames).toEqual(['shop', 'Shop-Staging', 'shop / workers', 'shop / batch']);
  expect(await ui.mainText()).toContain('Likely: The first cause.');
  await ui.page.getByRole('link', { name: /Shop-Staging/ }).click();
  expect(ui.page.url()).toMatch(/#\/cluster\?.*cluster=Shop-Staging/);
});

it('leaves a slash to the field that it is typed in, and keeps that text through a refresh', async () => {
  await ui.open('/coverage');
  await box().pressSequentially('node/ip');
  await ui.refresh();
  expect(await box().inputValue()).toBe('node/ip');
});

it('tells apart nothing found, not all read, and a stack that has no search', async () => {
  await ui.open('/search?q=<b>nowhere');
  await eventually(headline).toBe('Nothing found for b>nowhere');

  ui.upstream = async (request) => {
    const response = await ui.api.send(request);
    return { ...response, body: JSON.stringify({ ...JSON.parse(response.body), notRead: ['Only a part was read.'] }) };
  };
  await ui.open('/search?q=elsewhere');
  await eventually(headline).toBe('No match for elsewhere in the part that was read');

  ui.upstream = noRoute;
  await ui.open('/search?q=shop');
  await eventually(ui.mainText).toMatch(/deploy this version/);
  expect(await headline()).toBe('Search');
});

it('searches again when asked to, and not each minute or on Back', async () => {
  let searches = 0;
  ui.intercept(['/search'], (request) => ++searches && ui.api.send(request));
  await ui.page.clock.install();
  await ui.open('/search?q=staging');
  await ui.page.getByRole('link', { name: /Shop-Staging/ }).click();
  await ui.card('Groups').waitFor();
  await ui.page.goBack();
  await eventually(headline).toBe('1 result for staging');
  await ui.page.clock.fastForward(3 * MINUTE_MS);
  await eventually(ui.mainText).toContain('out of date');
  expect(searches).toBe(1);
  await box().press('Enter');
  await eventually(ui.mainText).not.toContain('out of date');
  expect(searches).toBe(2);
});
