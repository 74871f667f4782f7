import { Command, type Option } from 'commander';

/** By when they are needed, the most urgent first. */
const GROUPS: Record<string, string[]> = {
  'On call, from the deployment:': ['findings', 'search', 'show', 'silence', 'silences', 'sweep', 'coverage', 'ui'],
  'Look now, with your own credentials:': ['scan', 'explain', 'preflight'],
  'Before and after a change:': ['risks', 'joins', 'gate', 'inventory', 'report'],
  'Set up and learn:': ['demo', 'onboard', 'doctor', 'rules', 'help'],
};

const PAGED = `
If you were paged:
  rollcall show f-0123456789ab          the cause and the fix
  rollcall findings                     all that is wrong, worst first
  rollcall search i-0123456789abcdef0   what is known of an id or a name`;

/** Groups the commands in `rollcall --help`. One that no group names is listed last. */
export function arrangeHelp(program: Command): void {
  const order = Object.values(GROUPS).flat();
  const rankOf = (item: Command | Option) =>
    item instanceof Command && order.includes(item.name()) ? order.indexOf(item.name()) : order.length;
  const headingOf = (command: Command) =>
    Object.keys(GROUPS).find((heading) => GROUPS[heading]?.includes(command.name())) ?? 'Other commands:';
  const usual = program.createHelp();
  program.addHelpText('after', PAGED).configureHelp({
    subcommandTerm: (command) => usual.subcommandTerm(command).replace(' [options]', ''),
    groupItems<Item extends Command | Option>(_: Item[], visible: Item[], groupOf: (item: Item) => string) {
      const sorted = visible.toSorted((a, b) => rankOf(a) - rankOf(b));
      return usual.groupItems([], sorted, (item) => (item instanceof Command ? headingOf(item) : groupOf(item)));
    },
  });
}
