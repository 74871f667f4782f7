import { expect, it } from 'vitest';
import { csrPending } from '../../../shared/rules/auth/csr-pending.js';
import { aCluster, aSuspect, minutesAgo } from '../../support/builders.js';
import { DNS_NAME, healthyEvidence } from '../../support/identity.js';
import { causeOf, denied, verdictOf } from '../../support/verdict.js';

const openShift = aSuspect({ cluster: aCluster({ flavour: 'openshift' }) });
const request = {
  name: 'csr-1',
  createdAt: minutesAgo(9),
  nodeName: DNS_NAME,
  requestedBy: 'bootstrapper',
  state: 'pending',
};
const asked = (...changes) => ({ certificateRequests: changes.map((change) => ({ ...request, ...change })) });

it.each([
  ['its request is pending', asked({}), 'confirmed'],
  ['it was denied', asked({ state: 'denied' }), 'confirmed'],
  ['it is under a DHCP domain', asked({ nodeName: 'ip-10-0-16-5.corp.example' }), 'confirmed'],
  ['a later one was approved', asked({}, { createdAt: minutesAgo(2), state: 'approved' }), 'clear'],
  ["it is another machine's", asked({ nodeName: 'ip-10-0-16-50.eu-west-1.compute.internal' }), 'clear'],
  ['it is from an earlier holder of the address', asked({ createdAt: minutesAgo(60) }), 'clear'],
  ['the cluster is EKS', asked({}), 'not-applicable', aSuspect()],
  ['requests could not be read', { certificateRequests: denied }, 'unchecked'],
])('when %s', (_, evidence, verdict, suspect = openShift) => {
  expect(verdictOf(csrPending, healthyEvidence(evidence), suspect)).toBe(verdict);
});

it("approves with the cluster's own tool", () => {
  expect(causeOf(csrPending, healthyEvidence(asked({})), openShift).fix).toContain('oc adm certificate approve csr-1');
});
