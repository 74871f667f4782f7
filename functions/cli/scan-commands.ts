import { type Command, Option } from 'commander';
import { withStackOptions } from './deployment.js';
import { withSourceOptions } from './source-options.js';

export function addScanCommands(program: Command): void {
  withSourceOptions(
    program.command('scan').description('Audit clusters now, with your own credentials and no deployment'),
  )
    .option('--json', 'print the report as JSON')
    .option('--record <file>', 'also save a redacted fleet file that replays to the same findings')
    .addHelpText(
      'after',
      `
Exit codes:
  0  no findings, and coverage is full
  1  findings
  2  the command or its input is wrong
  3  no findings, but coverage is not full

Examples:
  rollcall scan --region eu-west-1 --cluster payments
  rollcall scan --profile 'prod-*' --region all
  rollcall scan --cluster payments --context payments-admin
  rollcall scan --org --role-name OrganizationAccountAccessRole --region all
  rollcall scan --record bug.json && rollcall scan --fleet bug.json`,
    )
    .action(async (options) => (await import('./scan/scan.js')).runScan(options));

  withSourceOptions(
    program
      .command('explain')
      .description('Show why one instance did or did not become a node')
      .argument('<instance-or-node>', "an instance's id, or a Node's name with or without its domain"),
  )
    .option('--stack <name>', 'the deployed stack to ask when EC2 no longer lists the instance')
    .addOption(
      new Option('--api-url <url>', 'the findings API, instead of reading it from the stack').env('ROLLCALL_API_URL'),
    )
    .option('--journal <file>', "the instance's journal or boot log, to find the cause in (- for standard input)")
    .option('--json', 'print the finding as JSON')
    .addHelpText(
      'after',
      `
Examples:
  rollcall explain i-0123456789abcdef0 --region eu-west-1
  rollcall explain ip-10-0-12-34 --region eu-west-1 --cluster payments
  rollcall explain i-0123456789abcdef0 --region eu-west-1 --journal kubelet.log
  rollcall explain i-0123456789abcdef0 --profile production --region all`,
    )
    .action(async (id, options) => (await import('./scan/explain.js')).runExplain(id, options));

  withStackOptions(program.command('doctor').description("Check a deployment, using the deployed functions' own roles"))
    .option('--send-test', 'send one test alert on every route')
    .option('--json', 'print the checks as JSON')
    .addHelpText(
      'after',
      '\nExit codes:\n  0  no problems\n  1  problems were found\n\nExample:\n  rollcall doctor --send-test',
    )
    .action(async (options) => (await import('./doctor.js')).runDoctor(options));

  program
    .command('demo')
    .description('Run Rollcall on a sample fleet, with no AWS account')
    .option('--all', 'print every finding, coverage gap and alert subject')
    .action(async (options) => (await import('./demo.js')).runDemo(options));
}
