import fc from 'fast-check';
import { beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { collect } from '../../shared/api/client.js';
import { MAX_HISTORIES_READ, MAX_ITEMS_READ, MAX_PAGE_BYTES } from '../../shared/api/limits.js';
import { DAY_MS, iso } from '../../shared/model/time.js';
import { aFindingFrom, reopened, resolved, startApi, type TestApi } from '../support/api.js';
import { aCause, minutesAgo } from '../support/builders.js';

let api: TestApi;
const idsOf = (findings) => findings.map(({ id }) => id);
const listed = async (query = {}) => idsOf(await collect(api.items('/findings', query)));
const range = (length) => Array.from({ length }, (_, i) => i + 1);
const ago = (minutes) => iso(minutesAgo(minutes));

describe('on a table of its own', () => {
  beforeEach(async () => {
    api = await startApi();
  });

  it('answers an empty table with an empty last page', async () => {
    expect(await api.get('/findings')).toEqual({ items: [], cursor: null });
  });

  it.each([
    ['account', '444455556666', { account: '444455556666' }],
    ['region', 'us-gov-west-1', { region: 'us-gov-west-1' }],
    ['cluster', 'a b&c=é+', { cluster: 'a b&c=é+' }],
    ['cluster', 'pro?-*', { cluster: 'prod-eu' }],
    ['accountName', '*data', { accountName: 'big data' }],
    ['group', 'gpu*', { group: 'gpu-a' }],
    ['team', '*', { team: 'web' }],
    ['kind', 'not-ready', { kind: 'not-ready' }],
    ['severity', 'info', { severity: 'info' }],
    ['rule', 'network/acl', { causes: [aCause(), aCause({ rule: 'network/acl' })] }],
    ['instance', 'i-0ff', { instances: [{ id: 'i-0ff', state: 'running' }] }],
    ['ami', 'ami-0ff', { instances: [{ id: 'i-01', state: 'running', ami: 'ami-0ff' }] }],
    ['status', 'resolved', resolved(aFindingFrom(2))],
  ])('filters by %s', async (name, value, overrides) => {
    await api.save(aFindingFrom(1), aFindingFrom(2, overrides), aFindingFrom(3));
    expect(await listed({ [name]: value })).toEqual(['f-2']);
  });

  it("finds an AMI by its name, but not by that of the working machines'", async () => {
    const instances = [{ id: 'i-01', state: 'running', ami: 'ami-0ff' }];
    await api.save(aFindingFrom(1, { instances, amiNames: { 'ami-0ff': 'golden (v2)', 'ami-0aa': 'golden (v1)' } }));
    expect(await listed({ ami: 'golden (v2)' })).toEqual(['f-1']);
    expect(await listed({ ami: '*v2*' })).toEqual(['f-1']);
    expect(await listed({ ami: 'golden (v1)' })).toEqual([]);
  });

  it('takes since and until to mean open at some time in the window, in any episode', async () => {
    await api.save(
      aFindingFrom(500),
      resolved(aFindingFrom(400), 350),
      reopened(resolved(reopened(resolved(aFindingFrom(300), 280), 200), 180), 100),
      aFindingFrom(10),
    );
    const within = (from, to) => listed({ since: ago(from), until: ago(to) });
    expect(await within(360, 355)).toEqual(['f-400', 'f-500']);
    expect(await within(350, 300)).toEqual(['f-300', 'f-400', 'f-500']);
    expect(await within(270, 210)).toEqual(['f-500']);
    expect(await within(190, 185)).toEqual(['f-300', 'f-500']);
    expect(await within(170, 110)).toEqual(['f-500']);
    expect(await listed({ since: ago(5) })).toEqual(['f-10', 'f-300', 'f-500']);
    expect(await listed({ until: '2026-11-03T06:00:00+02:00' })).toEqual(['f-500']);
  });

  it.each([1, 200])('ranks the whole list and not each page, in pages of %i', async (limit) => {
    const failed = (n) => ({ instanceCount: n, impact: { joined: 0, expected: n } });
    await api.save(
      resolved(aFindingFrom(1, failed(900))),
      aFindingFrom(2, { ...failed(800), team: 'quiet' }),
      aFindingFrom(3, { ...failed(700), severity: 'warning' }),
      aFindingFrom(4),
      aFindingFrom(5, failed(500)),
    );
    await api.post('/silences', { matchers: { team: 'quiet' }, reason: 'Upgrade', durationMinutes: 60 });
    for (const cluster of [undefined, 'shop'])
      expect(await listed({ order: 'worst', limit, cluster })).toEqual(['f-5', 'f-4', 'f-3', 'f-2', 'f-1']);
  });

  it('leaves out what has expired but is still in the table', async () => {
    await api.save(resolved(aFindingFrom(1)), aFindingFrom(2));
    await api.clock.sleep(91 * DAY_MS);
    expect(await listed()).toEqual(['f-2']);
    expect(await listed({ cluster: 'shop' })).toEqual(['f-2']);
    expect((await api.call('GET /findings/f-1')).status).toBe(404);
  });

  it('loses and repeats nothing while findings resolve and reopen between pages', async () => {
    // Three share each second, so that pages end inside a tie.
    const findings = range(12).map((n) => aFindingFrom(Math.ceil(n / 3), { id: `f-${99 - n}` }));
    await api.save(...findings);
    const flips = fc.infiniteStream(fc.subarray(range(12), { maxLength: 4 }));
    const property = fc.asyncProperty(fc.integer({ min: 1, max: 6 }), fc.boolean(), flips, async (limit, one, next) => {
      const seen = [];
      let cursor: string | undefined;
      do {
        const page = await api.get('/findings', { limit, cursor, cluster: one ? 'shop' : undefined });
        seen.push(...idsOf(page.items));
        cursor = page.cursor ?? undefined;
        for (const n of next.next().value) {
          findings[n - 1] = findings[n - 1].status === 'open' ? resolved(findings[n - 1]) : reopened(findings[n - 1]);
          await api.save(findings[n - 1]);
        }
      } while (cursor);
      expect(seen).toEqual(idsOf(findings));
    });
    await fc.assert(property, { seed: 4, numRuns: 12 });
  });

  it.each([
    ['resolves', aFindingFrom(1), resolved(aFindingFrom(1))],
    ['reopens', resolved(aFindingFrom(1)), reopened(resolved(aFindingFrom(1)))],
  ])('lists once a finding that %s between the reads of one page', async (_, before, after) => {
    await api.save(before);
    api.watch.before = async (_, input) => {
      if (input.ExpressionAttributeValues?.[':value'] === 'resolved') await api.save(after);
    };
    expect((await api.get('/findings')).items).toMatchObject([{ id: 'f-1', status: after.status }]);
  });

  it('refuses a cursor that was changed, or that belongs to other filters or another list', async () => {
    await api.save(aFindingFrom(1), aFindingFrom(2));
    const { cursor } = await api.get('/findings', { limit: 1, status: 'open' });
    expect(idsOf((await api.get('/findings', { cursor, limit: 9, status: 'open' })).items)).toEqual(['f-2']);
    for (const target of [
      `findings?cursor=${cursor}`,
      `findings?status=open&cursor=A${cursor}`,
      `coverage?cursor=${cursor}`,
    ]) {
      expect(await api.call(`GET /${target}`)).toMatchObject({
        status: 400,
        body: { detail: expect.stringMatching(/^cursor: /) },
      });
    }
  });

  it('ends a page early rather than outgrow the size that Lambda allows', async () => {
    await api.saveNew(range(30).map((n) => aFindingFrom(n, { summary: '"'.repeat(60_000) })));
    const page = await api.get('/findings');
    expect(page.items.length).toBeLessThan(30);
    expect(JSON.stringify(page.items).length).toBeLessThanOrEqual(MAX_PAGE_BYTES);
    expect(await listed()).toEqual(range(30).map((n) => `f-${n}`));
  });

  it('reads a bounded number of histories, and goes on from there', async () => {
    const total = MAX_HISTORIES_READ + 5;
    await api.saveNew(range(total).map((n) => reopened(resolved(aFindingFrom(100 + n), 50), 10)));
    const query = { until: ago(60), limit: 200 };
    expect((await api.get('/findings', query)).items).toHaveLength(MAX_HISTORIES_READ);
    expect(new Set(await listed(query)).size).toBe(total);
  });
});

describe('on more findings than one request may read', () => {
  const total = MAX_ITEMS_READ + 100;
  beforeAll(async () => {
    api = await startApi();
    const made = range(total).map((n) =>
      aFindingFrom(n, { cluster: `c${n % 10}`, severity: n === total ? 'info' : 'warning' }),
    );
    await api.saveNew(made.map((finding, i) => (i % 2 ? resolved(finding) : finding)));
  });
  beforeEach(() => {
    api.watch.itemsRead = 0;
  });

  it.each([
    [{ status: 'open' }, 21],
    [{ cluster: 'c3' }, 21],
    [{}, 63],
    [{ status: 'open', until: ago(2000) }, 21],
  ])('reads in proportion to the page for %o', async (query, itemsRead) => {
    expect((await api.get('/findings', { ...query, limit: 20 })).items).toHaveLength(20);
    expect(api.watch.itemsRead).toBe(itemsRead);
  });

  it('stops with a cursor on a filter that no index serves, and finds the match further on', async () => {
    expect(await api.get('/findings', { severity: 'info' })).toEqual({ items: [], cursor: expect.any(String) });
    expect(api.watch.itemsRead).toBeLessThanOrEqual(MAX_ITEMS_READ);
    expect(await listed({ severity: 'info' })).toEqual([`f-${total}`]);
  });
});
