// Whatever an alert names must lead back to its finding, however much has happened since.
import { expect, it } from 'vitest';
import { createHandler } from '../../functions/api/handler.js';
import { localGateway } from '../../functions/cli/dashboard/gateway.js';
import { silentObservers } from '../../functions/local/invocation.js';
import { apiClient, collect } from '../../shared/api/client.js';
import { readSearch } from '../../shared/api/search/read-search.js';
import { CALLER } from '../support/api.js';
import { aFleet, watch } from '../support/fleet.js';

async function watched(fleet) {
  const pipeline = await watch(fleet);
  const api = apiClient(localGateway(createHandler({ table: pipeline.table, ...silentObservers() }), CALLER));
  const alerted = () => [...new Set(JSON.stringify(pipeline.messages).match(/\bi-[0-9a-f]{17}/g))];
  const findingsOf = async (text) => (await readSearch(api, text)).items.filter(({ type }) => type === 'finding');
  async function expectFound(instances, id) {
    expect(instances.length).toBeGreaterThan(0);
    for (const instance of instances) {
      expect(await findingsOf(instance), instance).toMatchObject([{ finding: { id } }]);
      expect(await collect(api.items('/findings', { instance })), instance).toMatchObject([{ id }]);
    }
  }
  return { ...pipeline, api, alerted, findingsOf, expectFound };
}

const launch = (group, n) => Array.from({ length: n }, () => group.launch().boot());

it('finds every instance of a loop of 480, also from two episodes later', async () => {
  const { fleet, cluster, workers } = aFleet('karpenter');
  const { run, findings, alerted, findingsOf, expectFound } = await watched(fleet);
  const { role } = workers.template;
  async function episode(waves, size) {
    cluster.unmap(role);
    for (let wave = 0; wave < waves; wave++) {
      const machines = launch(workers, size);
      await run(15);
      for (const machine of machines) machine.terminate();
      await run(5);
      for (const machine of machines) machine.forget();
    }
    cluster.map(role);
    workers.launch().join();
    await run(45);
  }
  await episode(6, 80);
  const [{ id, ...first }] = await findings();
  expect(first).toMatchObject({ status: 'resolved', instanceCount: 480 });
  const loop = workers.machines.slice(0, 480).map((machine) => machine.id);
  await expectFound(alerted(), id);

  await episode(2, 110);
  await episode(1, 2);
  expect(await findings()).toMatchObject([{ episode: 3 }]);
  await expectFound([...alerted(), ...loop], id);
  expect(await findingsOf(loop[0])).toMatchObject([{ episode: 1, formerInstance: { id: loop[0] } }]);
});

it('finds each of 500 that fail at once, a Node that has recovered, and a healthy instance and its AMI', async () => {
  const { fleet, cluster, workers, old } = aFleet();
  const { api, run, findings, alerted, findingsOf, expectFound } = await watched(fleet);
  expect((await readSearch(api, old.id)).items).toMatchObject([{ launch: { cluster: 'shop', outcome: 'ready' } }]);
  expect((await readSearch(api, old.instance.ImageId)).items).toMatchObject([{ type: 'cluster', matched: 'ami' }]);

  cluster.unmap(workers.template.role);
  const machines = launch(workers, 500);
  await run(15);
  const [{ id, instances, boots }] = await findings();
  const listed = instances.map((instance) => instance.id);
  expect(listed).toHaveLength(200);
  expect(listed).toEqual(expect.arrayContaining(boots.map(({ instance }) => instance)));
  await expectFound(alerted(), id);
  const unlisted = machines.find((machine) => !listed.includes(machine.id));
  expect(await findingsOf(unlisted.id)).toMatchObject([{ finding: { id }, why: expect.stringContaining('too many') }]);

  for (const machine of old.group.machines) machine.condition('Ready', 'Unknown', '');
  await run(20);
  old.condition('Ready', 'True', '');
  await run(10);
  expect(await findingsOf(old.nodeName.split('.')[0])).toMatchObject([
    { finding: { kind: 'not-ready', status: 'open' }, formerInstance: { id: old.id } },
  ]);
});
