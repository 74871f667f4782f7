import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { RULES } from '../../shared/rules/registry.js';
import { aCluster, aNode, INSTANCE_ID } from '../support/builders.js';
import { base64 } from '../support/certificates.js';
import { FIRING_EXAMPLES } from '../support/firing-examples/index.js';
import { scriptsOf } from '../support/fix-safety.js';
import { NODE_ROLE } from '../support/identity.js';
import { nextStepIn, UNEXPLAINED } from '../support/unexplained.js';
import { startApiServer } from './support/api-server.js';
import { awsProblemsIn } from './support/aws-cli.js';
import { peer } from './support/peers.js';
import { aLifetime, outputOf, run, until } from './support/processes.js';

const scripts = RULES.flatMap((rule) => FIRING_EXAMPLES[rule.id].flatMap((example) => scriptsOf(example(rule).fix)));

it('prints only aws commands that the real CLI accepts', async () => {
  expect(await awsProblemsIn(scripts)).toEqual([]);
});

it('gives next steps whose aws commands the real CLI accepts', async () => {
  const steps = await Promise.all(Object.values(UNEXPLAINED).map((make) => nextStepIn(make())));
  expect(await awsProblemsIn(steps.flatMap(({ fix }) => scriptsOf(fix)))).toEqual([]);
});

