import { type Command, InvalidArgumentError, Option } from 'commander';
import * as time from '../../shared/model/time.js';
import { AMI_PATTERN } from '../../shared/text/ami.js';

const UNITS_MS: Record<string, number> = {
  s: time.SECOND_MS,
  m: time.MINUTE_MS,
  h: time.HOUR_MS,
  d: time.DAY_MS,
  w: 7 * time.DAY_MS,
};

export function durationMs(text: string): number | undefined {
  if (!/^(\d{1,5}[smhdw]){1,4}$/.test(text)) return;
  const parts = [...text.matchAll(/(\d+)(\w)/g)];
  return parts.reduce((sum, [, amount, unit = '']) => sum + Number(amount) * (UNITS_MS[unit] ?? 0), 0);
}

export function parseMinutes(text: string): number {
  const ms = durationMs(text);
  if (!ms || ms % time.MINUTE_MS > 0) throw new InvalidArgumentError('Give a length such as 30m, 4h, 2d or 1h30m.');
  return ms / time.MINUTE_MS;
}

/** A length before now, a day in UTC, or a time with its zone, which the API checks. */
export const timeParser =
  (edgeOfDay: '00:00:00' | '23:59:59') =>
  (text: string): string => {
    const ms = durationMs(text);
    if (ms !== undefined) return time.iso(Date.now() - ms);
    if (/^\d{4}-\d\d-\d\d$/.test(text)) return `${text}T${edgeOfDay}Z`;
    if (/^\d{4}-\d\d-\d\dT/.test(text)) return text;
    throw new InvalidArgumentError('Give a length such as 24h, a day such as 2026-11-03, or 2026-11-03T12:00:00Z.');
  };

export const wholeNumberParser =
  (min: number, max: number) =>
  (text: string): number => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${min} to ${max}.`);
  };

/** An id goes into a path, where anything else could name another route. */
export function parseId(text: string): string {
  if (/^[\w-]{1,64}$/.test(text)) return text;
  throw new InvalidArgumentError('An id has only letters, digits and hyphens.');
}

/** For an option that can be given more than once. */
export const repeatable = (value: string, earlier: string[] = []): string[] => [...earlier, value];

/** The same, and with commas between values. */
export const repeatableList = (value: string, earlier: string[] = []): string[] => [
  ...earlier,
  ...value
    .split(',')
    .map((part) => part.trim())
    .filter(Boolean),
];

/** The console shows an account id as 1111-2222-3333. */
export function parseAccount(text: string): string {
  if (/^(\d{12}|\d{4}-\d{4}-\d{4})$/.test(text)) return text.replaceAll('-', '');
  throw new InvalidArgumentError('Give an account id of 12 digits.');
}

export function parseAmi(text: string): string {
  if (AMI_PATTERN.test(text.trim())) return text.trim();
  throw new InvalidArgumentError("Give an AMI's id, such as ami-0123456789abcdef0, or its name.");
}

/** For the end of a command's help. */
export const examples = (...lines: string[]): string =>
  `\nExamples:\n${lines.map((line) => `  rollcall ${line}`).join('\n')}`;

export const withFormatOptions = (command: Command): Command =>
  command
    .addOption(new Option('--format <format>', 'how to print (default: table)').choices(['table', 'json', 'csv']))
    .addOption(new Option('--json', 'the same as --format json').implies({ format: 'json' }).conflicts('csv'))
    .addOption(new Option('--csv', 'the same as --format csv').implies({ format: 'csv' }));

/** For a command that prints one document. The first format is the default. */
export const withDocumentFormats = (command: Command, ...formats: [string, ...string[]]): Command =>
  command
    .addOption(new Option('--format <format>', `how to print (default: ${formats[0]})`).choices([...formats, 'json']))
    .addOption(new Option('--json', 'the same as --format json').implies({ format: 'json' }));
