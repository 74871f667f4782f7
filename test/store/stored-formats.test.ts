// What a released version stored must open whole in every later one. The dumps are never edited.
import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { PutCommand } from '@aws-sdk/lib-dynamodb';
import { unmarshall } from '@aws-sdk/util-dynamodb';
import { describe, expect, it, onTestFinished } from 'vitest';
import { createHandler } from '../../functions/api/handler.js';
import { localGateway } from '../../functions/cli/dashboard/gateway.js';
import { silentObservers } from '../../functions/local/invocation.js';
import { startPipeline } from '../../functions/local/pipeline.js';
import { apiClient } from '../../shared/api/client.js';
import { DAY_MS } from '../../shared/model/time.js';
import { getAccountList } from '../../shared/store/accounts.js';
import { openAlertStore } from '../../shared/store/alerts.js';
import { getGapItem } from '../../shared/store/findings.js';
import { findFormerNames } from '../../shared/store/former-names.js';
import { readLaunches } from '../../shared/store/launches.js';
import { FORMAT, FORMAT_OF } from '../../shared/store/layout.js';
import { loadMemories } from '../../shared/store/memory.js';
import { listPastEvents } from '../../shared/store/past-events.js';
import { listQueued } from '../../shared/store/queued.js';
import { getReceipt } from '../../shared/store/receipts.js';
import { lastScopeAddedAt } from '../../shared/store/scopes.js';
import { quickPipeline } from '../support/fleet.js';

const startEmbedded = async (dump) => {
  const pipeline = await startPipeline(dump);
  onTestFinished(() => pipeline.stop());
  return pipeline;
};

const startQuick = ({ fleet, settings }) => quickPipeline({ file: fleet }, { preflight: true, ...settings });

async function restore(format, start = startEmbedded) {
  const text = readFileSync(new URL(`format-${format}.json`, import.meta.url), 'utf8');
  const dump = JSON.parse(text, (key, value) => (key === 'B' ? Buffer.from(value, 'base64') : value));
  const items = dump.items.map((item) => unmarshall(item));
  const pipeline = await start(dump);
  const { table } = pipeline;
  for (const Item of items) await table.documents.send(new PutCommand({ TableName: table.name, Item }));
  const api = apiClient(
    localGateway(createHandler({ table, ...silentObservers() }), 'arn:aws:iam::111122223333:user/reader'),
  );
  const run = async (minutes) => {
    for (let i = 0; i < minutes; i++) await pipeline.tick();
  };
  return { ...pipeline, items, api, run, fleet: dump.fleet };
}

/** Apart from the product's own reader, which is what is tested. */
function rowsIn(packed) {
  const { count, columns } = JSON.parse(gunzipSync(packed));
  return Array.from({ length: count }, (_, at) =>
    Object.fromEntries(Object.entries(columns).flatMap(([name, all]) => (all[at] === null ? [] : [[name, all[at]]]))),
  );
}

