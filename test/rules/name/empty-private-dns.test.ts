import { expect, it } from 'vitest';
import { emptyPrivateDns } from '../../../shared/rules/name/empty-private-dns.js';
import { anInstance, aSuspect, aTrailEvent, INSTANCE_ID, minutesAgo } from '../../support/builders.js';
import {
  aDeniedCall,
  aRefusal,
  aSuccess,
  DNS_NAME,
  healthyEvidence,
  terminated,
  tokenVerified,
} from '../../support/identity.js';
import { causeOf, denied, verdictOf } from '../../support/verdict.js';

const nameless = aRefusal('empty-name', { username: 'system:node:' });
const unnamed = aSuspect({ instance: anInstance({ privateDnsName: '' }) });
const asking = (length) => Array.from({ length }, (_, i) => aTrailEvent({ at: minutesAgo(13 - i) }));
const gaveUp = {
  sign: 'no-private-dns-name',
  fatal: true,
  text: 'failed to retrieve PrivateDnsName after 20 attempts!',
};

it.each([
  ['the boot looks healthy', {}, 'clear'],
  ['its user has no name', { controlPlaneLog: [nameless] }, 'confirmed'],
  ['the line names only the role', { controlPlaneLog: [{ ...nameless, about: 'role' }] }, 'likely'],
  ['it registered afterwards', { controlPlaneLog: [nameless, aSuccess('registered')] }, 'clear'],
  [
    'the authenticator found no name',
    { controlPlaneLog: [aRefusal('name-lookup-failed', { text: 'failed to find node' })] },
    'likely',
  ],
  ['its look-up was throttled', { controlPlaneLog: [aRefusal('name-lookup-failed')] }, 'clear'],
  ['it waited once for its name', { trail: asking(2), console: [{ ...gaveUp, fatal: false }] }, 'clear'],
  ['EC2 still has no name for it', {}, 'confirmed', unnamed],
  ['it has none and needs none', { boot: { nodeName: 'instance-id' } }, 'clear', unnamed],
  ['it lost its name by terminating', {}, 'clear', terminated()],
  ['it kept asking', { trail: asking(6) }, 'possible'],
  ['it kept asking, and a unit failed', { trail: asking(6), console: [{ sign: 'failed', text: 'Failed' }] }, 'likely'],
  ['it kept asking, and gave up for want of a name', { trail: asking(6), console: [gaveUp] }, 'confirmed'],
  [
    'it kept asking, and then the kubelet started',
    { trail: [...asking(6), { ...tokenVerified, at: minutesAgo(1) }] },
    'clear',
  ],
  [
    'it complained, and then finished',
    { trail: asking(2), console: [gaveUp, { sign: 'finished', text: 'complete!' }] },
    'clear',
  ],
  ['it gave up because it was denied', { trail: [aDeniedCall('ec2:DescribeInstances')], console: [gaveUp] }, 'clear'],
  ['it gave up, and CloudTrail is silent', { trail: [], console: [gaveUp] }, 'clear'],
  [
    'an old kubelet reached the API, and there are no logs',
    { controlPlaneLog: denied, boot: { nodeName: 'private-dns', inTreeProvider: true } },
    'possible',
  ],
  [
    'it did, and the DHCP options have no domain',
    {
      controlPlaneLog: denied,
      boot: { nodeName: 'private-dns', inTreeProvider: true },
      vpcDns: { ...healthyEvidence().vpcDns, dhcpOptionsId: 'dopt-01', domainName: undefined },
    },
    'likely',
  ],
  ['nothing could be read', { trail: denied, controlPlaneLog: denied }, 'unchecked'],
])('when %s', (_, evidence, verdict, suspect = aSuspect()) => {
  expect(verdictOf(emptyPrivateDns, healthyEvidence(evidence), suspect)).toBe(verdict);
});

it('explains why the instance looks healthy now, and replaces it', () => {
  const { evidence, fix } = causeOf(emptyPrivateDns, healthyEvidence({ controlPlaneLog: [nameless] }));
  expect(evidence.join()).toContain(`EC2 reports ${DNS_NAME} now`);
  expect(evidence.join()).toContain('1 successful DescribeInstances call');
  expect(fix).toContain(`--instance-id ${INSTANCE_ID} --no-should-decrement-desired-capacity`);
});
