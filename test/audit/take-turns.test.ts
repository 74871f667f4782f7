import { describe, expect, it } from 'vitest';
import { deploymentFor, pipelineOf } from '../../functions/local/pipeline.js';
import { looksHealthy, takeTurns } from '../../shared/audit/inventory/take-turns.js';
import { newClusterMemory } from '../../shared/model/memory.js';
import { steppedClock } from '../../shared/replay/clock.js';
import { aGroupFleet, aPoolFleet, overLimit } from '../support/autoscaling.js';
import { addDaemonSet, confine } from '../support/confine.js';
import { watch } from '../support/fleet.js';
import { openQuickTable } from '../support/quick-table.js';
import { quickWorld } from '../support/quick-world.js';

const SOURCES = {
  pooled: /source!=default-scheduler/,
  sandboxes: /FailedCreatePodSandBox/,
  karpenter: /source=karpenter/,
  'auto-mode': /source=eks-auto-mode/,
  'cluster-autoscaler': /source=cluster-autoscaler/,
  status: /cluster-autoscaler-status/,
  discovery: /apis\/karpenter.sh$/,
};

/** What each sweep of a little over an hour asks for, beside Nodes, pools and kube-system's Deployments. */
async function sweepsOf(fleet, { podNamespaces = [], length = 14 } = {}) {
  const clock = steppedClock(fleet.now);
  const world = quickWorld(fleet.file, clock);
  const sweeps = [];
  async function connect(...args) {
    const transport = await world.connect(...args);
    const asked = [];
    sweeps.push(asked);
    return (path, ...rest) => {
      const source = Object.keys(SOURCES).find((name) => SOURCES[name].test(decodeURIComponent(path)));
      const name = source ?? path.replace(/^\/apis\/apps\/v1\/(namespaces\/)?|\?.*/g, '');
      if (!/nodes|nodepools|nodeclasses|nodeclaims|kube-system\/deployments/.test(path)) asked.push(name);
      return transport(path, ...rest);
    };
  }
  const { tick } = pipelineOf(
    deploymentFor(fleet.file, { preflight: false, podNamespaces }),
    { ...world, connect },
    openQuickTable(clock),
  );
  for (let sweep = 0; sweep < length; sweep++) {
    await tick();
    await clock.sleep(4 * 60_000);
    fleet.advanceTo(clock.now());
  }
  return sweeps;
}

const withPools = (built, ...kinds) => {
  for (const kind of kinds) built.cluster.group(kind, { kind });
  return built;
};

/** Its status would go stale as the clock moves. */
const withoutStatus = (built) => {
  const { objects } = built.cluster;
  const index = objects.findIndex(({ metadata }) => metadata.name === 'cluster-autoscaler-status');
  objects.splice(index, 1);
  return built;
};

it.each([
  ['Auto Mode', () => aPoolFleet('auto-mode'), ['auto-mode'], ['karpenter']],
  ['cluster-autoscaler', () => withoutStatus(aGroupFleet()), ['cluster-autoscaler'], ['status']],
  ['two autoscalers', () => withPools(aGroupFleet(), 'karpenter'), ['karpenter', 'cluster-autoscaler'], []],
  [
    'three autoscalers',
    () => withPools(aGroupFleet(), 'karpenter', 'auto-mode'),
    ['karpenter', 'auto-mode', 'cluster-autoscaler'],
    [],
  ],
])('a healthy cluster with %s costs three requests, and no source starves', async (_, build, often, hourly) => {
  // The hourly search takes the place of the list of kube-system's Deployments.
  const [first, ...later] = (await sweepsOf(build().fleet)).map((all) => all.filter((one) => one !== 'deployments'));
  expect(first.sort()).toEqual(['daemonsets', 'pooled', ...hourly.filter((source) => source === 'status')]);
  expect(later.map(({ length }) => length)).toEqual(Array(13).fill(3));
  for (let start = 0; start + 2 <= later.length; start++)
    expect(later.slice(start, start + 2).flat()).toEqual(expect.arrayContaining(['sandboxes', ...often]));
  for (const source of hourly) expect(later.flat().filter((one) => one === source)).toHaveLength(1);
});

it.each([0, 5, 10])('a pool at its limit is found and stays open, if it begins in minute %i', async (minutes) => {
  const built = aPoolFleet();
  built.cluster.group('managed-pool', { kind: 'auto-mode' });
  const { run, findings } = await watch(built.fleet);
  await run(minutes);
  built.podWaits(overLimit('workers'), 20, -30);
  await run(10);
  expect(await findings()).toMatchObject([{ kind: 'cannot-launch', status: 'open' }]);
});

