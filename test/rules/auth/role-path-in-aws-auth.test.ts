import { expect, it } from 'vitest';
import { rolePathInAwsAuth } from '../../../shared/rules/auth/role-path-in-aws-auth.js';
import { aSuspect } from '../../support/builders.js';
import { anAwsAuth, anEntry, aRole, aRow, healthyEvidence, NODE_ROLE, roleArn } from '../../support/identity.js';
import { causeOf, denied, verdictOf } from '../../support/verdict.js';

const arn = roleArn('platform/shop-node');
const withPath = { nodeRole: aRole({ arn }), accessEntry: null, awsAuth: anAwsAuth(aRow({ arn })) };

it.each([
  ['the only row has the path', withPath, 'confirmed'],
  ['another row leaves it out', { ...withPath, awsAuth: anAwsAuth(aRow(), aRow({ arn })) }, 'clear'],
  ['an entry maps the role', { ...withPath, accessEntry: anEntry({ principalArn: arn }) }, 'clear'],
  [
    "the path is in another role's row",
    { ...withPath, awsAuth: anAwsAuth(aRow({ arn: roleArn('platform/other') })) },
    'clear',
  ],
  ['aws-auth could not be read', { ...withPath, awsAuth: denied }, 'unchecked'],
])('when %s', (_, evidence, verdict, suspect = aSuspect()) => {
  expect(verdictOf(rolePathInAwsAuth, healthyEvidence(evidence), suspect)).toBe(verdict);
});

it('gives the ARN to write', () => {
  expect(causeOf(rolePathInAwsAuth, healthyEvidence(withPath)).fix).toContain(`to ${NODE_ROLE}.`);
});
