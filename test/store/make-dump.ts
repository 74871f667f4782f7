// Prints a table in the current format, with the fleet that it was auditing. Run it once for each new format:
//   node --import=./test/support/fence.mjs --import=tsx test/store/make-dump.ts > test/store/format-N.json
import { gzipSync } from 'node:zlib';
import { ScanCommand } from '@aws-sdk/lib-dynamodb';
import { marshall } from '@aws-sdk/util-dynamodb';
import { startPipeline } from '../../functions/local/pipeline.js';
import { scopeKey } from '../../shared/model/fleet.js';
import { DAY_MS, iso, MINUTE_MS } from '../../shared/model/time.js';
import { FleetBuilder } from '../../shared/replay/builder/fleet.js';
import { openAlertStore } from '../../shared/store/alerts.js';
import { loadMemories } from '../../shared/store/memory.js';
import { saveInParts } from '../../shared/store/memory-parts.js';
import { putReceipt } from '../../shared/store/receipts.js';
import { getScope } from '../../shared/store/scopes.js';
import { putSilence } from '../../shared/store/silences.js';
import { getItem, isExpired } from '../../shared/store/table.js';
import { updateItem } from '../../shared/store/update.js';

const settings = { organization: { stackSet: false } };
const fleet = new FleetBuilder();
const region = fleet.account().region();
const shop = region.cluster('shop', { team: 'payments' });
const [unwell, silenced] = [shop.group('system').grow(2)[0], shop.group('batch').grow(2)[0]];
const workers = shop.group('workers', { kind: 'karpenter' });
const nightly = shop.group('nightly');
const ledger = region.cluster('ledger');
ledger.group().grow(1);

const { table, clock, tick, stop } = await startPipeline({ fleet: fleet.file, settings });
async function run(minutes) {
  for (let i = 0; i < minutes; i++) {
    await tick();
    fleet.advanceTo(clock.now());
  }
}

// Long enough for one that has gone to be added to its day.
const [replaced] = shop.group('old').grow(1);
await run(2);
replaced.terminate();
await run(6);
replaced.forget();
shop.groups[0].launch().join();
shop.refuseAuditor('401');
await run(30);
region.data.faults.length = 0;
await run(150);
await putSilence(table, {
  id: 's-0123456789ab',
  matchers: { group: 'batch' },
  author: 'arn:aws:sts::111122223333:assumed-role/OnCall/session',
  reason: 'Draining',
  createdAt: iso(clock.now()),
  expiresAt: iso(clock.now() + DAY_MS),
  extensions: [
    { by: 'on-call', at: iso(clock.now()), from: iso(clock.now() + MINUTE_MS), to: iso(clock.now() + DAY_MS) },
  ],
});
await putReceipt(table, 'sent');
nightly.template.role = region.role('unmapped');
nightly.template.version += 1;
const first = workers.launch().called('ec2:DescribeInstances', { denied: true });
unwell.condition('DiskPressure', 'True', 'KubeletHasDiskPressure');
silenced.condition('Ready', 'Unknown', 'NodeStatusUnknown');
ledger.refuseAuditor('401');
await run(12);
first.join();
unwell.condition('DiskPressure', 'False', 'KubeletHasNoDiskPressure');
await run(45);
shop.unmap(workers.template.role);
const loop = Array.from({ length: 27 }, () => workers.launch().boot());
await run(10);
for (const machine of loop.slice(1)) machine.terminate();
await run(10);

// Fields that this fleet does not bring about.
const relay = {
  ...{ vpcId: 'vpc-01', subnetIds: ['subnet-01'], endpoint: 'https://ledger.test', securityGroupId: 'sg-01' },
  ...{ publicCidrs: ['198.51.100.0/24'], rolePath: '/platform/', permissionsBoundary: 'Fence' },
};
const coverage = (await getScope(table, region.scope)).coverage.map((row) =>
  row.cluster === 'ledger'
    ? { ...row, access: { ...row.access, relay } }
    : { ...row, podNamespaces: ['karpenter'], confinedTo: ['kube-system', 'karpenter'] },
);
await updateItem(table, { pk: 'scopes', sk: scopeKey(region.scope) }, { coverage });
const remembered = (await loadMemories(table, region.scope)).clusters.get('ledger');
const unusable = {
  [remembered.joined[0]]: { types: ['taint'], since: clock.now() - 80 * MINUTE_MS, withoutPools: true },
};
const ledgerKey = { pk: `memory#${scopeKey(region.scope)}`, sk: 'cluster#ledger' };
await updateItem(table, ledgerKey, { memory: gzipSync(JSON.stringify({ ...remembered, unusable })) });

// An incident and a memory as they are stored once they have outgrown an item.
const alerts = await openAlertStore(table);
const incident = [...alerts.incidents.values()].find(({ members }) => members[0].subject.cluster === 'ledger');
const padded = (member) => ({ ...member, subject: { ...member.subject, tags: { note: 'x'.repeat(400_000) } } });
await alerts.putIncident({ ...incident, members: incident.members.map(padded) });
const key = { ...ledgerKey, sk: 'cluster#shop' };
const { memory, sweepDueAt } = await getItem(table, key);
await saveInParts(table, key, memory, sweepDueAt, (head) => updateItem(table, key, head), Math.ceil(memory.length / 3));

const { Items } = await table.documents.send(new ScanCommand({ TableName: table.name }));
await stop();
// DynamoDB would have deleted those that have expired.
const live = Items.filter((item) => !isExpired(item, clock.now()));
const items = live.sort((a, b) => `${a.pk} ${a.sk}`.localeCompare(`${b.pk} ${b.sk}`)).map((item) => marshall(item));
const base64 = (key, value) => (key === 'B' ? Buffer.from(value).toString('base64') : value);
const lines = items.map((item) => JSON.stringify(item, base64));
console.log(
  `{"items":[\n${lines.join(',\n')}\n],\n"settings":${JSON.stringify(settings)},\n"fleet":${JSON.stringify(fleet.file)}}`,
);
