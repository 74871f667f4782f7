import { execFileSync, spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { Rollcall } from '../../infra/index.js';
import { FULL_SETTINGS } from '../config/full-settings.js';
import { EVERY_CONSTRUCT } from '../infra/every-construct.js';
import { buildFirst, statementsIn, synth } from '../infra/synth.js';
import { scratchFolder } from '../support/scratch.js';
import { peer } from './support/peers.js';

buildFirst();

/** CDK writes a `DependsOn` beside a reference that implies it. */
const IGNORED = ['W3005'];
/** In the SDK's model, and newer than cfn-lint's copy of AWS's list of actions. */
const NEWER_ACTIONS = ['eks:DescribeCertificateAuthority'];
const isAboutNewerAction = ({ Rule, Message }) =>
  Rule.Id === 'W3037' && NEWER_ACTIONS.some((action) => Message.startsWith(`'${action.split(':')[1].toLowerCase()}'`));

function findingsIn(template: string) {
  const path = join(scratchFolder(), template.startsWith('{') ? 'template.json' : 'template.yaml');
  writeFileSync(path, template);
  const options = ['--format', 'json', '--ignore-checks', ...IGNORED];
  const { stdout, stderr } = spawnSync(
    peer('moto', 'python'),
    ['-c', 'from cfnlint.runner import main; main()', '--include-experimental', ...options, '--template', path],
    { encoding: 'utf8' },
  );
  expect(stdout, stderr).toMatch(/^\[/);
  return JSON.parse(stdout)
    .filter((finding) => !isAboutNewerAction(finding))
    .map(({ Rule, Message, Location }) => `${Rule.Id} ${Message} at ${Location.Path?.join('.')}`);
}

it.each(EVERY_CONSTRUCT)('%s passes cfn-lint', (_, fill) => {
  expect(findingsIn(JSON.stringify(synth(fill).template))).toEqual([]);
});

// The StackSet's body is the first of these.
it.each(readdirSync('templates'))('templates/%s passes cfn-lint', (name) => {
  expect(findingsIn(readFileSync(join('templates', name), 'utf8'))).toEqual([]);
});

it('cfn-lint sees an action that does not exist', () => {
  const broken = readFileSync('templates/member-role.yaml', 'utf8').replace('eks:ListClusters', 'eks:ListClustres');
  expect(findingsIn(broken)).toEqual([expect.stringMatching(/^W3037/)]);
});

// cfn-lint carries a copy of AWS's service authorization reference, but does not hold joined ARNs to it.
it('each action is granted on a kind of resource that it takes, and on any only when it takes none', () => {
  const locate = 'import cfnlint; print(cfnlint.__path__[0])';
  const home = execFileSync(peer('moto', 'python'), ['-c', locate], { encoding: 'utf8' }).trim();
  const reference = JSON.parse(readFileSync(join(home, 'data/AdditionalSpecs/Policies.json'), 'utf8'));
  const kindsOf = (action: string) => {
    const [service, name] = action.toLowerCase().split(':');
    const { Actions, Resources } = reference[service];
    // "arn:${Partition}:eks:${Region}:${Account}:cluster/.*" is of the kind ":cluster/".
    return (Actions[name].Resources ?? []).flatMap((kind) =>
      Resources[kind].ARNFormats.map((format) => format.replace(/^(.*?:){5}/, ':').replace(/(\.\*|\$\{|o-).*/, '')),
    );
  };
  const stack = synth((scope) => new Rollcall(scope, 'R', FULL_SETTINGS));
  const grants = ['Member', 'Dispatch']
    .flatMap((name) => statementsIn(stack.one('IAM::Role', name)))
    // A key can be in any account, so it is narrowed by the service that may use it.
    .filter(({ Condition }) => !Condition?.StringLike?.['kms:ViaService'])
    .flatMap(({ Action, Resource }) =>
      [Action].flat().flatMap((action) => [Resource].flat().map((arn) => [action, arn])),
    )
    .filter(([action]) => !NEWER_ACTIONS.includes(action))
    .filter(([, arn]) => arn === '*' || arn.startsWith('arn:'));
  expect(grants.length).toBeGreaterThan(30);
  const fits = ([action, arn]) =>
    arn === '*' ? kindsOf(action).length === 0 : kindsOf(action).some((kind) => arn.includes(kind));
  expect(grants.filter((grant) => !fits(grant))).toEqual([]);
  expect(fits(['eks:DescribeNodegroup', 'arn:aws:eks:*:*:cluster/*'])).toBe(false);
});
