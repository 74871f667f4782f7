import { type Command, Option } from 'commander';
import { InputError } from '../../shared/model/errors.js';
import {
  examples,
  parseId,
  parseMinutes,
  timeParser,
  wholeNumberParser,
  withDocumentFormats,
  withFormatOptions,
} from './arguments.js';
import { withApiOptions } from './deployment.js';
import { parseSeconds } from './rollouts/arguments.js';

const withListOptions = (command: Command): Command => withApiOptions(withFormatOptions(command));

const withPlaceOptions = (command: Command): Command =>
  command
    .option('--account <id>', 'in this account')
    .option('--cluster-region <region>', 'in this region (--region is where Rollcall is deployed)')
    .option('--cluster <name>', 'in clusters of this name');

const withFindingOptions = (command: Command): Command =>
  withPlaceOptions(command)
    .option('--kind <kind>', 'of this kind, such as never-registered')
    .option('--severity <severity>', 'critical, warning or info')
    .option('--rule <id>', 'with this cause')
    .option('--ami <id-or-name>', 'with an instance of this AMI; * stands for any text');

function addFindings(program: Command): void {
  const status = new Option('--status <status>', 'default: open, or all with --since, --until or --instance');
  const findings = withFindingOptions(
    program.command('findings').addOption(status.choices(['open', 'resolved', 'all'])),
  )
    .description("List the deployment's findings, worst first")
    .option('--group <name>', 'in node groups or pools of this name')
    .option('--team <name>', 'of this team')
    .option('--instance <id>', 'with this instance, in any episode')
    .option(
      '--since <time>',
      'open at any time after this: 24h, 2026-11-03, 2026-11-03T12:00:00Z',
      timeParser('00:00:00'),
    )
    .option('--until <time>', 'open at any time before this', timeParser('23:59:59'))
    .option('--limit <n>', 'only the worst n', wholeNumberParser(1, 1_000_000));
  withListOptions(findings)
    .addHelpText(
      'after',
      `\n--account also takes an account's name. In names, * stands for any text and ? for one character.\n${examples(
        'findings --severity critical',
        "findings --team payments --cluster 'prod-*' --since 7d",
        'findings --status all --csv',
      )}`,
    )
    .action(async (options) => (await import('./api/findings.js')).findings(options));

  const show = program
    .command('show')
    .description('Show one finding: cause, evidence, fix and history')
    .argument('<finding-id>', "from an alert or from `rollcall findings`; or an instance's id", (text) =>
      parseId(text.trim().toLowerCase()),
    )
    .option('--episode <n>', 'an earlier episode, with its own evidence', wholeNumberParser(1, 999_999));
  withApiOptions(withDocumentFormats(show, 'text', 'markdown'))
    .addHelpText(
      'after',
      examples(
        'show f-0123456789ab',
        'show f-0123456789ab --episode 1 --json',
        'show f-0123456789ab --format markdown',
      ),
    )
    .action(async (id, options) => (await import('./api/show.js')).show(id, options));
}

function addSearch(program: Command): void {
  const search = program
    .command('search')
    .description('Look up an instance, Node, finding, AMI, cluster or account')
    .argument('<text...>', "an id, a Node's name, or part of another name, in any letter case")
    .option('--json', 'print the results as JSON');
  withApiOptions(search)
    .addHelpText(
      'after',
      `\nResolved findings and earlier episodes are included.

Exit codes:
  0  something was found
  1  nothing was found
  2  the command or its input is wrong, or the API could not be read
  3  nothing was found, but not everything was read
${examples('search i-0123456789abcdef0', 'search ip-10-0-12-34', 'search payments --json')}`,
    )
    .action(async (words, options) => (await import('./api/search.js')).search(words, options));
}

function addRisks(program: Command): void {
  const risks = withPlaceOptions(program.command('risks'))
    .description("List the groups whose next node may fail, as the deployment's preflight last judged them")
    .argument('[risk-id]', 'show this one, with its evidence and fix', parseId)
    .option('--verdict <verdict>', 'will-fail, at-risk, unknown, not-judged, clear or all (default: all but clear)')
    .option('--group <name>', 'in node groups or pools of this name')
    .option('--team <name>', 'of this team')
    .option('--rule <id>', 'with this cause')
    .option('--ami <id-or-name>', 'that would launch this AMI; * stands for any text')
    .option('--limit <n>', 'only the worst n', wholeNumberParser(1, 1_000_000));
  withListOptions(risks)
    .addHelpText('after', examples('risks', 'risks r-0123456789ab', 'risks --verdict all --csv'))
    .action(async (id, options) => (await import('./api/risks.js')).risks(id, options));
}

function addCoverage(program: Command): void {
  const coverage = withPlaceOptions(program.command('coverage'))
    .description('List what the deployment can read of each cluster, and how to fix each gap')
    .addOption(
      new Option('--status <status>', 'full includes partly-read').choices([
        'full',
        'partly-read',
        'aws-only',
        'blind',
        'stale',
        'not-swept',
      ]),
    );
  withListOptions(coverage)
    .addHelpText('after', examples('coverage', 'coverage --status aws-only --csv'))
    .action(async (options) => (await import('./api/coverage.js')).coverage(options));
}

