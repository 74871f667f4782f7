import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { autoscalerReads, readAutoscalerReports } from '../../shared/kubernetes/autoscaler-reports.js';
import { listAutoscalers } from '../../shared/kubernetes/autoscalers.js';
import { connectFromLambda } from '../../shared/kubernetes/connect.js';
import { rbacManifest } from '../../shared/kubernetes/rbac.js';
import { openReader } from '../../shared/kubernetes/reader.js';
import { openRelay } from '../../shared/kubernetes/relay.js';
import { KUBERNETES_GROUP } from '../../shared/model/names.js';
import { OUTDATED_MANIFEST, OUTDATED_RELAY } from '../../shared/model/reading.js';
import { eventOf } from '../../shared/replay/builder/pods.js';
import { aSession, eksClusterAt } from '../kubernetes/fakes.js';
import { DISCOVERY, overLimit, yamlStatus } from '../support/autoscaling.js';
import { openFirstRelay } from './first-release/relay.js';
import { startApiServer } from './support/api-server.js';
import { aLifetime, until } from './support/processes.js';

const lifetime = aLifetime();
afterAll(lifetime.stop);
let server: Awaited<ReturnType<typeof startApiServer>>;

const now = Math.floor(Date.now() / 1000) * 1000;
const POOLS = [false, true].map((autoMode) => ({ autoMode, conditions: [] }));

/** What the auditor learns of the autoscalers of a private cluster, through this relay. */
async function ask(open, pools = []) {
  const relay = open(server.url);
  const aws = aSession({
    Invoke: async ({ Payload }) => ({ Payload: Buffer.from(JSON.stringify(await relay(JSON.parse(Payload)))) }),
  });
  const connect = connectFromLambda({ kubeconfigs: [], home: aws });
  const kube = openReader(await connect(eksClusterAt(server, { publicAccess: false }), aws), aws);
  const autoscalers = await listAutoscalers(kube);
  const reads = Object.values(autoscalerReads(pools, autoscalers)).flat();
  return { autoscalers, ...(await readAutoscalerReports(kube, pools, autoscalers, { now, reads, watched: kube })) };
}

async function send(method, path, body) {
  const answer = await server.call(method, path, { body });
  expect(answer.status, answer.body).toBeLessThan(300);
  return JSON.parse(answer.body);
}

beforeAll(async () => {
  server = await startApiServer(lifetime, () => ({ username: 'auditor', groups: [KUBERNETES_GROUP] }));
  await server.apply(readFileSync(new URL('first-release/manifest.yaml', import.meta.url), 'utf8'));
  for (const name of ['scaling', 'shop']) await send('POST', '/api/v1/namespaces', { metadata: { name } });

  const labels = { app: 'scaler' };
  const containers = [{ name: 'it', image: 'cluster-autoscaler:v1.33.0', args: ['--namespace', 'scaling', DISCOVERY] }];
  const deployments = '/apis/apps/v1/namespaces/scaling/deployments';
  const created = await send('POST', deployments, {
    metadata: { name: 'scaler' },
    spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: { containers } } },
  });
  const status = { replicas: 1, readyReplicas: 1, availableReplicas: 1 };
  await send('PUT', `${deployments}/scaler/status`, { ...created, status });
  await send('POST', '/api/v1/namespaces/scaling/configmaps', {
    metadata: { name: 'cluster-autoscaler-status' },
    data: { status: yamlStatus({ at: now, since: now, groups: [{ name: 'workers', target: 3, maxSize: 3 }] }) },
  });

  const pod = { kind: 'Pod', namespace: 'shop', name: 'web' };
  const claim = { kind: 'NodeClaim', name: 'batch-x7k2p' };
  const said = [
    [
      pod,
      'cluster-autoscaler',
      'Normal',
      'NotTriggerScaleUp',
      "pod didn't trigger scale-up: 1 max node group size reached",
    ],
    [pod, 'cluster-autoscaler', 'Normal', 'TriggeredScaleUp', 'pod triggered scale-up'],
    [pod, 'cluster-autoscaler', 'Normal', 'ScaleDown', 'deleting pod for node scale down'],
    [
      pod,
      'default-scheduler',
      'Warning',
      'FailedScheduling',
      '0/3 nodes are available: 3 node(s) had untolerated taint {a: b}.',
    ],
    [pod, 'karpenter', 'Warning', 'FailedScheduling', `Failed to schedule pod, ${overLimit('batch')}`],
    [pod, 'karpenter', 'Normal', 'Nominated', 'Pod should schedule on: nodeclaim/batch-x7k2p'],
    [claim, 'eks-auto-mode/compute', 'Warning', 'InsufficientCapacityError', 'NodeClaim batch-x7k2p event: none left'],
  ];
  for (const [i, [about, source, type, reason, message]] of said.entries()) {
    const event = eventOf(
      { about, source, type, reason, message, firstAt: now - 600_000, at: now - 1000 * (said.length - i) },
      now,
      i,
    );
    await send('POST', `/api/v1/namespaces/${event.metadata.namespace}/events`, event);
  }
  await until('the rights', () => ask(openRelay).then(Boolean, () => false));
});

it("the first release's manifest allows the Events, and not the status", async () => {
  expect(await ask(openRelay, POOLS)).toMatchObject({
    poolEvents: { ok: true },
    groupEvents: { ok: true },
    status: { kind: 'outdated', reason: OUTDATED_MANIFEST },
  });
});

describe("with this version's manifest", () => {
  beforeAll(async () => {
    await server.apply(rbacManifest({ podNamespaces: ['scaling'] }));
    await until('the rights', async () => (await ask(openRelay)).status.ok);
  });

  it("reads cluster-autoscaler's settings and status, and only its Events that are not routine", async () => {
    expect(await ask(openRelay)).toMatchObject({
      autoscalers: [{ statusNamespace: 'scaling', discoveryTags: [{ length: 2 }] }],
      status: { value: { updatedAt: now, groups: [{ name: 'workers', target: 3, maxSize: 3 }] } },
      groupEvents: { value: [{ reason: 'NotTriggerScaleUp', obstacles: ['group-limit'] }] },
      misfits: { ok: true, value: ['shop/web'] },
    });
  });

  it('reads only the Warnings of Karpenter and Auto Mode, in every namespace', async () => {
    expect((await ask(openRelay, POOLS)).poolEvents.value).toMatchObject([
      { name: 'web', obstacles: ['pool-limit'], groups: ['batch'] },
      { kind: 'NodeClaim', message: 'none left' },
    ]);
  });

  it("the first release's relay still lists the autoscaler, and refuses the rest as outdated", async () => {
    const outdated = { kind: 'outdated', reason: OUTDATED_RELAY };
    expect(await ask(openFirstRelay)).toMatchObject({
      autoscalers: [{ name: 'scaler' }],
      groupEvents: outdated,
      status: outdated,
    });
    expect((await ask(openFirstRelay, POOLS)).poolEvents).toMatchObject(outdated);
  });
});
