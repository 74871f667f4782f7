// The chart with the real helm, and Rollcall under its confined rights on a real API server.
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { parse, parseAllDocuments } from 'yaml';
import { spotChecksOf } from '../../shared/audit/inventory/spot-checks.js';
import { rbacManifest, rbacObjects } from '../../shared/kubernetes/rbac.js';
import { openReader } from '../../shared/kubernetes/reader.js';
import { KUBERNETES_GROUP } from '../../shared/model/names.js';
import { aSession } from '../kubernetes/fakes.js';
import { aDefinition } from './support/api-server.js';
import { tokenFor } from './support/authenticator.js';
import { addEksCluster } from './support/eks-cluster.js';
import { CHART, helm } from './support/helm.js';
import { aLifetime, ROOT, until } from './support/processes.js';
import { keysAsEnv, REGION, startTestbed } from './support/testbed.js';

const lifetime = aLifetime();
afterAll(lifetime.stop);

const setting = (values) =>
  Object.entries(values).flatMap(([key, value]) => ['--set-json', `${key}=${JSON.stringify(value)}`]);
const rendered = async (chart, values) =>
  parseAllDocuments(await helm(lifetime, undefined, 'template', 'any-name', chart, ...setting(values))).map((one) =>
    one.toJS(),
  );

describe('the chart', () => {
  it('passes helm lint', async () => {
    expect(await helm(lifetime, undefined, 'lint', '--strict', CHART)).toContain('0 chart(s) failed');
  });

  it.each([
    {},
    { podNamespaces: ['karpenter', 'kube-system', '123', 'karpenter'] },
    { confined: false, podNamespaces: ['cilium'], serviceAccount: true },
  ])('with %j is the manifest, but for its labels', async (values) => {
    const comparable = (objects) =>
      objects
        .map(({ metadata: { labels: _, ...metadata }, ...rest }) => ({ ...rest, metadata }))
        .sort((a, b) => `${a.kind} ${a.metadata.namespace}`.localeCompare(`${b.kind} ${b.metadata.namespace}`));
    expect(comparable(await rendered(CHART, values))).toEqual(comparable(rbacObjects({ confined: true, ...values })));
  });

  it.each([
    [{ podNamespace: ['karpenter'] }, /podNamespace/],
    [{ podNamespaces: ['*'] }, /podNamespaces\/0/],
    [{ confined: 'false' }, /confined/],
  ])('refuses %j', async (values, message) => {
    await expect(rendered(CHART, values)).rejects.toThrow(new RegExp(`schema[^]*${message.source}`));
  });
});

// Argo CD is not run. It and helm both render with Go's templates and Sprig.
it.each([
  [{}, []],
  [{ annotations: { other: 'x' } }, []],
  [{ annotations: { 'rollcall/pod-namespaces': 'karpenter, calico-system,' } }, ['karpenter', 'calico-system']],
])("the ApplicationSet's values for a cluster secret with %j", async (metadata, podNamespaces) => {
  const { spec } = parse(readFileSync(join(ROOT, 'charts/applicationset.yaml'), 'utf8')).spec.template;
  const chart = lifetime.folder();
  cpSync(join(CHART, 'Chart.yaml'), join(chart, 'Chart.yaml'));
  cpSync(join(CHART, 'templates'), join(chart, 'templates'), { recursive: true });
  writeFileSync(join(chart, 'templates/rbac.yaml'), `{{ with .Values }}\n${spec.source.helm.values}{{ end }}`);
  expect(await rendered(chart, { metadata })).toEqual([{ podNamespaces }]);
});

