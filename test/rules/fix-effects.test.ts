// What pasted commands do, beyond where they land: they keep what is there, and open no more than is needed.
import { describe, expect, it } from 'vitest';
import { RULES } from '../../shared/rules/registry.js';
import {
  aCluster,
  aCondition,
  aNode,
  anInstance,
  aSuspect,
  aTrailEvent,
  INSTANCE_ID,
  minutesAgo,
} from '../support/builders.js';
import { AUTO_MODE, stuck } from '../support/firing-examples/parts.js';
import { commandsOf } from '../support/fix-safety.js';
import {
  aDeniedCall,
  anAwsAuth,
  anEntry,
  aRow,
  aVpcCni,
  aVpcDns,
  cilium,
  goneSilent,
  healthyEvidence,
  onOwnRole,
  withoutNetwork,
} from '../support/identity.js';
import { causeOf } from '../support/verdict.js';
import { aclOn, allow, aRoute, aVpc, deny, dns, inCluster, routed, subnets, tcp } from '../support/vpc.js';

const fixFor = (id, evidence, suspect) =>
  causeOf(
    RULES.find((rule) => rule.id === id),
    evidence,
    suspect,
  ).fix;
const flagIn = (fix, flag) =>
  commandsOf(fix).flatMap((words) => (words.includes(flag) ? words[words.indexOf(flag) + 1] : []));

describe('replacing an instance', () => {
  const impaired = healthyEvidence({ statusChecks: { impaired: [{ check: 'system' }], events: [] } });
  const selfRun = (flavour, tags) =>
    aSuspect({
      cluster: aCluster({ flavour }),
      group: { name: '(no group)', type: 'none' },
      instance: anInstance({ tags }),
    });

  it.each([
    ['Auto Mode has a Node for it', goneSilent(AUTO_MODE), `delete node ${aNode().name}`, 'aws ec2'],
    ['Auto Mode has none', aSuspect(AUTO_MODE), 'delete nodeclaim "$claim"', 'aws ec2'],
    ['it is gone', aSuspect({ instance: anInstance({ state: 'terminated' }) }), 'terminated already', '--instance-id'],
    ['a Machine owns it', selfRun('openshift', {}), 'Delete the Machine', 'aws ec2'],
    ['nothing owns it', selfRun('self-run', {}), 'nothing replaces it', 'etcd'],
    ['it runs the control plane', selfRun('kops', { 'k8s.io/role/control-plane': '1' }), 'quorum', 'drain'],
  ])('when %s', (_, suspect, said, unsaid) => {
    const fix = fixFor('node/host-impaired', impaired, suspect);
    expect(fix).toContain(said);
    expect(fix).not.toContain(unsaid);
  });
});

describe('a new DHCP option set', () => {
  const otherOptions = { 'ntp-servers': ['10.0.0.4', '10.0.0.5'], 'netbios-node-type': ['2'] };
  const renamed = (vpcDns) =>
    fixFor(
      'name/mismatch',
      healthyEvidence({ boot: { nodeName: 'host-name' }, vpcDns: aVpcDns({ domainName: 'corp.example', ...vpcDns }) }),
    );

  it.each([
    ['another domain', () => renamed({ otherOptions })],
    ['other name servers', () => fixFor('network/vpc-dns', aVpc(dns({ nameServers: [], otherOptions })))],
  ])('keeps the other options beside %s', (_, fix) => {
    const options = JSON.parse(flagIn(fix(), '--dhcp-configurations')[0]);
    expect(Object.fromEntries(options.map(({ Key, Values }) => [Key, Values]))).toMatchObject(otherOptions);
  });

  it('is not printed with a masked value', () => {
    expect(commandsOf(renamed({ otherOptions: { 'ntp-servers': ['[redacted]'] } }))).toEqual([]);
  });
});