describe('the kubectl commands, on a real API server', () => {
  const lifetime = aLifetime();
  const CLAIMS = '/apis/karpenter.sh/v1/nodeclaims';
  const AWS_AUTH = '/api/v1/namespaces/kube-system/configmaps/aws-auth';
  const DAEMONS = ['aws-node', 'aws-cloud-controller-manager', 'efs-csi-node', 'nvidia-device-plugin'];
  const kubectlScripts = [...new Set(scripts.filter((script) => script.includes('kubectl ')))];
  const scriptWith = (words) => kubectlScripts.find((script) => script.includes(words));
  let server: Awaited<ReturnType<typeof startApiServer>>;
  let objects = [];
  let paste = (_script) => Promise.resolve({ code: 1, stderr: '' });

  const definitionOf = (group, kind, plural, version = 'v1') => ({
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      scope: 'Cluster',
      names: { plural, kind },
      versions: [
        {
          name: version,
          served: true,
          storage: true,
          schema: { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } },
        },
      ],
    },
  });
  const aClaim = (name, instanceId) => ({
    apiVersion: 'karpenter.sh/v1',
    kind: 'NodeClaim',
    metadata: { name },
    status: { providerID: `aws:///eu-west-1a/${instanceId}` },
  });
  const aWorkload = (kind, name) => ({
    apiVersion: 'apps/v1',
    kind,
    metadata: { name, namespace: 'kube-system' },
    spec: {
      selector: { matchLabels: { name } },
      template: { metadata: { labels: { name } }, spec: { containers: [{ name, image: name }] } },
    },
  });
  const aPodOf = (owner) => ({
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name: `${owner}-x7k2p`, namespace: 'kube-system', labels: { name: owner } },
    spec: { containers: [{ name: 'main', image: owner }] },
  });
  const apply = (items) => server.apply(JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
  const claimNames = async () =>
    JSON.parse((await server.call('GET', CLAIMS)).body).items.map(({ metadata }) => metadata.name);

  beforeAll(async () => {
    server = await startApiServer(lifetime);
    const dir = lifetime.folder();
    const definitions = [
      definitionOf('karpenter.sh', 'NodeClaim', 'nodeclaims'),
      definitionOf('karpenter.k8s.aws', 'EC2NodeClass', 'ec2nodeclasses'),
      definitionOf('eks.amazonaws.com', 'NodeClass', 'nodeclasses'),
      definitionOf('crd.k8s.amazonaws.com', 'ENIConfig', 'eniconfigs', 'v1alpha1'),
      definitionOf('karpenter.sh', 'NodePool', 'nodepools'),
    ];
    await apply(definitions);
    for (const { spec } of definitions) {
      const path = `/apis/${spec.group}/${spec.versions[0].name}/${spec.names.plural}`;
      await until(spec.names.kind, async () => (await server.call('GET', path)).status === 200);
    }
    const request = await outputOf(
      peer('moto', 'openssl'),
      'req -new -newkey rsa:2048 -nodes -keyout key.pem -subj /CN=node'.split(' '),
      { cwd: dir },
    );
    objects = [
      {
        apiVersion: 'v1',
        kind: 'Node',
        metadata: { name: aNode().name },
        spec: { taints: [{ key: 'efs.csi.aws.com/agent-not-ready', effect: 'NoExecute' }] },
      },
      { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'default', namespace: 'kube-system' } },
      ...DAEMONS.flatMap((name) => [aWorkload('DaemonSet', name), aPodOf(name)]),
      aWorkload('Deployment', 'scaler'),
      aPodOf('scaler'),
      aPodOf('cilium-operator'),
      aWorkload('Deployment', 'karpenter'),
      aWorkload('ReplicaSet', 'karpenter-6d9f7c5b8'),
      aPodOf('karpenter-6d9f7c5b8'),
      { apiVersion: 'karpenter.sh/v1', kind: 'NodePool', metadata: { name: 'batch' } },
      aClaim('broken', INSTANCE_ID),
      aClaim('batch-1', 'i-02'),
      { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'aws-auth', namespace: 'kube-system' } },
      { apiVersion: 'karpenter.k8s.aws/v1', kind: 'EC2NodeClass', metadata: { name: 'default' } },
      { apiVersion: 'eks.amazonaws.com/v1', kind: 'NodeClass', metadata: { name: 'default' } },
      {
        apiVersion: 'certificates.k8s.io/v1',
        kind: 'CertificateSigningRequest',
        metadata: { name: 'csr-1' },
        spec: { request: base64(request), signerName: 'example.com/nodes', usages: ['client auth'] },
      },
    ];

    // The current context is another cluster, which does not answer.
    const kubeconfig = {
      'current-context': 'other',
      clusters: [
        { name: 'shop', cluster: server.entries.cluster },
        { name: 'other', cluster: { server: 'https://127.0.0.1:9' } },
      ],
      users: [{ name: 'admin', user: server.entries.adminUser }],
      contexts: [
        ...[aCluster().eks.arn, 'shop'].map((name) => ({ name, context: { cluster: 'shop', user: 'admin' } })),
        { name: 'other', context: { cluster: 'other', user: 'admin' } },
      ],
    };
    writeFileSync(join(dir, 'config'), JSON.stringify(kubeconfig));
    mkdirSync(join(dir, 'bin'));
    symlinkSync(peer('kubernetes', 'kubectl'), join(dir, 'bin/kubectl'));
    const env = {
      HOME: dir,
      KUBECONFIG: join(dir, 'config'),
      KUBE_EDITOR: 'true',
      PATH: `${dir}/bin:${process.env.PATH}`,
    };
    // Only kubectl is under test here.
    paste = (script) =>
      run('bash', ['-c', `set -o pipefail; aws() { :; }; grep() { cat; }\n${script}`], { env, cwd: dir });
  });
  afterAll(() => lifetime.stop());

  it('all succeed in their own cluster, though another is current', async () => {
    expect((await paste('kubectl get nodes')).code).toBe(1);
    expect(kubectlScripts.length).toBeGreaterThan(10);
    await apply(objects);
    for (const script of kubectlScripts) {
      if (script.includes('create configmap')) await server.call('DELETE', AWS_AUTH);
      const { code, stderr } = await paste(script);
      expect.soft(code, `${script}\n${stderr}`).toBe(0);
      if (/ (delete|taint) /.test(script)) await apply(objects);
    }
  });

  it("delete the Auto Mode instance's own NodeClaim, and no other once that is gone", async () => {
    await apply(objects);
    expect((await paste(scriptWith('delete nodeclaim'))).code).toBe(0);
    expect(await claimNames()).toEqual(['batch-1']);
    expect((await paste(scriptWith('delete nodeclaim'))).code).toBe(1);
    expect(await claimNames()).toEqual(['batch-1']);
  });

  it('create aws-auth with its row, and never overwrite one', async () => {
    await server.call('DELETE', AWS_AUTH);
    await paste(scriptWith('create configmap'));
    const { data } = JSON.parse((await server.call('GET', AWS_AUTH)).body);
    expect(parse(data.mapRoles)).toMatchObject([{ rolearn: NODE_ROLE, username: 'system:node:{{EC2PrivateDNSName}}' }]);
    expect((await paste(scriptWith('create configmap'))).stderr).toContain('already exists');
  });
});