describe('installed', async () => {
  const testbed = await startTestbed(lifetime);
  const account = await testbed.account('111122223333');
  const shop = await addEksCluster(testbed, account, { name: 'shop' });
  const { server } = shop;
  const principalArn = `arn:aws:iam::${account.id}:role/RollcallMember`;
  const keys = await testbed.assume(principalArn, 'audit');

  const get = (path) => server.call('GET', path, { token: tokenFor('shop', REGION, keys) });
  const statusOf = async (path) => (await get(path)).status;
  const deploymentsIn = (namespace) => `/apis/apps/v1/namespaces/${namespace}/deployments`;
  async function send(method, path, body) {
    const answer = await server.call(method, path, { body });
    expect(answer.status, answer.body).toBeLessThan(300);
    return JSON.parse(answer.body);
  }
  function workload(name, image) {
    const [labels, containers] = [{ app: name }, [{ name, image }]];
    const template = { metadata: { labels }, spec: { containers } };
    return { metadata: { name }, spec: { selector: { matchLabels: labels }, template } };
  }
  async function scan(...args) {
    const { stdout, stderr } = await account.rollcall(['scan', '--json', ...args], keysAsEnv(keys));
    expect(stderr).toBe('');
    const { coverage, findings } = JSON.parse(stdout);
    return { ...coverage[0], findings };
  }
  /** The spot checks that differ from a search which could read only kube-system. */
  async function changes() {
    const namespaces = ['kube-system'];
    const searched = { autoscalers: { namespaces, searchedAt: 0 }, confinement: { namespaces } };
    const checks = spotChecksOf(openReader(get, aSession({})), searched, [], { podNamespaces: ['scaling'] });
    return (await Promise.all([...checks].map(async ([name, check]) => ((await check()) ? name : [])))).flat();
  }
  const install = (values, ...args) =>
    helm(lifetime, server, 'upgrade', '--install', 'rollcall', CHART, '-n', 'kube-system', ...setting(values), ...args);

  beforeAll(async () => {
    shop.admit({ principalArn, kubernetesGroups: [KUBERNETES_GROUP] });
    await shop.register(await shop.launch());
    for (const name of ['scaling', 'shop']) await send('POST', '/api/v1/namespaces', { metadata: { name } });
    const cni = await send(
      'POST',
      '/apis/apps/v1/namespaces/kube-system/daemonsets',
      workload('aws-node', 'amazon-k8s-cni:v1'),
    );
    const running = { desiredNumberScheduled: 1, currentNumberScheduled: 1, numberReady: 1, numberMisscheduled: 0 };
    await send('PUT', '/apis/apps/v1/namespaces/kube-system/daemonsets/aws-node/status', { ...cni, status: running });
    // A cluster that was onboarded with kubectl, and now moves to the chart.
    await server.apply(rbacManifest());
    await until('the wide rights', async () => (await changes()).includes('deployments'));
    await install({}, '--take-ownership', '--force-conflicts');
    await until('the narrower rights', async () => (await statusOf('/apis/apps/v1/deployments')) === 403);
  });

  it('shows no workload outside kube-system, and coverage is whole', async () => {
    const paths = ['/apis/apps/v1/daemonsets', '/api/v1/pods', deploymentsIn('shop'), deploymentsIn('kube-system')];
    expect(await Promise.all(paths.map(statusOf))).toEqual([403, 403, 403, 200]);
    const row = await scan('--pod-namespace', 'absent');
    expect(row).toMatchObject({ status: 'full', matched: 1, confinedTo: ['kube-system'], findings: [] });
    expect(row).not.toHaveProperty('undetectable');
    expect(await changes()).toEqual([]);
  });

  describe('beside a Karpenter that is down', () => {
    beforeAll(async () => {
      const kinds = [
        ['karpenter.sh', 'nodepools', 'NodePool'],
        ['karpenter.sh', 'nodeclaims', 'NodeClaim'],
        ['karpenter.k8s.aws', 'ec2nodeclasses', 'EC2NodeClass'],
      ].map(([group, resource, kind]) => JSON.stringify(aDefinition({ group, resource, kind, versions: ['v1'] })));
      await server.apply(kinds.join('\n---\n'));
      const pool = { apiVersion: 'karpenter.sh/v1', kind: 'NodePool', metadata: { name: 'batch' } };
      await until('the pool', () => server.apply(JSON.stringify(pool)).catch(() => false));
      const created = await send('POST', deploymentsIn('scaling'), workload('karpenter', 'karpenter/controller:1.8.0'));
      const lastTransitionTime = new Date(Date.now() - 3_600_000).toISOString();
      const status = { replicas: 1, conditions: [{ type: 'Available', status: 'False', lastTransitionTime }] };
      await send('PUT', `${deploymentsIn('scaling')}/karpenter/status`, { ...created, status });
    });

    it('says that it could not look while the namespace is not named', async () => {
      expect(await scan('--pod-namespace', 'scaling')).toMatchObject({
        status: 'full',
        findings: [],
        detail: expect.stringContaining('confined to the namespace kube-system'),
        undetectable: 'An autoscaler that is down.',
      });
    });

    it('finds it once the namespace is named', async () => {
      await install({ podNamespaces: ['scaling'] });
      await until('the Role', async () => (await statusOf(deploymentsIn('scaling'))) === 200);
      const row = await scan('--pod-namespace', 'scaling');
      expect(row).toMatchObject({ confinedTo: ['kube-system', 'scaling'], findings: [{ kind: 'cannot-launch' }] });
      expect(JSON.stringify(row.findings)).toContain('scaling/karpenter');
      expect(await changes()).toEqual(['deployments in scaling']);
      expect(row).not.toHaveProperty('undetectable');
    });
  });

  it('leaves no right behind when it is uninstalled', async () => {
    await helm(lifetime, server, 'uninstall', 'rollcall', '-n', 'kube-system');
    await until('the refusal', async () => (await statusOf('/api/v1/nodes')) === 403);
    expect(await statusOf(deploymentsIn('kube-system'))).toBe(403);
  });
});
