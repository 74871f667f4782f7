import { expect, it } from 'vitest';
import { readControlPlaneLine } from '../../shared/aws/control-plane-lines.js';
import { INSTANCE_ID } from '../support/builders.js';
import { NODE_ROLE, roleArn } from '../support/identity.js';
import { auditLine, deniedLine, grantedLine } from '../support/log-lines.js';

const read = (line, arn = NODE_ROLE) => readControlPlaneLine(line, { instanceId: INSTANCE_ID, roleArn: arn });
const lookup = (error) =>
  `mapper renderTemplates error: error rendering username template "system:node:{{EC2PrivateDNSName}}": failed querying private DNS from EC2 API for node ${INSTANCE_ID}: ${error}`;

it.each([
  ['a new Node', auditLine({ code: 201 }), 'registered'],
  ['a status update', auditLine({ verb: 'patch', subresource: 'status', code: 200 }), 'registered'],
  ['a name that exists', auditLine({ code: 409 }), 'authenticated'],
  [
    'a nameless user',
    auditLine({ username: 'system:node:', name: undefined, message: 'unknown node for user "system:node:"' }),
    'empty-name',
  ],
  [
    'a nameless kubelet',
    auditLine({ name: undefined, message: 'node "a" is not allowed to modify node ""' }),
    'empty-name',
  ],
  ['another name', auditLine({ name: 'b', message: 'node "a" is not allowed to modify node "b"' }), 'name-mismatch'],
  ['another name, with no reason logged', auditLine({ name: 'b' }), 'name-mismatch'],
  [
    "another name's CSINode",
    auditLine({
      verb: 'get',
      resource: 'csinodes',
      message:
        'User "a" cannot get resource "csinodes": can only access CSINode with the same name as the requesting node',
    }),
    'name-mismatch',
  ],
  [
    'an invalid name',
    auditLine({ code: 422, message: 'Node "a_b" is invalid: metadata.name: Invalid value: "a_b"' }),
    'invalid-name',
  ],
  [
    'a reserved label',
    auditLine({ message: 'node "a" is not allowed to set the following labels: node-role.kubernetes.io/worker' }),
    'label',
  ],
  [
    'a user who is no node',
    auditLine({ username: 'worker', message: 'User "worker" cannot create resource "nodes"' }),
    'not-a-node',
  ],
  ['a webhook', auditLine({ message: 'admission webhook "a" denied the request' }), 'other'],
  ['an unmapped role', deniedLine('identity is not mapped'), 'not-mapped'],
  ['an unmapped role, in older words', deniedLine(`ARN is not mapped: ${NODE_ROLE}`), 'not-mapped'],
  ['a denied look-up', deniedLine(lookup('UnauthorizedOperation')), 'name-lookup-denied'],
  ['a throttled look-up', deniedLine(lookup('RequestLimitExceeded')), 'name-lookup-failed'],
  ['a grant with no name', grantedLine('system:node:'), 'empty-name'],
  ['a grant', grantedLine('system:node:a'), 'authenticated'],
])('reads %s', (_, line, meaning) => {
  const event = read(line);
  expect(event.refusal ?? event.outcome).toBe(meaning);
});

it.each([
  ["another instance's request", auditLine({ code: 201, session: 'i-0a1b2c3d4e5f60002' })],
  ['a routine refusal', auditLine({ verb: 'get', resource: 'secrets', message: 'no relationship found between node' })],
  ['a lease, which can precede the Node', auditLine({ resource: 'leases', code: 201 })],
  ['a role with a longer name', deniedLine('identity is not mapped', 10, roleArn('shop-node-2'))],
  ["another instance's look-up", deniedLine('failed to find node i-0a1b2c3d4e5f60002')],
  ['a record that was cut short', { ...auditLine(), message: '{"verb":"cre' }],
  ['another log', { ...auditLine(), logStreamName: 'kube-scheduler-1' }],
])('ignores %s', (_, line) => {
  expect(read(line)).toBeUndefined();
});

it('matches a role without its path, and says that the line is only about the role', () => {
  expect(read(deniedLine('identity is not mapped'), roleArn('platform/shop-node')).about).toBe('role');
});

it('redacts what the server said', () => {
  expect(read(auditLine({ message: 'webhook https://user:hunter2@hooks.example refused' })).text).not.toContain(
    'hunter2',
  );
});
