import { PutCommand } from '@aws-sdk/lib-dynamodb';
import { afterAll, expect, it } from 'vitest';
import { MAX_LISTED_INSTANCES, MAX_TIMELINE_ENTRIES } from '../../shared/model/finding.js';
import { steppedClock } from '../../shared/replay/clock.js';
import { startEmbeddedTable } from '../../shared/store/embedded.js';
import { getFindingItem, saveFinding } from '../../shared/store/findings.js';
import { FORMAT } from '../../shared/store/layout.js';
import { addScope, getScope, markServed } from '../../shared/store/scopes.js';
import { aCause, aCoverageRow, aFinding, aScope, NOW } from '../support/builders.js';

const table = await startEmbeddedTable(steppedClock(NOW));
afterAll(table.stop);
const many = (n, make) => Array.from({ length: n }, (_, i) => make(i));
const context = { sweepDueAt: NOW, retentionDays: 90 };

async function storedCoverage(rows) {
  const scope = aScope({ account: String(rows.length) });
  await addScope(table, scope);
  await markServed(table, scope, { servedDueAt: NOW, nextDueAt: NOW, sweptAt: NOW, coverage: rows });
  return (await getScope(table, scope)).coverage;
}
const refused = (i) =>
  aCoverageRow({ cluster: `cluster-${i}`, status: 'aws-only', detail: 'HTTP 401', fix: 'x'.repeat(1500) });

it('keeps every row of a scope that outgrows its item, and says which lost their texts', async () => {
  const rows = await storedCoverage(many(400, refused));
  expect(rows).toHaveLength(400);
  expect([rows[0], rows[399].detail]).toEqual([refused(0), 'Left out to save space. Run rollcall scan to see it.']);
});

it('says how many rows it had to leave out, the healthy ones first', async () => {
  const rows = await storedCoverage([...many(3000, (i) => aCoverageRow({ cluster: `well-${i}` })), refused(0)]);
  expect(rows[0]).toEqual(refused(0));
  expect(rows.at(-1)).toMatchObject({
    status: 'blind',
    detail: expect.stringContaining(`${3001 - (rows.length - 1)} more clusters`),
  });
});

it('stores a finding with every list at its limit', async () => {
  const [long, id] = ['x'.repeat(600), 'x-0123456789abcdef0'];
  const { openedAt: at } = aFinding();
  const finding = aFinding({
    instances: many(MAX_LISTED_INSTANCES, () => ({
      id,
      state: 'terminated',
      launchedAt: at,
      endedAt: at,
      ami: id,
      subnet: id,
      vpc: id,
      launchTemplate: id,
      securityGroups: many(5, () => id),
      profile: long.slice(0, 200),
      node: long.slice(0, 253),
    })),
    timeline: many(MAX_TIMELINE_ENTRIES, () => ({ at, source: 'cloudtrail', text: long, instance: id })),
    causes: many(12, () => aCause({ summary: long, evidence: many(6, () => long), fix: long.repeat(5) })),
    unchecked: many(30, () => ({ call: id, reason: long, rules: many(10, () => id) })),
  });
  await saveFinding(table, finding, undefined, context);
  expect((await getFindingItem(table, finding.id)).finding).toEqual(finding);
});

it('refuses to read an item of a later format', async () => {
  await table.documents.send(
    new PutCommand({ TableName: table.name, Item: { pk: 'finding#f-later', sk: 'current', format: FORMAT + 1 } }),
  );
  await expect(getFindingItem(table, 'f-later')).rejects.toThrow(/Upgrade it/);
});
