import { expect, it } from 'vitest';
import { loadBalancerHairpin } from '../../../shared/rules/network/load-balancer-hairpin.js';
import { aCluster, aNode, anInstance, aSuspect, INSTANCE_ID } from '../../support/builders.js';
import { causeOf, denied, verdictOf } from '../../support/verdict.js';

const HOST = 'shop-api-0123.elb.eu-west-1.amazonaws.com';
const balancer = { name: 'shop-api', dnsName: HOST, internal: true };
const self = { id: INSTANCE_ID, port: 6443, health: 'healthy' };
const other = { ...self, id: 'i-2' };
const aGroup = (overrides = {}) => ({
  arn: 'arn:aws:elasticloadbalancing:eu-west-1:111122223333:targetgroup/shop-api/01',
  name: 'shop-api',
  port: 6443,
  targetType: 'instance',
  preservesClientIp: true,
  balancer,
  targets: [self],
  ...overrides,
});
const evidenceOf = (group, boot = { apiHost: HOST, apiPort: 6443 }) => ({
  apiTargetGroups: [group].flat().map((one) => aGroup(one)),
  boot,
});
const machine = (overrides = {}, flavour = 'cluster-api') =>
  aSuspect({
    cluster: aCluster({ flavour }),
    instance: anInstance({ tags: { 'sigs.k8s.io/cluster-api-provider-aws/role': 'control-plane' } }),
    ...overrides,
  });
const byAddress = { targetType: 'ip', targets: [{ ...self, id: '10.0.16.5' }] };
const outer = { balancer: { name: 'outer', dnsName: 'outer-1.elb.eu-west-1.amazonaws.com', internal: false } };

it.each([
  ['it is the only target', evidenceOf({}), 'confirmed'],
  ['preservation is off', evidenceOf({ preservesClientIp: false }), 'clear'],
  ['instance targets keep the default', evidenceOf({ preservesClientIp: undefined }), 'confirmed'],
  ['IP targets keep the default', evidenceOf({ ...byAddress, preservesClientIp: undefined }), 'clear'],
  ['IP targets have preservation on', evidenceOf(byAddress), 'confirmed'],
  ['the balancer faces the internet', evidenceOf({ balancer: { ...balancer, internal: false } }), 'clear'],
  ['the other target is unhealthy', evidenceOf({ targets: [self, { ...other, health: 'unhealthy' }] }), 'confirmed'],
  ['the other target has not joined either', evidenceOf({ targets: [self, other] }), 'likely'],
  [
    'the other target has joined',
    evidenceOf({ targets: [self, other] }),
    'possible',
    machine({ nodes: [aNode({ instanceId: 'i-2' })] }),
  ],
  ['only the other target gets traffic', evidenceOf({ targets: [{ ...self, health: 'unhealthy' }, other] }), 'clear'],
  ['it is the only target, and unhealthy', evidenceOf({ targets: [{ ...self, health: 'unhealthy' }] }), 'likely'],
  ['user data names the API by an alias', evidenceOf({}, { apiHost: 'api.shop.example' }), 'likely'],
  ['it does, and there are two balancers', evidenceOf([{}, outer], { apiHost: 'api.shop.example' }), 'possible'],
  ['user data names the outer balancer', evidenceOf([{}, outer], { apiHost: outer.balancer.dnsName }), 'clear'],
  ['user data names the machine itself', evidenceOf({}, { apiHost: '127.0.0.1' }), 'clear'],
  [
    "only the balancer's other port preserves addresses",
    evidenceOf([{ preservesClientIp: false }, { port: 22623 }]),
    'clear',
  ],
  ['kops has the kubelet call its own machine', evidenceOf({}, {}), 'possible', machine({}, 'kops')],
  ['a worker serves ingress behind it', evidenceOf({ port: 443 }, {}), 'clear', machine({ instance: anInstance() })],
  ['the machine is no target', evidenceOf([]), 'clear'],
  ['the balancers cannot be read', { apiTargetGroups: denied, boot: {} }, 'unchecked'],
  ['the cluster is on EKS', evidenceOf({}), 'not-applicable', aSuspect()],
])('when %s', (_, evidence, verdict, suspect = machine()) => {
  expect(verdictOf(loadBalancerHairpin, evidence, suspect)).toBe(verdict);
});

it('explains the loop, why the target looks healthy, and how to make the fix last', () => {
  const { summary, evidence, fix } = causeOf(loadBalancerHairpin, evidenceOf({}), machine());
  expect(summary).toMatch(
    /internal Network Load Balancer shop-api, which preserves client addresses: it is the only target/,
  );
  expect(evidence.join('\n')).toMatch(/10\.0\.16\.5 as both source and destination.*\nHealth checks/);
  expect(fix).toContain(`--target-group-arn ${aGroup().arn} --attributes Key=preserve_client_ip.enabled,Value=false`);
  expect(fix).toContain('preserveClientIP');
});