it('keeps to three requests under a confined manifest, and still asks every namespace each hour', async () => {
  const built = withoutStatus(aGroupFleet());
  addDaemonSet(built, 'network', 'calico-node');
  addDaemonSet(built, 'storage', 'csi-node');
  confine(built, 'absent');
  const [, ...later] = await sweepsOf(built.fleet, { podNamespaces: ['network', 'storage', 'absent'], length: 34 });
  expect(new Set(later.map(({ length }) => length))).toEqual(new Set([3]));
  for (const asked of later) expect(asked).toContain('network/daemonsets');
  for (let start = 0; start + 4 <= later.length; start++) {
    const inTurn = ['sandboxes', 'cluster-autoscaler', 'storage/daemonsets'];
    expect(later.slice(start, start + 4).flat()).toEqual(expect.arrayContaining(inTurn));
  }
  const hourly = ['status', 'deployments', 'network/deployments', 'storage/deployments', 'absent/deployments'];
  expect(later.flat()).toEqual(expect.arrayContaining(hourly));
});

it('keeps to three requests under an access policy, which refuses the pools', async () => {
  const built = withoutStatus(aGroupFleet());
  built.fail('kubernetes:shop', '403', { only: 'nodepools' });
  const [, ...later] = await sweepsOf(built.fleet, { length: 17 });
  expect(new Set(later.map((all) => all.filter((one) => one !== 'deployments').length))).toEqual(new Set([3]));
  expect(later.flat()).toEqual(expect.arrayContaining(['discovery', 'sandboxes', 'cluster-autoscaler', 'status']));
});

it.each([
  [2, [], ['a', 'b'], ['x', 'y']],
  [2, ['x', 'y'], ['x', 'a'], ['b', 'y']],
  [1, ['b', 'x', 'y'], ['b'], ['x', 'y', 'a']],
  [1, ['x', 'y', 'a'], ['x'], ['a', 'b', 'y']],
  [4, ['gone'], ['a', 'b', 'x'], ['y']],
])('with %i requests and %j waiting, reads %j and leaves %j', (requests, waiting, chosen, postponed) => {
  expect(takeTurns({ often: ['a', 'b'], hourly: ['x', 'y'] }, waiting, requests)).toEqual({ chosen, postponed });
});

it.each([1, 2])('with %i turns a sweep, no read starves, although the hourly ones outlast their hour', (requests) => {
  const [often, all] = [[...'abcde'], [...'nopqrstuvwxyz']];
  const sweeps = [];
  let waiting = [];
  for (let sweep = 0; sweep < 200; sweep++) {
    const hourly = all.filter((read) => sweep % 12 === 0 || waiting.includes(read));
    const { chosen, postponed } = takeTurns({ often, hourly }, waiting, requests);
    sweeps.push(chosen);
    waiting = postponed;
  }
  const readIn = (start, length) => sweeps.slice(start, start + length).flat();
  for (let start = 0; start < 100; start++) {
    expect(readIn(start, 6)).toEqual(expect.arrayContaining(often));
    expect(readIn(start, 12 + 6 * all.length)).toEqual(expect.arrayContaining(all));
  }
});

describe('a cluster looks healthy', () => {
  const having = (type, status) => [{ conditions: [{ type, status }] }];
  const well = { pools: having('Ready', 'True'), nodeClasses: having('Ready', 'True'), claims: [] };

  it.each([
    ['with nothing wrong', {}, {}, true],
    ['with a claim that is starting', {}, { claims: having('Registered', 'Unknown') }, true],
    ['not at first sight', { unusable: undefined }, {}, false],
    ['not with an open finding', { open: { 'f-1': {} } }, {}, false],
    ['not with a node that may be unusable', { unusable: { 'i-1': {} } }, {}, false],
    ['not with a pool that has no status', {}, { pools: [{ conditions: [] }] }, false],
    ['not with a class that is not Ready', {}, { nodeClasses: having('Ready', 'Unknown') }, false],
    ['not with a claim that failed', {}, { claims: having('Launched', 'False') }, false],
  ])('%s', (_, memory, provisioning, expected) => {
    const remembered = { ...newClusterMemory('eks'), unusable: {}, ...memory };
    expect(looksHealthy(remembered, { ...well, ...provisioning })).toBe(expected);
  });
});
