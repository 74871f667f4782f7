import { expect, it } from 'vitest';
import { nodeCallThrottled } from '../../../shared/rules/iam/node-call-throttled.js';
import { aSuspect, aTrailEvent, minutesAgo } from '../../support/builders.js';
import { healthyEvidence } from '../../support/identity.js';
import { denied, verdictOf } from '../../support/verdict.js';

const throttled = (minutes) =>
  aTrailEvent({ at: minutesAgo(minutes), outcome: 'throttled', errorCode: 'RequestLimitExceeded' });

it.each([
  ['every call was throttled', { trail: [throttled(13), throttled(12)] }, 'confirmed'],
  ['only one has arrived', { trail: [throttled(13)] }, 'likely'],
  ['a retry got through', { trail: [throttled(13), aTrailEvent({ at: minutesAgo(12) })] }, 'clear'],
  ['it got through in the same second', { trail: [aTrailEvent(), throttled(13)] }, 'clear'],
  ['another call was throttled', { trail: [{ ...throttled(13), action: 'ec2:DescribeTags' }] }, 'clear'],
  [
    'only the console shows it',
    {
      trail: [],
      boot: { callsDescribeCluster: true },
      console: [{ sign: 'throttled', text: '(TooManyRequestsException) when calling the DescribeCluster operation' }],
    },
    'likely',
  ],
  ['CloudTrail could not be read', { trail: denied }, 'unchecked'],
])('when %s', (_, evidence, verdict, suspect = aSuspect()) => {
  expect(verdictOf(nodeCallThrottled, healthyEvidence(evidence), suspect)).toBe(verdict);
});