describe('a change to the network', () => {
  const ownerId = '444455556666';
  const shared = { subnets: subnets({ ownerId }) };

  it.each([
    ['network/no-route', { ...shared, ...routed({ workers: [] }) }],
    ['network/acl', { ...shared, ...aclOn(['subnet-workers'], { outbound: [] }) }],
    ['network/vpc-dns', dns({ ownerId, dnsSupport: false })],
  ])("names the owner's account in a shared VPC: %s", (id, evidence) => {
    expect(fixFor(id, aVpc(evidence))).toContain(`shared from account ${ownerId}`);
  });

  it('says who else uses a route table', () => {
    expect(fixFor('network/no-route', aVpc(routed({ workers: null })))).toContain('every subnet without a table');
    expect(
      fixFor('network/no-route', aVpc(routed({ workers: [aRoute('nat-gone', '0.0.0.0/0', true)] }))),
    ).not.toContain('also serves');
  });

  it('leaves in force an ACL deny that is not at fault', () => {
    const fix = fixFor(
      'network/acl',
      aVpc(aclOn(['subnet-workers'], { inbound: [deny(2000, '0.0.0.0/0', tcp(3389))] })),
    );
    expect(Math.min(...flagIn(fix, '--rule-number'))).toBe(2001);
  });

  it("overrides an ACL deny only for the node's own ports", () => {
    const fix = fixFor('network/acl', aVpc(aclOn(['subnet-workers'], { inbound: [deny(90), allow(100)] })));
    expect(new Set(flagIn(fix, '--port-range'))).toEqual(new Set(['From=32768,To=60999']));
  });

  it('says what to check before the endpoint changes', () => {
    const fix = fixFor(
      'network/public-cidrs',
      aVpc(),
      inCluster({ privateAccess: false, publicAccessCidrs: ['203.0.113.0/24'] }),
    );
    expect(fix).toMatch(
      /sg-cluster allows inbound traffic from all nodes.*endpointPrivateAccess.*describe-cluster.*"publicAccessCidrs"/s,
    );
  });
});

describe('a grant', () => {
  const autoscaler = { product: 'karpenter', namespace: 'karpenter', name: 'karpenter', image: 'karpenter:1.8.0' };
  const on = (action, resource) =>
    aDeniedCall(action, { because: `on resource: ${resource} because no identity-based policy allows it` });
  const fixOfCalls = (found) =>
    fixFor(
      'iam/autoscaler-denied',
      healthyEvidence({ autoscalerCalls: { 'karpenter/karpenter': found } }),
      stuck({ type: 'autoscaler-down', autoscaler }),
    );
  const refused = (...calls) => fixOfCalls(onOwnRole('karpenter', ...calls));
  const launching = (message) =>
    fixFor(
      'iam/autoscaler-denied',
      healthyEvidence(),
      stuck({ type: 'node-claim', claim: 'a', reason: 'Unauthorized', message }),
    );

  it('gives each action its own resource', () => {
    const [key, role] = ['arn:aws:kms:eu-west-1:111122223333:key/01', 'arn:aws:iam::111122223333:role/node'];
    const [document] = flagIn(refused(on('kms:Decrypt', key), on('iam:TagRole', role)), '--policy-document');
    expect(JSON.parse(document).Statement).toEqual([
      { Effect: 'Allow', Action: ['kms:Decrypt'], Resource: key },
      { Effect: 'Allow', Action: ['iam:TagRole'], Resource: role },
    ]);
  });

  it.each(['ec2:TerminateInstances', 'iam:PassRole', 'sts:AssumeRole'])('never allows %s on everything', (action) => {
    const fix = refused(aDeniedCall(action));
    expect(fix).toContain(`Allow ${action}`);
    expect(fix).not.toContain('put-role-policy');
  });

  it('does not overwrite the policy of an earlier fix', () => {
    const nameWith = (action) =>
      flagIn(refused(aDeniedCall('ec2:DescribeImages'), aDeniedCall(action)), '--policy-name');
    expect(nameWith('ec2:DescribeSubnets')).not.toEqual(nameWith('ec2:DescribeInstanceTypes'));
  });

  it("names the role's account when that is not the cluster's", () => {
    const found = onOwnRole('karpenter', aDeniedCall('ec2:DescribeImages'));
    found.identity.roleArn = 'arn:aws:iam::444455556666:role/karpenter';
    expect(fixOfCalls(found)).toContain('belongs to account 444455556666');
  });

  it.each([
    ['is not named', ''],
    ["is AWS's own", 'User: arn:aws:sts::111122223333:assumed-role/AWSServiceRoleForAmazonEKS/a is'],
  ])('has no command when the role %s', (_, user) => {
    expect(commandsOf(launching(`${user} not authorized to perform: ec2:DescribeImages`))).toEqual([]);
  });
});

