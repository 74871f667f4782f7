import { UpdateCommand } from '@aws-sdk/lib-dynamodb';
import { beforeAll, describe, expect, it } from 'vitest';
import { collect } from '../../shared/api/client.js';
import { MAX_HISTORIES_READ } from '../../shared/api/limits.js';
import { caveatsOf, headlineOf, readSearch } from '../../shared/api/search/read-search.js';
import { listedOf } from '../../shared/model/listed-finding.js';
import { DAY_MS } from '../../shared/model/time.js';
import { openAlertStore } from '../../shared/store/alerts.js';
import { findingKey, saveGap } from '../../shared/store/findings.js';
import { savePastEvent } from '../../shared/store/past-events.js';
import { risksKey } from '../../shared/store/risks.js';
import { updateItem } from '../../shared/store/update.js';
import { aGap } from '../support/alerts.js';
import { aFindingFrom, reopened, resolved, startApi, type TestApi } from '../support/api.js';
import { ACCOUNT, aCause, aCoverageRow, NOW, REGION } from '../support/builders.js';
import { aRisk, storeRisks } from '../support/risks.js';

const id = (n) => `i-${String(n).padStart(17, '0')}`;
const machine = (n, ami = 'ami-000000aa') => ({
  id: id(n),
  state: 'running',
  node: `ip-10-0-0-${n}.ec2.internal`,
  ami,
});
const nameOf = (one) => one.finding?.id ?? one.risk?.id ?? one.gap?.id ?? one.coverage?.cluster ?? one.account.account;

describe('a search', () => {
  let api: TestApi;
  const [FINDING, GAP, RISK] = ['f-00000000000a', 'g-00000000000a', 'r-00000000000a'];

  beforeAll(async () => {
    api = await startApi();
    await api.swept([aCoverageRow(), aCoverageRow({ cluster: 'Healthy-Blog' })]);
    await api.swept([], { account: '444455556666', accountName: 'Sandbox' });
    const amiNames = { 'ami-000000aa': 'Golden (v2)', 'ami-000000bb': 'Golden (v1)' };
    const first = aFindingFrom(90, { id: FINDING, amiNames, instances: [machine(1, 'ami-000000bb')] });
    const causes = [aCause({ evidence: [`${id(4)} joined with the same settings`] })];
    const second = reopened(resolved(first, 50), 9, { instances: [machine(2)], causes });
    await api.save(resolved(first, 50), second, {
      ...second,
      instances: [machine(3), { id: id(6), state: 'running', privateIp: '10.0.0.6' }],
    });
    await api.save(resolved(aFindingFrom(5, { cluster: 'deleted', team: 'web' })));
    await storeRisks(api.table, [aRisk({ id: RISK, cluster: 'edge' })]);
    const gap = aGap({ id: GAP, coverage: { detail: `${id(5)} may belong to it.` } });
    await saveGap(api.table, gap, undefined, { sweepDueAt: NOW, retentionDays: 90 });
  });

  it.each([
    [FINDING.toUpperCase(), [`${FINDING}: Its id is ${FINDING}.`]],
    [GAP, [`${GAP}: Its id is ${GAP}.`]],
    [RISK, [`${RISK}: Its id is ${RISK}.`]],
    [id(3), [`${FINDING}: ${id(3)} is one of its instances.`]],
    [id(2), [`${FINDING}: ${id(2)} was one of its instances. It now lists only other instances.`]],
    [id(1), [`${FINDING}: ${id(1)} was one of its instances, in episode 1 of 2.`]],
    [id(4), [`${FINDING}: Its evidence names ${id(4)}.`]],
    [id(5), [`${GAP}: It named ${id(5)}.`]],
    ['IP-10-0-0-3', [`${FINDING}: ip-10-0-0-3.ec2.internal is one of its machines.`]],
    [
      'ip-10-0-0-1.ec2.internal',
      [`${FINDING}: ip-10-0-0-1.ec2.internal (${id(1)}) was one of its machines, in episode 1 of 2.`],
    ],
    ['ip-10-0-0-1.eu-west-1.compute.internal', []],
    ['ip-10-0-0-33', []],
    ['ip-10-0-0-6.ec2.internal', [`${FINDING}: ip-10-0-0-6 is one of its machines.`]],
    ['golden', [`${FINDING}: Its instances were launched from Golden (v2) (ami-000000aa).`]],
    ['golden (v1)', [`${FINDING}: It had instances of Golden (v1), in episode 1 of 2.`]],
    ['ami-000000bb', [`${FINDING}: It had instances of ami-000000bb, in episode 1 of 2.`]],
    ['blog', ["Healthy-Blog: The cluster's name is Healthy-Blog."]],
    ['delet', ["f-5: The cluster's name is deleted."]],
    ['sandb', ["444455556666: The account's name is Sandbox."]],
    ['5555', ["444455556666: The account's id is 444455556666."]],
    ['w?b', ["f-5: The team's name is web."]],
  ])('for %s', async (text, expected) => {
    const { items } = await readSearch(api, text);
    expect(items.map((one) => `${nameOf(one)}: ${one.why}`)).toEqual(expected);
  });

  it.each([1, 2, 3, 4])('agrees with the filter by instance, for machine %i', async (n) => {
    expect(await collect(api.items('/findings', { instance: id(n) }))).toMatchObject([{ id: FINDING }]);
  });

  it.each([
    ['', 'q: is required'],
    ['?q=%22*%22', 'q: must have a letter or a digit'],
    [`?q=${'a'.repeat(501)}`, 'q: must be at most 500 characters'],
  ])('refuses a wrong text (%#)', async (query, detail) => {
    expect(await api.call(`GET /search${query}`)).toMatchObject({ status: 400, body: { detail } });
  });

  it("finds an incident's findings by its pager's key, also once it has closed", async () => {
    const incident = 'inc-0123456789abcdef';
    const found = async (text) => (await readSearch(api, text)).items.map(nameOf);
    const store = await openAlertStore(api.table);
    await store.putIncident({ id: incident, members: [FINDING, GAP].map((id) => ({ subject: { id } })) });
    expect(await found(`rollcall-${incident}`)).toEqual([GAP, FINDING]);

    await store.removeIncident(incident);
    expect(caveatsOf(await readSearch(api, incident))).toContainEqual(expect.stringContaining('only if it paged'));
    const page = { id: `${incident}-2`, at: NOW, finding: FINDING };
    await savePastEvent(api.table, 'pages', { ...page, retentionDays: 90 }, page);
    expect(await found(`rollcall-${page.id}`)).toEqual([FINDING]);
    expect(await found('inc-0123456789abcde0')).toEqual([]);
  });

  it('forgets a name with its episode', async () => {
    await api.clock.sleep(91 * DAY_MS);
    expect(headlineOf(await readSearch(api, 'ip-10-0-0-1'))).toBe('Nothing found for ip-10-0-0-1');
  });
});

