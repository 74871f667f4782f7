import { describe, expect, it } from 'vitest';
import { iso } from '../../shared/model/time.js';
import { aFleet, scanFleet } from '../support/fleet.js';

const QUOTA =
  'Could not launch On-Demand Instances. VcpuLimitExceeded - You have requested more vCPU capacity than your limit allows.';
const rulesOf = async (fleet) =>
  (await scanFleet(fleet)).findings.map(({ kind, causes }) =>
    `${kind} ${causes.map(({ rule }) => rule).join(' ')}`.trim(),
  );
const condition = (type, status, at, reason = 'Broken') => ({
  type,
  status,
  reason,
  message: reason,
  lastTransitionTime: iso(at),
});

describe('scaling activities', () => {
  it.each([
    ['one failure that has lasted', [9], ['cannot-launch launch/no-capacity']],
    ['three quick failures', [3, 2, 1], ['cannot-launch launch/no-capacity']],
    ['one fresh failure', [1], []],
  ])('%s', async (_, minutes, expected) => {
    const { fleet, workers, ago } = aFleet();
    for (const n of minutes) workers.failLaunch(QUOTA, ago(n));
    expect(await rulesOf(fleet)).toEqual(expected);
  });

  it('do not count once a later launch has worked, whatever EKS still says', async () => {
    const { fleet, region, workers, ago } = aFleet();
    workers.failLaunch(QUOTA, ago(20));
    workers.launch(ago(10)).join(ago(9));
    region.data.eks.nodegroups[1].health.issues.push({ code: 'AsgInstanceLaunchFailures', message: QUOTA });
    expect(await rulesOf(fleet)).toEqual([]);
  });

  it('that cannot be read are said to hide such failures', async () => {
    const { fleet, workers, ago, fail } = aFleet();
    workers.failLaunch(QUOTA, ago(9));
    fail('autoscaling:DescribeScalingActivities', 'AccessDenied');
    expect(await scanFleet(fleet)).toMatchObject({
      findings: [],
      coverage: [{ status: 'full', undetectable: expect.stringContaining('launches fail') }],
    });
  });
});

describe('deaths at launch', () => {
  it('count until an instance survives', async () => {
    const { fleet, workers, ago } = aFleet('karpenter');
    workers.launch(ago(8)).terminate(ago(7.8), { why: 'kms' });
    expect(await rulesOf(fleet)).toEqual(['cannot-launch launch/kms-key']);
    workers.launch(ago(2));
    expect(await rulesOf(fleet)).toEqual([]);
  });
});

describe('Karpenter', () => {
  it.each([
    ['that a pool uses', 'workers', 20, ['cannot-launch launch/node-class-not-ready']],
    ['that has only just failed', 'workers', 1, []],
    ['that no pool uses', 'spare', 20, []],
  ])('a node class %s', async (_, name, minutes, expected) => {
    const { fleet, cluster, ago } = aFleet('karpenter');
    const conditions = [condition('AMIsReady', 'False', ago(minutes)), condition('Ready', 'False', ago(minutes))];
    const used = cluster.objects.find(({ kind }) => kind === 'EC2NodeClass');
    if (name === 'workers') used.status = { conditions };
    else cluster.objects.push({ ...used, metadata: { name }, status: { conditions } });
    expect(await rulesOf(fleet)).toEqual(expected);
  });

  it.each([
    ['InsufficientCapacityError', ['cannot-launch launch/no-capacity']],
    ['AwaitingReconciliation', []],
  ])('a claim that has not launched, for %s', async (reason, expected) => {
    const { fleet, cluster, ago } = aFleet('karpenter');
    cluster.objects.push({
      apiVersion: 'karpenter.sh/v1',
      kind: 'NodeClaim',
      metadata: { name: 'workers-x', creationTimestamp: iso(ago(6)), labels: { 'karpenter.sh/nodepool': 'workers' } },
      status: { conditions: [condition('Launched', 'Unknown', ago(6), reason)] },
    });
    expect(await rulesOf(fleet)).toEqual(expected);
  });

  it.each([
    ['has no replica', { availableReplicas: 0 }, 1, ['cannot-launch']],
    ['has one of two', { availableReplicas: 1 }, 2, []],
    ['is scaled to zero', {}, 0, []],
  ])('a controller that %s', async (_, status, replicas, expected) => {
    const { fleet, cluster, ago } = aFleet('karpenter');
    const deployment = cluster.objects.find(({ kind }) => kind === 'Deployment');
    deployment.metadata.namespace = 'karpenter';
    deployment.spec.replicas = replicas;
    deployment.status = { ...status, conditions: [condition('Available', 'False', ago(20))] };
    expect(await rulesOf(fleet)).toEqual(expected);
  });
});

describe('health issues', () => {
  it.each([
    ['SomethingNew', ['cannot-launch launch/group-unhealthy']],
    ['NodeCreationFailure', []],
    ['PodEvictionFailure', []],
  ])('%s', async (code, expected) => {
    const { fleet, region } = aFleet();
    region.data.eks.nodegroups[1].health.issues.push({ code, message: 'Said EKS.' });
    expect(await rulesOf(fleet)).toEqual(expected);
  });

  it('are folded into the finding of the instances that they are about', async () => {
    const { fleet, region, cluster, workers, ago } = aFleet();
    cluster.unmap(workers.template.role);
    workers.launch(ago(9)).boot();
    region.data.eks.nodegroups[1].health.issues.push({
      code: 'AccessDenied',
      message: 'Your worker nodes do not have access.',
    });
    expect(await rulesOf(fleet)).toEqual(['never-registered auth/role-not-mapped']);
  });
});