describe.each(Array.from({ length: FORMAT }, (_, i) => i + 1))('a table in format %i', (format) => {
  it('is read whole: every item, and every field of it', async () => {
    const { items, api, table, home } = await restore(format);
    const [ledger, memories, listed] = await Promise.all([
      openAlertStore(table),
      loadMemories(table, home),
      api.get('/findings'),
    ]);
    async function expectPastEvent({ pk, event }) {
      const { events } = await listPastEvents(table, pk, { from: 0, to: table.clock.now() }, 10);
      expect(events).toContainEqual(event);
    }
    const checks = {
      async finding({ finding: { packedInstances, instances, ...finding }, listed: row }) {
        const read = await api.get(`/findings/${finding.id}`, { episode: finding.episode });
        expect(read).toMatchObject(finding);
        expect(read.instances).toMatchObject([
          ...instances,
          ...(packedInstances ? rowsIn(Buffer.from(packedInstances, 'base64')) : []),
        ]);
        if (row) expect(listed.items.find(({ id }) => id === finding.id)).toMatchObject(row);
      },
      gap: async ({ gap }) => expect((await getGapItem(table, gap.id)).gap).toMatchObject(gap),
      async scopes({ coverage }) {
        expect((await api.get('/coverage')).items).toEqual(
          expect.arrayContaining(coverage.map((row) => expect.objectContaining(row))),
        );
      },
      memory({ pk, sk, memory }) {
        const parts = items.filter((item) => item.pk === `parts#${pk}#${sk}`).map(({ bytes }) => bytes);
        const whole = JSON.parse(gunzipSync(Buffer.concat([memory, ...parts])));
        expect(memories.clusters.get(sk.split('#')[1]) ?? memories.scope).toMatchObject(whole);
      },
      organization: async ({ accounts, bytes }) =>
        expect(await getAccountList(table)).toMatchObject(bytes ? JSON.parse(gunzipSync(bytes)) : { accounts }),
      silences: async ({ silence }) => expect((await api.get('/silences')).items).toMatchObject([silence]),
      alerts({ packed, ...plain }) {
        const { incident, held, summarised, notice, bursts } = packed ? JSON.parse(gunzipSync(packed)) : plain;
        if (notice) return expect(ledger.notices.get(notice.subject.id)).toMatchObject(notice);
        if (bursts) return expect(ledger.bursts).toMatchObject(bursts);
        const read = incident
          ? ledger.incidents.get(incident.id)
          : held
            ? ledger.suppressed.get(held.subject.id)
            : ledger.summaryLog;
        expect(read).toMatchObject(incident ?? held ?? summarised);
      },
      receipt: async ({ pk, at }) => expect(await getReceipt(table, pk.split('#')[1])).toBe(at),
      ...(format >= FORMAT_OF.launches && {
        async risks({ risks }) {
          const rows = JSON.parse(gunzipSync(risks)).risks.map((risk) => expect.objectContaining(risk));
          expect((await api.get('/risks', { verdict: 'all' })).items).toEqual(expect.arrayContaining(rows));
        },
        'scope-added': async ({ addedAt }) => expect(await lastScopeAddedAt(table)).toBe(addedAt),
        queued: async ({ dueAt, scopeKeys }) =>
          expect(await listQueued(table, dueAt)).toContainEqual(expect.objectContaining({ dueAt, scopeKeys })),
        parts: ({ sk }) => expect(items.map(({ digest }) => digest)).toContain(sk.split('#')[0]),
        name: async ({ pk, former }) =>
          expect((await findFormerNames(table, pk.split('#')[1])).names).toContainEqual(former),
        pages: expectPastEvent,
        'ended-gaps': expectPastEvent,
        async launches({ pk, rows }) {
          const { records, tallies } = await readLaunches(table, { from: table.clock.now() - 7 * DAY_MS });
          expect(rowsIn(rows).length).toBeGreaterThan(0);
          for (const { foldAt, ...row } of rowsIn(rows))
            expect(pk === 'launches' ? records : tallies).toContainEqual(expect.objectContaining(row));
        },
      }),
      leases: ({ until }) => expect(until).toBeLessThan(table.clock.now()),
    };
    const typeOf = ({ pk }) => pk.split('#')[0];
    expect(new Set(items.map(typeOf))).toEqual(new Set(Object.keys(checks)));
    for (const item of items) await checks[typeOf(item)](item);
  });

  it('is carried on from: nothing opens or is told again, and what was told is closed', async () => {
    const { api, run, messages, riskMessages, fleet, home } = await restore(format, startQuick);
    const states = async () =>
      (await api.get('/findings')).items.map(({ id, status, episode }) => ({ id, status, episode }));
    const before = await states();
    expect(before.map(({ status }) => status).sort()).toEqual(['open', 'open', 'resolved']);
    await run(11);
    expect(await states()).toEqual(before);
    expect([...messages, ...riskMessages]).toEqual([]);

    const { eks, ec2 } = fleet.accounts[home.account].regions[home.region];
    eks.clusters.length = 0;
    ec2.Instances.length = 0;
    // It had reopened, so its closing message waits to see whether it flaps again.
    await run(45);
    expect((await states()).map(({ status }) => status)).toEqual(['resolved', 'resolved', 'resolved']);
    expect(messages.map(({ subject }) => subject).sort()).toEqual([
      expect.stringMatching(/CLOSED.*ledger/),
      expect.stringMatching(/CLOSED.*shop\/workers/),
    ]);
    const warnedOf = format >= FORMAT_OF.launches ? [expect.stringMatching(/CLOSED.*shop\/nightly/)] : [];
    expect(riskMessages.map(({ subject }) => subject)).toEqual(warnedOf);
  });
});