it('reads whole the findings whose rows an earlier version wrote, a bounded number for each page', async () => {
  const api = await startApi();
  const causes = [aCause({ evidence: [`${id(0)} was refused`] })];
  const old = Array.from({ length: MAX_HISTORIES_READ + 1 }, (_, i) =>
    aFindingFrom(i + 1, { kind: 'not-ready', instances: [machine(i + 1)] }),
  );
  Object.assign(old[0], { causes, instanceCount: 300 });
  await api.saveNew(old);
  for (const finding of old) {
    const row = { UpdateExpression: 'SET listed = :row', ExpressionAttributeValues: { ':row': listedOf(finding) } };
    await api.table.documents.send(
      new UpdateCommand({ TableName: api.table.name, Key: findingKey(finding.id), ...row }),
    );
  }
  const q = `ip-10-0-0-${old.length}`;
  expect(await api.get('/search', { q })).toMatchObject({ items: [], cursor: expect.any(String) });
  expect((await readSearch(api, q)).items.map(nameOf)).toEqual([`f-${old.length}`]);
  expect((await api.get('/findings', { instance: id(0) })).items).toMatchObject([{ id: 'f-1' }]);
});

it('does not say that nothing was found where risks are damaged', async () => {
  const api = await startApi();
  await updateItem(api.table, risksKey({ account: ACCOUNT, region: REGION, cluster: 'shop' }), { risks: 'damaged' });
  expect((await readSearch(api, 'r-00000000000a')).notRead).toEqual(['The risks of shop could not be read.']);
});

it('stops with a cursor where findings are so large that each query gives few', async () => {
  const api = await startApi();
  await api.saveNew(Array.from({ length: 12 }, (_, i) => aFindingFrom(i + 1)));
  api.watch.before = async (_, input) => void (input.IndexName && Object.assign(input, { Limit: 1 }));
  expect(await api.get('/search', { q: 'workers' })).toMatchObject({ cursor: expect.any(String) });
  expect((await readSearch(api, 'workers')).items).toHaveLength(12);
});

it('does not say that nothing was found when it gave up reading', async () => {
  const page = { text: 'shop', items: [], omitted: 0, notRead: [], blindSpots: [], cursor: 'more' };
  const outcome = await readSearch({ get: async () => page }, 'shop');
  expect(headlineOf(outcome)).toBe('No match for shop in the part that was read');
  expect(caveatsOf(outcome)).toEqual([expect.stringContaining('were not searched')]);
});
