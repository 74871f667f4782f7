import { expect, it } from 'vitest';
import { openFindingsReader } from '../../functions/cli/dashboard/page/findings-reader.js';
import { listCoverage } from '../../shared/api/coverage.js';
import { listRisks } from '../../shared/api/list-risks.js';
import { cursorAt } from '../../shared/api/paging.js';
import { listedOf } from '../../shared/model/listed-finding.js';
import { steppedClock } from '../../shared/replay/clock.js';
import { aFinding, NOW } from '../support/builders.js';
import { countingReads, storeScopes } from '../support/many-scopes.js';
import { openQuickTable } from '../support/quick-table.js';

const SCOPES = 340;
const { table, reads } = countingReads(openQuickTable(steppedClock(NOW)));
const rows = await storeScopes(table, SCOPES);
const keyOf = ({ account, region, cluster = '' }) => `${account}/${region}/${cluster}`;
const keysOf = (some) => some.map(keyOf).sort();

async function pageThrough(list, query, cursor?) {
  reads.items = 0;
  const keys = [];
  do {
    const page = await list(table, { ...query, cursor }, true);
    keys.push(...page.items.map(keyOf));
    cursor = page.cursor ?? undefined;
  } while (cursor);
  return keys;
}

it.each([
  ['/coverage', listCoverage, {}, rows],
  ['/coverage with a filter', listCoverage, { status: 'blind' }, rows.filter(({ status }) => status === 'blind')],
  ['/risks', listRisks, {}, rows.filter(({ region }) => region !== 'all')],
])('reads each scope about once for all the pages of %s, in order', async (_, list, filters, expected) => {
  expect(await pageThrough(list, { ...filters, limit: 100 })).toEqual(keysOf(expected));
  expect(reads.items).toBeLessThan(1.2 * SCOPES);
});

it("goes on from any row, with the row for all of an account's regions in its place", async () => {
  const { account } = rows[0];
  const keys = keysOf(rows.filter((row) => row.account === account));
  expect(keys[1]).toBe(`${account}/all/`);
  expect(await pageThrough(listCoverage, { account, limit: 1 })).toEqual(keys);
  // The released version's cursor is the key of the last row.
  const cursor = cursorAt(keys[0], { list: 'coverage', account });
  expect(await pageThrough(listCoverage, { account, limit: 100 }, cursor)).toEqual(keys.slice(1));
});

it('asks for each page once as the dashboard reads older and older findings', async () => {
  const asked = [];
  const get = async (_path, { cursor = '0', limit }) => {
    asked.push(cursor);
    const items = Array.from({ length: limit }, (_, i) => listedOf(aFinding({ id: `f-${cursor}-${i}` })));
    return { items, cursor: String(Number(cursor) + 1) };
  };
  const read = openFindingsReader({ get }, {});
  const lengths = [];
  for (const wanted of [200, 400, 600]) lengths.push((await read(wanted)).findings.length);
  expect([lengths, asked]).toEqual([
    [200, 400, 600],
    ['0', '1', '2'],
  ]);
});
