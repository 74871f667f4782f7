import { expect, it } from 'vitest';
import { noInstanceRole } from '../../../shared/rules/auth/no-instance-role.js';
import { aCluster, aSuspect, aTrailEvent } from '../../support/builders.js';
import { aRole, healthyEvidence, terminated } from '../../support/identity.js';
import { denied, verdictOf } from '../../support/verdict.js';

const profile = (overrides) => ({ instanceProfile: { name: 'shop-workers', deleted: false, ...overrides }, trail: [] });

it.each([
  ['the profile has a role', {}, 'clear'],
  ['there is no profile', { instanceProfile: null, trail: [] }, 'confirmed'],
  ['the profile is empty', profile({ role: null }), 'confirmed'],
  ['the profile was deleted', profile({ role: null, deleted: true }), 'confirmed'],
  ['EC2 may not assume the role', profile({ role: aRole({ trustsEc2: false }) }), 'confirmed'],
  [
    'the instance had credentials all the same',
    { ...profile({ role: aRole({ trustsEc2: false }) }), trail: [aTrailEvent()] },
    'possible',
  ],
  ['the role was taken out after the boot', { ...profile({ role: null }), trail: [aTrailEvent()] }, 'likely'],
  ['the trust policy is not understood', profile({ role: aRole({ trustsEc2: undefined }) }), 'clear'],
  ['a terminated instance has lost its profile', { instanceProfile: null, trail: [] }, 'clear', terminated()],
  [
    'a hand-built cluster may need no credentials',
    { instanceProfile: null, trail: [] },
    'possible',
    aSuspect({ cluster: aCluster({ flavour: 'self-run' }) }),
  ],
  ['the profile could not be read', { instanceProfile: denied }, 'unchecked'],
])('when %s', (_, evidence, verdict, suspect = aSuspect()) => {
  expect(verdictOf(noInstanceRole, healthyEvidence(evidence), suspect)).toBe(verdict);
});