function addSweep(program: Command): void {
  const sweep = program
    .command('sweep')
    .description('Sweep an account now, for example after a fix')
    .argument('<account>', 'an account id')
    .argument('[cluster-region]', "one of the account's regions (default: all)")
    .option('--wait [length]', 'wait for the result, at most this long (default: 5m)', parseSeconds)
    .option('--cluster <name>', 'with --wait, give the result for this cluster alone');
  withApiOptions(withDocumentFormats(sweep, 'text'))
    .addHelpText(
      'after',
      '\nWith --wait, exits with 0 if all is well, 1 for open findings, 3 if it did not see all or did not run.',
    )
    .addHelpText('after', examples('sweep 111122223333', 'sweep 111122223333 eu-west-1 --cluster shop --wait'))
    .action(async (account, region, options) => (await import('./api/sweep.js')).sweep(account, region, options));
}

function addSilence(program: Command): void {
  const load = () => import('./api/silences.js');
  const silence = program
    .command('silence')
    .description('Silence alerts for one finding, or for all findings that match every option given')
    .argument('[finding-id]', 'a finding, a coverage gap or a risk', parseId)
    .option('--for <length>', 'how long: 30m, 4h, 2d (required)', parseMinutes)
    .option('--reason <text>', 'why, for whoever is on call next (required)')
    .option('--dry-run', 'show what it would cover, and save nothing');
  withFindingOptions(silence)
    .option('--group <name>', 'in node groups or pools of this name')
    .option('--team <name>', "in this team's clusters");
  // Commander hands a parent's options to its subcommands too, where these would be silently ignored.
  const onlyForNew = [...silence.options];
  silence.hook('preSubcommand', (_, subcommand) => {
    const given = onlyForNew.find(
      (option) =>
        silence.getOptionValue(option.attributeName()) !== undefined &&
        !subcommand.options.some(({ long }) => long === option.long),
    );
    if (given) throw new InputError(`\`rollcall silence ${subcommand.name()}\` takes no ${given.long}.`);
  });
  withListOptions(silence)
    .addHelpText(
      'after',
      examples(
        'silence f-0123456789ab --for 4h --reason "Replacing the node role"',
        `silence --cluster 'staging-*' --kind not-ready --for 2d --reason "Upgrade"`,
        'silence --team web --dry-run',
        'silence list',
        'silence extend s-0123456789ab --by 4h',
        'silence end s-0123456789ab',
      ),
    )
    .action(async (id, options) => (await load()).silence(id, options));
  for (const [parent, name, line] of [
    [silence, 'list', 'silence list'],
    [program, 'silences', 'silences'],
  ] as const) {
    withListOptions(parent.command(name))
      .description('List the active silences, and what each covers')
      .option('--all', 'also those that ended in the last 30 days')
      .addHelpText('after', examples(`${line} --all --json`))
      .action(async (_, command) => (await load()).listSilences(command.optsWithGlobals()));
  }
  withListOptions(silence.command('extend'))
    .description('Make an active silence last longer')
    .argument('<silence-id>', 'from `rollcall silence list`', parseId)
    .option('--by <length>', 'add this to its end: 30m, 4h, 2d', parseMinutes)
    .option('--for <length>', 'or end it this long from now', parseMinutes)
    .addHelpText('after', examples('silence extend s-0123456789ab --by 4h'))
    .action(async (id, _, command) => (await load()).extendSilence(id, command.optsWithGlobals()));
  withListOptions(silence.command('end'))
    .description('End a silence now')
    .argument('<silence-id>', 'from `rollcall silence list`', parseId)
    .addHelpText('after', examples('silence end s-0123456789ab'))
    .action(async (id, _, command) => (await load()).endSilence(id, command.optsWithGlobals()));
}

function addRules(program: Command): void {
  const rules = program
    .command('rules')
    .description('List the causes that Rollcall can name, or explain one. Needs no deployment')
    .argument('[rule]', 'a rule, or an area such as network')
    .option('--deployed', "the deployed version's rules; implied by --stack and --api-url");
  withListOptions(rules)
    .addHelpText('after', examples('rules network', 'rules auth/stale-access-entry', 'rules --deployed --json'))
    .action(async (rule, options) => (await import('./api/rules.js')).rules(rule, options));
}

function addUi(program: Command): void {
  const ui = program
    .command('ui')
    .description('Serve the dashboard on this machine')
    .option('--port <n>', 'the port on 127.0.0.1; 0 picks a free one', wholeNumberParser(0, 65_535), 7655)
    .option('--private', 'require a random token, which the printed address carries; for a shared machine')
    .addOption(new Option('--fleet <file>', 'show a fleet file instead of the deployment').conflicts('stack'))
    .addOption(new Option('--sample', 'show the synthetic sample fleet').conflicts(['fleet', 'stack']));
  withApiOptions(ui)
    .addHelpText('after', examples('ui --profile audit --private', 'ui --sample', 'ui --fleet fleet.json --port 8080'))
    .action(async (options) => (await import('./dashboard/ui.js')).ui(options));
}

export function addApiCommands(program: Command): void {
  for (const add of [addFindings, addSearch, addRisks, addCoverage, addSweep, addSilence, addRules, addUi])
    add(program);
}
