import { App, Stack } from 'aws-cdk-lib';
import { findConfigFile, loadSettings } from '../shared/config/config-file.js';
import { InputError } from '../shared/model/errors.js';
import { DEFAULT_STACK_NAME } from '../shared/model/names.js';
import { Rollcall } from './rollcall.js';

// With `autoSynth`, a refused configuration would be followed by the complaints of a half-made app.
const app = new App({ autoSynth: false });
try {
  const settings = loadSettings(app.node.tryGetContext('config') ?? findConfigFile(process.cwd()));
  // No `env`: the stack goes wherever the credentials point, and synthesis needs none.
  const stack = new Stack(app, DEFAULT_STACK_NAME, {
    description: 'Rollcall finds the machines that should be Kubernetes nodes and are not.',
    tags: settings.tags,
  });
  new Rollcall(stack, 'Rollcall', settings);
  app.synth();
} catch (error) {
  if (!(error instanceof InputError)) throw error;
  console.error(error.message);
  process.exitCode = 2;
}
