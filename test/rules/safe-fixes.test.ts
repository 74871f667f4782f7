import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { RULES } from '../../shared/rules/registry.js';
import { fixOf } from '../../shared/text/fix.js';
import { ACCOUNT, aCluster, anInstance, aSuspect, INSTANCE_ID } from '../support/builders.js';
import { FIRING_EXAMPLES } from '../support/firing-examples/index.js';
import { AUTO_MODE } from '../support/firing-examples/parts.js';
import { commandsOf, hazardsOf } from '../support/fix-safety.js';

const CONTEXT = `--context ${aCluster().eks.arn}`;
const OTHER_SUSPECTS = [
  AUTO_MODE,
  { group: { name: 'batch', type: 'karpenter' } },
  { group: { name: 'nodes', type: 'kops' }, cluster: aCluster({ flavour: 'kops', name: 'shop.example.com' }) },
  { cluster: aCluster({ flavour: 'self-run', name: "it's $(mine)" }) },
  { instance: anInstance({ state: 'terminated' }) },
];

const examplesOf = (rule) => FIRING_EXAMPLES[rule.id] ?? [];

const made = new Map();
function fixesOf(rule) {
  if (!made.has(rule))
    made.set(
      rule,
      examplesOf(rule).map((example) => example(rule)?.fix),
    );
  return made.get(rule);
}

// An example throws if its fix has a hazard.
describe.each(RULES.map((rule) => [rule.id, rule]))('the fix of %s', (_, rule) => {
  it('is safe to paste, and starts with its account', () => {
    expect(examplesOf(rule), `Add test/rules/${rule.id}.cases.ts`).not.toEqual([]);
    for (const [i, fix] of fixesOf(rule).entries()) expect(fix?.split('\n')[0], `example ${i}`).toContain(ACCOUNT);
  });

  it('is safe for other kinds of group, cluster and instance', () => {
    // Paths are slow to follow, and their commands are about the VPC.
    for (const example of examplesOf(rule).slice(0, rule.id.startsWith('network/') ? 1 : undefined)) {
      for (const change of OTHER_SUSPECTS) expect(() => example(rule, change)).not.toThrow();
    }
  });
});

describe('the examples', () => {
  const fixes = () => RULES.flatMap(fixesOf);

  it("print every aws operation that the rules' source spells out", () => {
    const written = readdirSync('shared/rules', { recursive: true })
      .filter((name) => name.endsWith('.ts'))
      .flatMap((name) => readFileSync(`shared/rules/${name}`, 'utf8').match(/(?<=[`(])aws [\w-]+ [\w-]+/g) ?? []);
    const printed = fixes()
      .flatMap(commandsOf)
      .map((words) => words.slice(0, 3).join(' '));
    expect(written).toContain('aws kms describe-key');
    expect(written.filter((command) => !printed.includes(command))).toEqual([]);
  });

  it('say how to get a context once, and only where one is used', () => {
    for (const fix of fixes()) {
      expect(fix.match(/^If your kubeconfig/gm) ?? [], fix).toHaveLength(fix.includes('--context') ? 1 : 0);
    }
  });
});

describe('the check of a fix', () => {
  const run = (...lines) => fixOf({ run: lines.join('\n') });
  const TERMINATE = `aws ec2 terminate-instances --region eu-west-1 --instance-ids ${INSTANCE_ID}`;

  it.each([
    ['no context', run('kubectl get nodes'), 'lacks --context'],
    ["another cluster's context", run('kubectl --context other get nodes'), 'lacks --context'],
    ['no context inside a substitution', run('a=$(oc get nodes) && grep "$a"'), 'lacks --context'],
    ['no context in a sentence', 'Then run kubectl edit on it.', 'lacks --context'],
    ['no cluster for kops', 'Then run kops rolling-update cluster.', 'lacks --name'],
    ['no context for helm', run('helm rollback cni'), 'lacks --kube-context'],
    ['no region', run('aws ec2 describe-vpcs'), 'lacks --region'],
    ['a placeholder', run('aws iam get-role --role-name ROLE_NAME'), 'placeholder'],
    ['an empty value', run("aws iam get-role --role-name ''"), 'placeholder'],
    ['a variable that may be empty', run('a=$(aws iam list-roles)', 'grep "$a"'), '$a is empty'],
    ['an argument that may be empty', run('grep "$(aws iam list-roles)"'), 'An argument is empty'],
    ['a step that goes on after a failure', run(`kubectl ${CONTEXT} drain a`, TERMINATE), 'not joined by &&'],
    ['an add-on that stops at conflicts', run('aws eks create-addon --region eu-west-1'), '--resolve-conflicts'],
    ['an unclosed quote', run("grep 'a"), 'The shell refuses it'],
    ['an Auto Mode instance ended through EC2', run(TERMINATE), 'EKS manages', AUTO_MODE],
  ])('finds %s', (_, fix, hazard, change = {}) => {
    expect(hazardsOf(fix, aSuspect(change))).toEqual([expect.stringContaining(hazard)]);
  });
});
