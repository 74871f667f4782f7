import { expect, it } from 'vitest';
import { webhookBlocksPods } from '../../../shared/rules/cni/webhook-blocks-pods.js';
import { minutesAgo } from '../../support/builders.js';
import { aVpcCni, healthyEvidence, withoutNetwork } from '../../support/identity.js';
import { causeOf, denied, verdictOf } from '../../support/verdict.js';

const warning = {
  at: minutesAgo(2),
  kind: 'DaemonSet',
  namespace: 'kube-system',
  name: 'aws-node',
  reason: 'FailedCreate',
  message: 'Error creating: failed calling webhook "inject.example": no endpoints',
};
const warned = (change) => ({ systemWarnings: [{ ...warning, ...change }], cnis: [aVpcCni({ scheduled: 2 })] });

it.each([
  ['a webhook cannot be called', warned({}), 'confirmed'],
  [
    'a webhook refuses the pod',
    warned({ message: 'admission webhook "policy.example" denied the request' }),
    'confirmed',
  ],
  [
    'an admission policy does',
    warned({ message: "ValidatingAdmissionPolicy 'no-root' with binding 'all' denied request" }),
    'confirmed',
  ],
  ['it stops kube-proxy', warned({ name: 'kube-proxy' }), 'likely'],
  ['it stops another DaemonSet', warned({ name: 'fluent-bit' }), 'clear'],
  ['it did so before the node came', warned({ at: minutesAgo(50) }), 'clear'],
  ['a quota stops the pod', warned({ message: 'exceeded quota' }), 'clear'],
  ['events could not be read', { systemWarnings: denied }, 'unchecked'],
])('when %s', (_, evidence, verdict, suspect = withoutNetwork()) => {
  expect(verdictOf(webhookBlocksPods, healthyEvidence(evidence), suspect)).toBe(verdict);
});

it('names the webhook', () => {
  expect(causeOf(webhookBlocksPods, healthyEvidence(warned({})), withoutNetwork()).summary).toContain(
    'webhook inject.example cannot be called',
  );
});
