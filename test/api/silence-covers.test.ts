import { beforeAll, expect, it } from 'vitest';
import { MAX_COVERS_PER_PAGE } from '../../shared/api/limits.js';
import { readCovers } from '../../shared/api/read-covers.js';
import { gapId } from '../../shared/roll-call/ids.js';
import { saveGap } from '../../shared/store/findings.js';
import { risksKey } from '../../shared/store/risks.js';
import { putSilence } from '../../shared/store/silences.js';
import { updateItem } from '../../shared/store/update.js';
import { aGap } from '../support/alerts.js';
import { aFindingFrom, resolved, startApi, type TestApi } from '../support/api.js';
import { ACCOUNT, aCause, aCoverageRow, aScope, NOW, REGION } from '../support/builders.js';
import { aRisk, CLEAR, storeRisks } from '../support/risks.js';

const GAP = gapId(aScope(), 'search');
const OTHER = '444455556666';

let api: TestApi;
beforeAll(async () => {
  api = await startApi();
  const lost = { cluster: 'search', status: 'aws-only' };
  await api.swept([aCoverageRow({ team: 'web' }), aCoverageRow(lost), aCoverageRow({ cluster: 'quiet' })]);
  await saveGap(api.table, aGap({ id: GAP, coverage: lost }), undefined, { sweepDueAt: NOW, retentionDays: 90 });
  await api.save(
    aFindingFrom(1, { severity: 'info', team: 'web', causes: [aCause({ rule: 'network/no-route' }), aCause()] }),
    aFindingFrom(2, { group: 'gpu', team: 'web' }),
    resolved(aFindingFrom(3)),
  );
  await storeRisks(api.table, [aRisk({ team: 'web' })]);
  await storeRisks(api.table, [aRisk({ cluster: 'quiet', team: 'data', ...CLEAR })]);
});

const namesIn = ({ findings, gaps, risks, clusters }) =>
  [...findings.items, ...gaps.items, ...risks.items, ...clusters.items].map(({ id, cluster }) => id ?? cluster);

it.each([
  [{ cluster: 's*' }, ['f-2', 'f-1', GAP, 'r-shop-workers', 'search', 'shop']],
  [{ cluster: 'quiet' }, ['quiet']],
  [{ cluster: 'Shop' }, []],
  [{ finding: 'f-1' }, ['f-1']],
  [{ finding: 'f-3' }, []],
  [{ finding: GAP }, [GAP]],
  [{ finding: 'r-shop-workers' }, ['r-shop-workers']],
  [{ finding: 'f-1', cluster: 'search' }, []],
  [{ cluster: 'shop', group: 'gpu' }, ['f-2', 'shop']],
  [{ cluster: 'shop', kind: 'risk' }, ['r-shop-workers', 'shop']],
  [{ cluster: 'shop', rule: 'auth/*' }, ['f-2', 'r-shop-workers', 'shop']],
  [{ account: ACCOUNT, severity: 'warning' }, [GAP, 'r-shop-workers', 'quiet', 'search', 'shop']],
  [{ team: 'data', kind: 'not-ready' }, ['quiet']],
])('says what %o covers, before it is saved and after', async (matchers, expected) => {
  const preview = await api.get('/silences/preview', matchers);
  expect([namesIn(preview), preview.notRead]).toEqual([expected, []]);
  expect((await api.get('/silences')).items).toEqual([]);

  const make = (each) => api.post('/silences', { matchers: each, reason: 'Upgrade', durationMinutes: 60 });
  const made = [await make(matchers), await make({ cluster: 'elsewhere' })];
  expect((await api.get('/silences/covers')).items).toContainEqual({ id: made[0].id, covers: preview });
  const silenced = (await api.get('/findings')).items.filter(({ silencedBy }) => silencedBy);
  expect(silenced).toHaveLength(preview.findings.count);
  for (const { id } of made) await api.delete(`/silences/${id}`);
});

it('judges a bounded number of silences in one request', async () => {
  const many = await startApi();
  const made = await many.post('/silences', { matchers: { cluster: 'shop' }, reason: 'Upgrade', durationMinutes: 60 });
  for (let i = 0; i < MAX_COVERS_PER_PAGE; i++) await putSilence(many.table, { ...made, id: `s-${i}` });
  expect((await many.get('/silences/covers')).items).toHaveLength(MAX_COVERS_PER_PAGE);
  expect((await readCovers(many)).size).toBe(MAX_COVERS_PER_PAGE + 1);
});

it('says what it could not read, where that could be covered', async () => {
  const blind = aCoverageRow({ account: OTHER, accountName: 'lab', cluster: undefined, status: 'blind' });
  await api.swept([blind], { account: OTHER });
  await updateItem(api.table, risksKey({ account: ACCOUNT, region: REGION, cluster: 'shop' }), { risks: 'damaged' });
  const notRead = async (matchers) => (await api.get('/silences/preview', matchers)).notRead;
  expect(await notRead({ cluster: 'shop' })).toEqual(['The risks of shop.', 'The clusters in 1 region of lab.']);
  expect(await notRead({ account: ACCOUNT, kind: 'not-ready' })).toEqual([]);
});

it.each([
  ['', 'needs at least one matcher'],
  ['?clutser=shop', 'clutser: no such parameter'],
])('refuses the preview of "%s"', async (query, words) => {
  const { status, body } = await api.call(`GET /silences/preview${query}`);
  expect([status, body.detail]).toEqual([400, expect.stringContaining(words)]);
});
