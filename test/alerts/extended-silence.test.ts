import { expect, it } from 'vitest';
import { MINUTE_MS } from '../../shared/model/time.js';
import { startNotify } from '../support/alerts.js';
import { apiOn } from '../support/api.js';
import { aFleet, watch } from '../support/fleet.js';

it('lets no alert through at the old end, and one at the new', async () => {
  const { fleet, workers, ago } = aFleet();
  const { table, run, messages, clock } = await watch(fleet);
  const api = apiOn(table);
  await run(1);
  const { id } = await api.post('/silences', { matchers: { cluster: 'shop' }, reason: 'Upgrade', durationMinutes: 6 });
  workers.launch(ago(30));
  const before = messages.length;
  await run(5);
  expect((await api.get('/findings')).items).toMatchObject([{ silencedBy: { id } }]);

  const { expiresAt } = await api.post(`/silences/${id}/extend`, { durationMinutes: 4 });
  await run(4);
  expect([messages.length, clock.now()]).toEqual([before, Date.parse(expiresAt)]);
  await run(1);
  expect(messages.slice(before).map(({ json }) => JSON.parse(json).type)).toEqual(['opened']);
});

it('holds an announced finding through a run of notify during which it is extended and its old end passes', async () => {
  const bench = await startNotify();
  await bench.save();
  await bench.run();
  await bench.silence({ finding: 'f-1' }, 1.25);
  expect(await bench.after()).toEqual([]);

  // The run has read the silences when it reads the finding that changed.
  await bench.save({ summary: '2 instances never became nodes' });
  const { documents } = bench.table;
  const { send } = documents;
  documents.send = async (command) => {
    if (command.input.Key?.pk === 'finding#f-1') {
      documents.send = send;
      await apiOn(bench.table).post('/silences/s-1/extend', { durationMinutes: 10 });
      bench.clock.advance(MINUTE_MS / 2);
    }
    return send(command);
  };
  expect(await bench.after()).toEqual([]);
  expect(documents.send).toBe(send);
  expect(await bench.after(8)).toEqual([]);
  expect(await bench.after()).toEqual(['reminder']);
});
