import { Command, CommanderError } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { addApiCommands } from './api-commands.js';
import { arrangeHelp } from './help.js';
import { addPreflightCommand } from './preflight-command.js';
import { addRolloutCommands } from './rollout-commands.js';
import { addScanCommands } from './scan-commands.js';
import { addSetupCommands } from './setup-commands.js';

const EXIT_BAD_INPUT = 2;

/** Runs one command and returns the exit code. A command sets `process.exitCode` for any result but success. */
export async function run(argv: string[]): Promise<number> {
  const program = new Command('rollcall')
    .description('Finds EC2 instances that never became Kubernetes nodes, and says why.')
    .version(manifest.version, '-V, --version', "print Rollcall's version")
    .exitOverride();
  addScanCommands(program);
  addPreflightCommand(program);
  addApiCommands(program);
  addRolloutCommands(program);
  addSetupCommands(program);
  let running: Command | undefined;
  program.hook('preAction', (_, command) => {
    running = command;
  });
  arrangeHelp(program);
  try {
    await program.parseAsync(argv);
    return Number(process.exitCode ?? 0);
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : EXIT_BAD_INPUT;
    const line = (await import('./failures.js')).describeFailure(error, running);
    console.error(line === undefined ? error : `rollcall: ${line}`);
    return EXIT_BAD_INPUT;
  }
}
