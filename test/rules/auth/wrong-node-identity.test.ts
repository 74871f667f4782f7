import { expect, it } from 'vitest';
import { wrongNodeIdentity } from '../../../shared/rules/auth/wrong-node-identity.js';
import { anInstance, aSuspect } from '../../support/builders.js';
import { anAwsAuth, anEntry, aRefusal, aRow, healthyEvidence } from '../../support/identity.js';
import { denied, verdictOf } from '../../support/verdict.js';

const windows = aSuspect({ instance: anInstance({ platform: 'windows' }) });
const mapped = (...rows) => ({ accessEntry: null, awsAuth: anAwsAuth(...rows.map(aRow)) });
const bySession = { username: 'system:node:{{SessionName}}' };

it.each([
  ['the row is right', mapped({}), 'clear'],
  ['it lacks only system:bootstrappers', mapped({ groups: ['system:nodes'] }), 'clear'],
  ['it lacks system:nodes', mapped({ groups: ['system:bootstrappers'] }), 'confirmed'],
  ['it makes the role an administrator', mapped({ username: 'admin', groups: ['system:masters'] }), 'clear'],
  ["its user is not a node's", mapped({ username: 'worker' }), 'confirmed'],
  ['its template is misspelt', mapped({ username: 'system:node:{{EC2PrivateDnsName}}' }), 'confirmed'],
  ['a templating tool ate the name', mapped({ username: 'system:node:' }), 'confirmed'],
  ['it names by session a node named by DNS', mapped(bySession), 'confirmed'],
  ['it names by DNS a node named by id', { ...mapped({}), boot: { nodeName: 'instance-id' } }, 'confirmed'],
  ['both go by the id', { ...mapped(bySession), boot: { nodeName: 'instance-id' } }, 'clear'],
  ['the naming is unknown', { ...mapped(bySession), boot: {} }, 'clear'],
  ['a bad duplicate comes last', mapped({}, { groups: [] }), 'confirmed'],
  ['a bad duplicate comes first', mapped({ groups: [] }, {}), 'clear'],
  ['an entry overrides the bad row', { ...mapped({ groups: [] }), accessEntry: anEntry() }, 'clear'],
  ['a Windows node lacks its group', mapped({}), 'likely', windows],
  ['it has its group', mapped({ groups: ['system:nodes', 'eks:kube-proxy-windows'] }), 'clear', windows],
  [
    'only the log can tell',
    { accessEntry: null, awsAuth: denied, controlPlaneLog: [aRefusal('not-a-node', { username: 'worker' })] },
    'confirmed',
  ],
  ['aws-auth could not be read', { accessEntry: null, awsAuth: denied }, 'unchecked'],
])('when %s', (_, evidence, verdict, suspect = aSuspect()) => {
  expect(verdictOf(wrongNodeIdentity, healthyEvidence(evidence), suspect)).toBe(verdict);
});
