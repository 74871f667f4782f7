import { InputError } from '../model/errors.js';
import { decodeIfUtf16 } from '../text/utf16.js';

/** The text of a file as editors save it: UTF-8 or UTF-16, with or without a byte order mark, or Windows-1252. */
function decode(bytes: Uint8Array): string {
  try {
    return decodeIfUtf16(bytes) ?? new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    return new TextDecoder('windows-1252').decode(bytes);
  }
}

/** YAML forbids tabs in indentation. They can be read only where no line is indented by spaces alone. */
function untab(lines: string[], file: string): string[] {
  const indents = lines.map((line) => /^([ \t]+)[^\s#]/.exec(line)?.[1] ?? '');
  const tabbed = indents.findIndex((indent) => indent.includes('\t'));
  const spaced = indents.findIndex((indent) => indent.startsWith(' '));
  if (tabbed >= 0 && spaced >= 0) {
    throw new InputError(
      `${file}:${tabbed + 1}: this line is indented with a tab and line ${spaced + 1} with spaces, so its depth is unclear. Use spaces throughout.`,
    );
  }
  return lines.map((line) =>
    line.replace(/^[ \t]+(-\t+)?|^-\t+/, (indent) => indent.replace(/-\t+/, '- ').replaceAll('\t', '  ')),
  );
}

/** Plain YAML, line for line, from a file that has been through an editor, a wiki or a chat. */
export function configText(bytes: Uint8Array, file: string): string {
  const text = decode(bytes);
  if (text.includes('\0')) throw new InputError(`${file} is not a text file. Save it as UTF-8.`);
  const lines = text
    .replace(/[\u200b\u2060\ufeff]/g, '')
    .replace(/[\u00a0\u2007\u202f]/g, ' ')
    .replace(/^```\w*[ \t]*$/gm, '')
    .split(/\r*\n|\r/);
  return untab(lines, file).join('\n');
}
