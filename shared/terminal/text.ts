import type { Colors } from 'picocolors/types.js';
import type { Severity } from '../model/finding.js';
import { stepsOf } from '../text/fix.js';

export interface Style {
  colors: Colors;
  width: number;
}

const INDENT = 2;
const LABEL_WIDTH = 13;

/** A word that is longer than the line, such as an ARN, stays whole, so that it can be copied. */
export function wrap(text: string, width: number): string[] {
  const lines: string[] = [];
  for (const word of text.split(' ')) {
    const last = lines.at(-1);
    if (last !== undefined && last.length + 1 + word.length <= width) lines[lines.length - 1] = `${last} ${word}`;
    else lines.push(word);
  }
  return lines;
}

/** The room beside a label. */
const roomOf = ({ width }: Style): number => width - INDENT - LABEL_WIDTH;

/** A label in the margin, and lines beside it. Nothing when there are no lines. */
export const field = (label: string, lines: readonly string[], { colors }: Style): string[] =>
  lines.map(
    (line, i) =>
      `${' '.repeat(INDENT)}${i === 0 ? colors.dim(label.padEnd(LABEL_WIDTH)) : ' '.repeat(LABEL_WIDTH)}${line}`,
  );

export const prose = (text: string | undefined, style: Style): string[] => (text ? wrap(text, roomOf(style)) : []);

/** Text with a hanging indent after a prefix, such as a bullet or a time. `paint` colours the prefix. */
export const hanging = (lead: string, text: string, style: Style, paint = (plain: string) => plain): string[] =>
  wrap(text, roomOf(style) - lead.length).map((line, i) => (i === 0 ? paint(lead) : ' '.repeat(lead.length)) + line);

export const bullets = (items: readonly string[], style: Style): string[] =>
  items.flatMap((item) => hanging('- ', item, style));

/** Commands are never wrapped, and one of several lines starts at the margin, so that both paste as they are. */
export function fixField(fix: string | undefined, style: Style, title = 'Fix'): string[] {
  if (!fix) return [];
  return stepsOf(fix).flatMap((step, i) => {
    const label = i === 0 ? title : '';
    if (typeof step === 'string') return field(label, prose(step, style), style);
    const lines = step.run.split('\n').map((line) => style.colors.cyan(line));
    return step.run.includes('<<')
      ? [...(i === 0 ? field(label, [''], style) : []), ...lines]
      : field(
          label,
          lines.map((line) => `  ${line}`),
          style,
        );
  });
}

export const SEVERITY_COLOURS = { critical: 'red', warning: 'yellow', info: 'dim' } as const satisfies Record<
  Severity,
  keyof Colors
>;

export const VERDICT_COLOURS = {
  'will-fail': 'red',
  'at-risk': 'yellow',
  unknown: 'yellow',
  'not-judged': 'yellow',
  clear: 'green',
} as const;
