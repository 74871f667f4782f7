import { type Command, Option } from 'commander';
import { withStackOptions } from './deployment.js';

const repeatable = (value: string, earlier: string[] = []) => [
  ...earlier,
  ...value
    .split(',')
    .map((part) => part.trim())
    .filter(Boolean),
];
const paths = (value: string, earlier: string[] = []) => [...earlier, value];

/** The options that say where to look. */
const withSourceOptions = (command: Command): Command =>
  command
    .option('--profile <name>', 'an AWS profile (repeatable; default: your usual credentials)', repeatable)
    .option('--region <region>', 'a region, or "all" (repeatable; default: the profile\'s)', repeatable)
    .option('--cluster <name>', 'only this cluster (repeatable)', repeatable)
    .option('--org', 'every active account of the organisation')
    .option('--role-name <name>', 'with --org, the role to assume in each account, with its path if it has one')
    .option('--kubeconfig <file>', 'for self-run clusters, or a tunnel to a private one (repeatable)', paths)
    .option('--config <file>', 'take grace, ownerTag and the read switches from a configuration file')
    .addOption(
      new Option('--fleet <file>', 'answer from a fleet file, with no network').conflicts([
        'profile',
        'org',
        'roleName',
        'kubeconfig',
      ]),
    );

export function addScanCommands(program: Command): void {
  withSourceOptions(
    program.command('scan').description('take the roll now, with your own credentials and no deployment'),
  )
    .option('--json', 'print the report as JSON')
    .option('--record <file>', 'also save a redacted fleet file that replays to the same findings')
    .addHelpText(
      'after',
      `
Exit code: 0 nothing found and all seen; 1 findings; 2 the command or its input is wrong;
3 no findings, but coverage is not full.

Examples:
  rollcall scan --region eu-west-1 --cluster payments
  rollcall scan --org --role-name OrganizationAccountAccessRole --region all
  rollcall scan --record bug.json && rollcall scan --fleet bug.json`,
    )
    .action(async (options) => (await import('./scan/scan.js')).runScan(options));

  withSourceOptions(program.command('explain').description("tell one instance's story").argument('<instance-id>'))
    .option('--stack <name>', 'the deployed stack to ask once EC2 has forgotten the instance')
    .addOption(
      new Option('--api-url <url>', 'the findings API, instead of reading it from the stack').env('ROLLCALL_API_URL'),
    )
    .option('--json', 'print the finding as JSON')
    .addHelpText(
      'after',
      `
Examples:
  rollcall explain i-0123456789abcdef0 --region eu-west-1
  rollcall explain i-0123456789abcdef0 --profile production --region all`,
    )
    .action(async (id, options) => (await import('./scan/explain.js')).runExplain(id, options));

  withStackOptions(program.command('doctor').description("check a deployment, with the deployed functions' own roles"))
    .option('--send-test', 'send one test alert down every route')
    .option('--json', 'print the checks as JSON')
    .addHelpText(
      'after',
      '\nExit code: 0 all is well; 1 something needs mending.\n\nExample:\n  rollcall doctor --send-test',
    )
    .action(async (options) => (await import('./doctor.js')).runDoctor(options));

  program
    .command('demo')
    .description('run the whole pipeline over a sample fleet, with no AWS account')
    .action(async () => (await import('./demo.js')).runDemo());
}
