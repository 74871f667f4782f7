import { describe, expect, it } from 'vitest';
import { settingsSchema } from '../../shared/config/settings.js';
import { probeScope } from '../../shared/doctor/probe.js';
import { iso } from '../../shared/model/time.js';
import { aGroupFleet, aPoolFleet } from '../support/autoscaling.js';
import { addDaemonSet, confine } from '../support/confine.js';
import { aFleet, scanFleet, watch } from '../support/fleet.js';
import { quickWorld } from '../support/quick-world.js';

function aKarpenterDownIn(namespace) {
  const built = aPoolFleet();
  built.controller.metadata.namespace = namespace;
  const conditions = [{ type: 'Available', status: 'False', lastTransitionTime: iso(built.ago(30)) }];
  built.controller.status = { replicas: 1, conditions };
  return built;
}

function aCniIn(namespace) {
  const built = aFleet();
  built.cluster.objects.find(
    ({ kind, metadata }) => `${kind}/${metadata.name}` === 'DaemonSet/aws-node',
  ).metadata.namespace = namespace;
  return built;
}

async function probe({ fleet, region }, podNamespaces) {
  const ports = { ...quickWorld(fleet.file), home: region.scope, settings: settingsSchema.parse({ podNamespaces }) };
  const { coverage, checks } = await probeScope(region.scope, ports, Infinity);
  return { coverage, problems: checks.filter(({ status }) => status !== 'ok') };
}

describe('under a confined manifest', () => {
  it('coverage is whole and doctor is content, also where a named namespace does not exist', async () => {
    const built = aCniIn('network');
    confine(built, 'absent');
    built.fail('kubernetes:shop', '403', { only: '/namespaces/absent/' });
    const { coverage, problems } = await probe(built, ['network', 'absent']);
    expect(coverage).toMatchObject([{ status: 'full', confinedTo: ['kube-system', 'network'] }]);
    expect([coverage[0].undetectable, ...problems]).toEqual([undefined]);
  });

  it('the fix for an older one keeps it confined', async () => {
    const built = aCniIn('network');
    confine(built);
    built.fail('kubernetes:shop', '403', { only: 'poddisruptionbudgets' });
    const { problems } = await probe(built, ['network']);
    expect(problems).toMatchObject([
      { fix: expect.stringContaining('--manifest --confined --pod-namespace network |') },
    ]);
  });

  it.each([
    ['scaling', ['scaling']],
    ['karpenter', []],
  ])('Karpenter is found in %s with podNamespaces %j', async (namespace, podNamespaces) => {
    const built = aKarpenterDownIn(namespace);
    confine(built);
    const { findings, coverage } = await scanFleet(built.fleet, { podNamespaces });
    expect(findings).toHaveLength(1);
    expect(coverage[0].undetectable).toBeUndefined();
  });

  it.each([
    ['Karpenter', () => aKarpenterDownIn('hidden'), /autoscaler that is down/],
    ['the CNI', () => aCniIn('hidden'), /CNI fails/],
    [
      'a cluster-autoscaler that complains',
      () => {
        const built = aGroupFleet({ namespace: 'hidden' });
        const about = { kind: 'Pod', namespace: 'shop', name: 'web' };
        const said = { source: 'cluster-autoscaler', reason: 'NotTriggerScaleUp', message: 'no', at: built.ago(1) };
        built.cluster.event({ about, ...said });
        return built;
      },
      /what cluster-autoscaler reports/,
    ],
  ])('%s in another namespace is not checked, and not missing', async (_, build, undetectable) => {
    const built = build();
    confine(built, 'hidden', 'karpenter');
    expect(await scanFleet(built.fleet)).toMatchObject({
      findings: [],
      coverage: [
        {
          status: 'full',
          undetectable: expect.stringMatching(undetectable),
          fix: expect.stringMatching(/podNamespaces/),
        },
      ],
    });
  });

  it('a finding stays open on an autoscaler that goes out of sight, and no gap opens', async () => {
    const built = aKarpenterDownIn('hidden');
    const deployment = await watch(built.fleet);
    confine(built, 'hidden', 'karpenter');
    await deployment.run(25);
    expect(await deployment.findings()).toMatchObject([{ status: 'open' }]);
    expect(await deployment.gaps()).toEqual([]);
  });
});

describe('a healthy confined cluster notices, without an hourly search,', () => {
  const NAMED = ['kube-system', 'network', 'scaling'];

  it.each([
    ['a wider manifest', ({ widen }) => widen(), { confinedTo: undefined }],
    ['a namespace that was opened', ({ open }) => open(), { confinedTo: [...NAMED, 'later'] }],
    ['a namespace that was closed', (built) => confine(built, 'scaling'), { confinedTo: ['kube-system', 'network'] }],
    ['a CNI that arrives', (built) => addDaemonSet(built, 'scaling', 'cilium'), { undetectable: undefined }],
    [
      'pools whose Karpenter is out of sight',
      ({ cluster }) => {
        cluster.group('pool', { kind: 'karpenter' });
        cluster.objects.find(({ kind }) => kind === 'Deployment').metadata.namespace = 'hidden';
      },
      { undetectable: expect.stringMatching(/autoscaler that is down/) },
    ],
    [
      'a cluster-autoscaler that complains out of sight',
      ({ cluster, ago }) => {
        const said = { source: 'cluster-autoscaler', reason: 'NotTriggerScaleUp', message: 'no', at: ago(-50) };
        cluster.event({ about: { kind: 'Pod', namespace: 'shop', name: 'web' }, ...said });
      },
      { undetectable: expect.stringMatching(/what cluster-autoscaler reports/) },
    ],
  ])('%s', async (_, change, expected) => {
    const built = aCniIn('hidden');
    const [widen, open] = [confine(built), built.fail('kubernetes:shop', '403', { only: '/namespaces/later/' })];
    const { run, scopes } = await watch(built.fleet, {
      podNamespaces: ['network', 'scaling', 'later'],
      preflight: false,
    });
    const row = async () => {
      const [{ confinedTo, undetectable }] = (await scopes())[0].coverage;
      return { confinedTo, undetectable };
    };
    expect(await row()).toEqual({ confinedTo: NAMED, undetectable: 'Ready nodes whose CNI fails.' });
    change({ ...built, widen, open });
    await run(110);
    expect(await row()).toMatchObject(expected);
  });

  it('an autoscaler that is installed in a named namespace, and never starts', async () => {
    const built = aKarpenterDownIn('hidden');
    confine(built, 'hidden', 'karpenter');
    const { run, findings } = await watch(built.fleet, { podNamespaces: ['scaling'], preflight: false });
    expect(await findings()).toEqual([]);
    built.controller.metadata.namespace = 'scaling';
    await run(90);
    expect(await findings()).toMatchObject([{ kind: 'cannot-launch', status: 'open' }]);
  });
});
