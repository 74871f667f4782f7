import { expect, it } from 'vitest';
import { stsDisabled } from '../../../shared/rules/auth/sts-disabled.js';
import { aCluster, anInstance, aSuspect } from '../../support/builders.js';
import { aRefusal, healthyEvidence, tokenVerified } from '../../support/identity.js';
import { denied, verdictOf } from '../../support/verdict.js';

const issue = { code: 'StsRegionalEndpointDisabled', message: 'Disabled.', resourceIds: [] };
const cluster = aCluster({ eks: { issues: [issue] } });

it.each([
  ['EKS reports it', {}, 'confirmed', aSuspect({ cluster })],
  ['a sibling has joined since', {}, 'clear', aSuspect({ cluster, siblings: [anInstance({ id: 'i-02' })] })],
  [
    'only the cluster is reported',
    {},
    'confirmed',
    aSuspect({
      cluster,
      kind: 'cannot-launch',
      instance: undefined,
      faults: [{ type: 'health-issue', of: 'cluster', issue }],
    }),
  ],
  [
    'CloudTrail shows it',
    { trail: [{ ...tokenVerified, outcome: 'failed', errorCode: 'RegionDisabledException' }] },
    'confirmed',
  ],
  ['the authenticator says so', { controlPlaneLog: [aRefusal('sts-disabled')] }, 'confirmed'],
  ['nothing does', {}, 'clear'],
  [
    'EKS reports it, and no log could be read',
    { trail: denied, controlPlaneLog: denied },
    'confirmed',
    aSuspect({ cluster }),
  ],
])('when %s', (_, evidence, verdict, suspect = aSuspect()) => {
  expect(verdictOf(stsDisabled, healthyEvidence(evidence), suspect)).toBe(verdict);
});
