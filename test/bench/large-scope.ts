// One scope of 30,000 instances, swept by the built bundle with the function's time, heap and share of a core.
import { paginateScan } from '@aws-sdk/lib-dynamodb';
import { SHAPES } from '../../infra/functions.js';
import { MINUTE_MS } from '../../shared/model/time.js';
import { FleetBuilder } from '../../shared/replay/builder/fleet.js';
import { aLifetime } from '../integration/support/processes.js';
import { untag } from '../support/fleet.js';
import { startAuditProcess } from './audit-process.js';
import { padInstance } from './real-size.js';
import { addCluster, grow } from './reference-fleet.js';

const INSTANCES = 30_000;
const DELAY_MS = 700;
const MOST_SWEEPS = 2;
const FAILING_CLUSTERS = 10;
const EACH = 3;

/** Each cluster that fails has instances that never join, with and without tags, and nodes that are not Ready. */
function breakCluster(workers, healthy) {
  const { cluster, fleet } = workers;
  const at = fleet.now - 20 * MINUTE_MS;
  const launched = (group) => Array.from({ length: EACH }, () => padInstance(group.launch(at)).boot());
  const broken = cluster.group('broken', { kind: 'karpenter' });
  cluster.unmap(broken.template.role);
  const tagged = launched(broken);
  // Far apart in the listing.
  grow(workers, healthy);
  const untagged = launched(cluster.group('stray', { kind: 'none' }));
  for (const machine of untagged) untag(machine, /cluster/);
  const down = Array.from({ length: EACH }, (_, i) => workers.machines[Math.floor((i * healthy) / EACH)]);
  for (const machine of down) machine.condition('Ready', 'Unknown', 'NodeStatusUnknown', at);
  return [
    gistOf(cluster.name, 'never-registered', tagged),
    gistOf(cluster.name, 'never-registered', untagged),
    gistOf(cluster.name, 'not-ready', down),
  ];
}

const gistOf = (cluster, kind, instances) => `${cluster} ${kind} ${instances.map(({ id }) => id).sort()}`;

function aLargeScope(clusters, instances = INSTANCES) {
  const region = new FleetBuilder(Date.now()).account().region();
  const [size, every] = [instances / clusters, Math.ceil(clusters / FAILING_CLUSTERS)];
  const expected = Array.from({ length: clusters }, (_, i) =>
    (i + 1) % every ? addCluster(region, i, size) && [] : breakCluster(addCluster(region, i, 10), size - 10 - 2 * EACH),
  );
  return { region, expected: expected.flat() };
}

async function itemsOf(table) {
  const items = [];
  for await (const { Items } of paginateScan({ client: table.documents }, { TableName: table.name }))
    items.push(...Items);
  return items;
}

const bytesOf = (item) =>
  Object.entries(item).reduce(
    (sum, [name, value]) => sum + name.length + (value?.byteLength ?? JSON.stringify(value).length),
    0,
  );

async function sweepLargeScope(clusters, options = {}) {
  const lifetime = aLifetime();
  const { region, expected } = aLargeScope(clusters);
  const { table, sweep } = await startAuditProcess(lifetime, region, {
    delayMs: DELAY_MS,
    throttled: true,
    ...options,
  });
  const rows = [];
  for (let found = 0; found < expected.length && rows.length < MOST_SWEEPS; ) {
    const { cost, coverage } = await sweep();
    const items = await itemsOf(table);
    const findings = items.flatMap(({ finding }) => finding ?? []);
    found = findings.filter(({ cluster, kind, instances }) =>
      expected.includes(gistOf(cluster, kind, instances)),
    ).length;
    const covered = coverage.filter(({ status }) => status === 'full');
    rows.push([
      `${clusters} ${clusters === 1 ? 'cluster' : 'clusters'}${options.perInstanceMs ? ', slower pages' : ''}, sweep ${rows.length + 1}`,
      `${found} of ${expected.length} findings (target: all, in ${MOST_SWEEPS} sweeps), ${findings.length - found} others`,
      `${findings.filter(({ causes }) => causes.length > 0).length} with a cause`,
      `${covered.length} fully covered`,
      `${(cost.wallMs / 1000).toFixed(0)} s of ${SHAPES.audit.timeoutSeconds}, ${(cost.cpuMs / 1000).toFixed(1)} s of CPU`,
      `${cost.peakMb.toFixed(0)} MB (target ${SHAPES.audit.memoryMb})`,
      `${cost.requests} requests`,
      `largest item ${(Math.max(...items.map(bytesOf)) / 1000).toFixed(0)} KB`,
    ]);
  }
  await lifetime.stop();
  return rows;
}

export const large = async () => [...(await sweepLargeScope(60)), ...(await sweepLargeScope(1))];
export const slowPages = () => sweepLargeScope(60, { perInstanceMs: DELAY_MS / 250 });
