import { App, Stack } from 'aws-cdk-lib';
import { Queue } from 'aws-cdk-lib/aws-sqs';
import { AwsSolutionsChecks } from 'cdk-nag';
import { expect, it } from 'vitest';
import { scratchFolder } from '../support/scratch.js';
import { EVERY_CONSTRUCT } from './every-construct.js';
import { buildFirst } from './synth.js';

buildFirst();

function violationsOf(fill: (stack: Stack) => unknown) {
  const app = new App({ outdir: scratchFolder() });
  fill(new Stack(app, 'Rollcall'));
  const { violations } = new AwsSolutionsChecks(app).validateScope(app);
  return violations.map(({ ruleName, violatingResources }) => `${ruleName} at ${violatingResources[0].constructPath}`);
}

it.each(EVERY_CONSTRUCT)('%s passes the AwsSolutions rules', (_, fill) => {
  expect(violationsOf(fill)).toEqual([]);
});

it('the rules do run', () => {
  expect(violationsOf((stack) => new Queue(stack, 'Bare')).join()).toContain('AwsSolutions-SQS4');
});
