import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { MemberRole, Relay, Rollcall } from '../../infra/index.js';
import { FULL_SETTINGS, RELAY_PROPS } from '../config/full-settings.js';
import { buildFirst, scratchFolder, synth } from '../infra/synth.js';
import { peer } from './support/peers.js';

buildFirst('lambdas');

/** CDK writes a `DependsOn` beside a reference that implies it. */
const IGNORED = ['W3005'];
/** Whether each action can be granted on the kind of resource that it is given, by AWS's authorization reference. */
const INCLUDED = ['I3510'];

function findingsIn(template: string) {
  const path = join(scratchFolder(), template.startsWith('{') ? 'template.json' : 'template.yaml');
  writeFileSync(path, template);
  const options = ['--format', 'json', '--include-checks', ...INCLUDED, '--ignore-checks', ...IGNORED];
  const { stdout, stderr } = spawnSync(
    peer('moto', 'python'),
    ['-c', 'from cfnlint.runner import main; main()', '--include-experimental', ...options, '--template', path],
    { encoding: 'utf8' },
  );
  expect(stdout, stderr).toMatch(/^\[/);
  return JSON.parse(stdout).map(
    ({ Rule, Message, Location }) => `${Rule.Id} ${Message} at ${Location.Path?.join('.')}`,
  );
}

it.each([
  ['Rollcall with no settings', (stack) => new Rollcall(stack, 'R')],
  ['Rollcall with every setting', (stack) => new Rollcall(stack, 'R', FULL_SETTINGS)],
  ['MemberRole', (stack) => new MemberRole(stack, 'M', { auditorAccountId: '111122223333' })],
  ['Relay', (stack) => new Relay(stack, 'Relay', RELAY_PROPS)],
])('%s passes cfn-lint', (_, fill) => {
  expect(findingsIn(JSON.stringify(synth(fill).template))).toEqual([]);
});

// The StackSet's body is the first of these.
it.each(readdirSync('templates'))('templates/%s passes cfn-lint', (name) => {
  expect(findingsIn(readFileSync(join('templates', name), 'utf8'))).toEqual([]);
});

it('cfn-lint sees an action that does not exist, and one on a resource that it cannot be limited to', () => {
  const { template } = synth((stack) => new MemberRole(stack, 'M', { auditorAccountId: '111122223333' }));
  const broken = JSON.stringify(template)
    .replace('eks:ListClusters', 'eks:ListClustres')
    .replace('eks:DescribeNodegroup', 'ec2:DescribeSubnets');
  expect(findingsIn(broken).map((finding) => finding.split(' ')[0])).toEqual(['W3037', 'I3510']);
});