describe("a change to a role's mapping", () => {
  const beside = (profileArn) =>
    aSuspect({
      members: [anInstance(), anInstance({ id: 'i-02', profileArn })],
      nodes: [aNode({ name: 'other', instanceId: 'i-02' })],
    });
  const boot = { nodeName: 'instance-id' };

  it.each([
    ['auth/wrong-entry-type', { boot }],
    ['auth/wrong-node-identity', { boot, accessEntry: null, awsAuth: anAwsAuth(aRow()) }],
  ])('is not offered when it would lock out Ready nodes: %s', (id, evidence) => {
    const fix = fixFor(id, healthyEvidence(evidence), beside(anInstance().profileArn));
    expect(fix).toContain('would lock out 1 Ready node');
    expect(commandsOf(fix)).toEqual([]);
    expect(commandsOf(fixFor(id, healthyEvidence(evidence), beside('another')))).not.toEqual([]);
  });

  it('shows what a STANDARD entry gives before it deletes it', () => {
    expect(fixFor('auth/wrong-entry-type', healthyEvidence({ accessEntry: anEntry({ type: 'STANDARD' }) }))).toMatch(
      /list-associated-access-policies.*\nIf nobody needs them.*\n.*delete-access-entry/,
    );
  });
});

describe('what EKS or an add-on manages', () => {
  const short = { trail: [aTrailEvent({ outcome: 'failed', errorCode: 'InsufficientFreeAddressesInSubnet' })] };

  it("is not edited: Auto Mode's default NodeClass", () => {
    const fault = { type: 'node-class', kind: 'NodeClass', failing: [aCondition('SubnetsReady', 'False')] };
    const verbs = (nodeClass) =>
      commandsOf(fixFor('launch/node-class-not-ready', {}, stuck({ ...fault, nodeClass }, AUTO_MODE))).flat();
    expect(verbs('default')).not.toContain('edit');
    expect(verbs('mine')).toContain('edit');
  });

  it("is not edited: a managed node group's profile", () => {
    const suspect = aSuspect({ group: { name: 'system', type: 'managed' } });
    expect(fixFor('auth/no-instance-role', healthyEvidence({ instanceProfile: null }), suspect)).not.toContain(
      'launch template',
    );
  });

  it("is edited with a warning, and only if it is there: the VPC CNI's DaemonSet", () => {
    const fixWith = (cni) => fixFor('cni/no-addresses', healthyEvidence({ ...short, cnis: [cni] }), withoutNetwork());
    expect(fixWith(aVpcCni({ namespace: 'network' }))).toMatch(/will be undone.*\n.* -n network set env/);
    expect(commandsOf(fixWith(cilium))).toEqual([]);
  });

  it('is not installed over a CNI that works but was not recognised', () => {
    const nodes = [aNode({ name: 'newer', instanceId: INSTANCE_ID, createdAt: minutesAgo(1) })];
    expect(flagIn(fixFor('cni/missing', { cnis: [] }, withoutNetwork()), '--resolve-conflicts')[0]).toBe('OVERWRITE');
    expect(commandsOf(fixFor('cni/missing', { cnis: [] }, withoutNetwork({ nodes })))).toEqual([]);
  });
});
