import { expect, it } from 'vitest';
import { noAddresses } from '../../../shared/rules/cni/no-addresses.js';
import { aCluster, aTrailEvent, minutesAgo } from '../../support/builders.js';
import { aVpcCni, cilium, healthyEvidence, onOwnRole, withoutNetwork } from '../../support/identity.js';
import { denied, verdictOf } from '../../support/verdict.js';

const short = aTrailEvent({
  action: 'ec2:AssignPrivateIpAddresses',
  outcome: 'failed',
  errorCode: 'InsufficientFreeAddressesInSubnet',
  resources: [],
});
const free = (freeAddresses) => ({ subnet: { ...healthyEvidence().subnet, freeAddresses } });

it.each([
  ['the subnet has room', {}, 'clear'],
  ['EC2 refused it addresses', { trail: [short] }, 'confirmed'],
  [
    'EC2 found no prefix in a subnet with room',
    { trail: [{ ...short, errorCode: 'InsufficientCidrBlocks' }] },
    'confirmed',
  ],
  ['a success followed', { trail: [short, aTrailEvent({ action: short.action, at: minutesAgo(2) })] }, 'clear'],
  ["EC2 refused the CNI's own role", { ...free(0), cniCalls: onOwnRole('cni', short) }, 'confirmed'],
  ['it did, but this subnet has room', { cniCalls: onOwnRole('cni', short) }, 'possible'],
  ['the subnet is full', free(0), 'likely'],
  ['it has too few for a prefix', { ...free(9), cnis: [aVpcCni({ vpc: { prefixDelegation: true } })] }, 'likely'],
  ['pods use other subnets', { ...free(0), cnis: [aVpcCni({ vpc: { customNetworking: true } })] }, 'clear'],
  ['pods use an overlay', { ...free(0), cnis: [cilium] }, 'clear'],
  ['pods use IPv6', free(0), 'clear', withoutNetwork({ cluster: aCluster({ eks: { ipFamily: 'ipv6' } }) })],
  ['the subnet could not be read', { subnet: denied }, 'unchecked'],
])('when %s', (_, evidence, verdict, suspect = withoutNetwork()) => {
  expect(verdictOf(noAddresses, healthyEvidence(evidence), suspect)).toBe(verdict);
});
