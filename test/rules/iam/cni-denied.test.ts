import { expect, it } from 'vitest';
import { cniDenied } from '../../../shared/rules/iam/cni-denied.js';
import { aTrailEvent, minutesAgo } from '../../support/builders.js';
import {
  aDeniedCall,
  goneSilent,
  healthyEvidence,
  onNodeRole,
  onOwnRole,
  withoutNetwork,
} from '../../support/identity.js';
import { causeOf, denied, verdictOf } from '../../support/verdict.js';

const refused = aDeniedCall('ec2:DescribeSubnets');

it.each([
  ['only some of its calls were read', { cniCalls: { ...onOwnRole('cni'), partial: true } }, 'unchecked'],
  ['its own role is denied', { cniCalls: onOwnRole('cni', refused) }, 'confirmed'],
  ["the node's role is denied", { cniCalls: onNodeRole(refused) }, 'confirmed'],
  [
    'a success followed',
    { cniCalls: onOwnRole('cni', refused, aTrailEvent({ action: refused.action, at: minutesAgo(2) })) },
    'clear',
  ],
  ['it may not tag', { cniCalls: onOwnRole('cni', aDeniedCall('ec2:CreateTags')) }, 'possible'],
  [
    'the denial is about another instance',
    { cniCalls: onOwnRole('cni', { ...refused, resources: ['i-02'] }) },
    'clear',
  ],
  ['the cluster runs another CNI', { cniCalls: null }, 'clear'],
  ['the kubelet has gone silent', { cniCalls: onNodeRole(refused) }, 'not-applicable', goneSilent()],
  ['its calls could not be read', { cniCalls: denied }, 'unchecked'],
])('when %s', (_, evidence, verdict, suspect = withoutNetwork()) => {
  expect(verdictOf(cniDenied, healthyEvidence(evidence), suspect)).toBe(verdict);
});

it('does not offer the IPv4 policy for an IPv6 action', () => {
  const { fix } = causeOf(
    cniDenied,
    healthyEvidence({ cniCalls: onNodeRole(aDeniedCall('ec2:AssignIpv6Addresses')) }),
    withoutNetwork(),
  );
  expect(fix).toContain('put-role-policy');
  expect(fix).not.toContain('AmazonEKS_CNI_Policy');
});
