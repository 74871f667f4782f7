// A healthy cluster's reads take turns. What one sweep leaves out must not change what Rollcall says.
import { describe, expect, it } from 'vitest';
import { aGroupFleet } from '../support/autoscaling.js';
import { addDaemonSet, confine } from '../support/confine.js';
import { aFleet, watch } from '../support/fleet.js';

const QUIET = { preflight: false };

/** The cluster's coverage row after each of so many sweeps. */
async function rowsOf({ run, scopes }, sweeps) {
  const rows = [];
  for (let sweep = 0; sweep < sweeps; sweep++) {
    await run(5);
    rows.push((await scopes())[0].coverage[0]);
  }
  return rows;
}
const gapsIn = (rows) => [...new Set(rows.map(({ undetectable }) => undetectable))];

function remove({ cluster: { objects } }, kind, name) {
  const index = objects.findIndex((one) => one.kind === kind && one.metadata.name === name);
  objects.splice(index, 1);
}

function withoutStatus(options) {
  const built = aGroupFleet(options);
  remove(built, 'ConfigMap', 'cluster-autoscaler-status');
  return built;
}

describe("where cluster-autoscaler's status has a turn to itself", () => {
  function aStaleStatus() {
    const built = aGroupFleet();
    built.fail('kubernetes:shop', '403', { only: 'nodepools' });
    return built;
  }

  it('one that still writes Events is not taken for silent', async () => {
    const built = aStaleStatus();
    const about = { kind: 'Pod', namespace: 'shop', name: 'web' };
    const { run, findings } = await watch(built.fleet, QUIET);
    for (let minutes = 0; minutes < 90; minutes += 5) {
      const said = { type: 'Normal', reason: 'NotTriggerScaleUp', message: 'no', at: built.fleet.now };
      built.cluster.event({ about: { ...about, name: `job-${minutes}` }, source: 'cluster-autoscaler', ...said });
      await run(5);
    }
    expect(await findings()).toEqual([]);
  });

  it('one that writes nothing is found', async () => {
    const { run, findings } = await watch(aStaleStatus().fleet, QUIET);
    await run(90);
    expect(await findings()).toMatchObject([{ kind: 'cannot-launch', status: 'open' }]);
  });
});

it.each([
  ['cluster-autoscaler-status', '403'],
  ['FailedCreatePodSandBox', '500'],
])('a failed read of %s stays in the coverage row between its turns, until it works', async (only, error) => {
  const built = withoutStatus();
  addDaemonSet(built, 'network', 'calico-node');
  confine(built);
  const mend = built.fail('kubernetes:shop', error, { only });
  const deployment = await watch(built.fleet, { ...QUIET, podNamespaces: ['network'] });
  await deployment.run(10);
  expect(gapsIn(await rowsOf(deployment, 6))).toEqual([expect.any(String)]);
  mend();
  expect((await rowsOf(deployment, 4)).at(-1).undetectable).toBeUndefined();
});

describe('a healthy confined cluster', () => {
  it('no longer lacks an autoscaler that has moved into sight', async () => {
    const built = withoutStatus({ namespace: 'hidden' });
    const about = { kind: 'Pod', namespace: 'shop', name: 'web' };
    const said = { type: 'Normal', reason: 'NotTriggerScaleUp', message: 'no', at: built.ago(1) };
    built.cluster.event({ about, source: 'cluster-autoscaler', ...said });
    confine(built, 'hidden');
    const deployment = await watch(built.fleet, QUIET);
    expect(gapsIn(await rowsOf(deployment, 1))).toEqual([expect.stringMatching(/autoscaler that is down/)]);
    built.controller.metadata.namespace = 'kube-system';
    built.container.command = ['./cluster-autoscaler'];
    expect(gapsIn(await rowsOf(deployment, 2))).toEqual([undefined]);
  });

  it('does not miss an autoscaler that was removed long before its namespace', async () => {
    const built = withoutStatus({ namespace: 'scaling' });
    confine(built);
    const deployment = await watch(built.fleet, { ...QUIET, podNamespaces: ['scaling'] });
    remove(built, 'Deployment', 'cluster-autoscaler');
    await deployment.run(70);
    confine(built, 'scaling');
    expect(gapsIn(await rowsOf(deployment, 3))).toEqual([undefined]);
  });

  it('stops reading a namespace that the settings no longer name', async () => {
    const built = aFleet();
    confine(built);
    const deployment = await watch(built.fleet, { ...QUIET, podNamespaces: ['storage'] });
    deployment.settings.podNamespaces.pop();
    expect((await rowsOf(deployment, 14)).at(-1).confinedTo).toEqual(['kube-system']);
  });

  it('follows its CNI to another named namespace at once', async () => {
    const built = aFleet();
    confine(built);
    const deployment = await watch(built.fleet, { ...QUIET, podNamespaces: ['network'] });
    remove(built, 'DaemonSet', 'aws-node');
    addDaemonSet(built, 'network', 'calico-node');
    expect(gapsIn(await rowsOf(deployment, 3))).toEqual([undefined]);
  });
});
