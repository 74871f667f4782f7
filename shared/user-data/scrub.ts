import { parseConsole } from './console.js';
import { parseUserData } from './parse.js';
import { recordedText } from './recorded.js';

/** Base64 in, base64 out. None of the original text is kept: only the facts that the rules use. */
export function scrubUserData(base64: string): string {
  if (!base64) return '';
  return Buffer.from(recordedText(parseUserData(Buffer.from(base64, 'base64')))).toString('base64');
}

/** Keeps only the recognised lines of the latest boot, redacted. */
export function scrubConsole(text: string): string {
  const lines = parseConsole(text);
  // A failure that is the console's last word counts as fatal, so one that was not must not become it.
  const rest = lines.length === 0 || lines.at(-1)?.fatal ? [] : ['[other lines left out]'];
  return [...lines.map((line) => line.text), ...rest].map((line) => `${line}\n`).join('');
}
