import { truncate } from './truncate.js';

const MASK = '[redacted]';

/** Masks whatever looks like a secret. */
export function redact(text: string): string {
  return text
    .replace(/(:\/\/)[^\s/]*@/g, `$1${MASK}@`)
    .replace(/((?:password|passwd|secret|token|key)\w*["']?\s*=\s*)("[^"]*"|'[^']*'|\S+)/gi, `$1${MASK}`);
}

/** Outside text made fit to keep: redacted, on one line, without control characters, and short. */
export function excerpt(text: string, maxChars = 400): string {
  return truncate(
    redact(text)
      .replace(/[\p{Cc}\s]+/gu, ' ')
      .trim(),
    maxChars,
  );
}
