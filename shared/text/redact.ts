import { maskNamedValues } from './secret-names.js';
import { MASK, maskShapes } from './secret-shapes.js';
import { truncate } from './truncate.js';

const MAX_PASSES = 6;
// biome-ignore lint/suspicious/noControlCharactersInRegex: a terminal's colour codes start with one
const COLOUR_CODE = /\x1b\[[\d;?]{0,20}[a-z]/gi;

/**
 * Masks whatever looks like a secret, and leaves ARNs, ids, host names and error messages readable. A secret with
 * neither a telling name nor a telling shape cannot be found, so callers keep only the short lines that they need.
 */
export function redact(text: string): string {
  // A mask can change how its neighbours read, so this repeats until nothing changes.
  let current = text;
  for (let pass = 0; pass < MAX_PASSES; pass++) {
    const next = maskNamedValues(maskShapes(current));
    if (next === current) return current;
    current = next;
  }
  return MASK;
}

/** Outside text made fit to keep: redacted, on one line, without control characters, and short. */
export function excerpt(text: string, maxChars = 400): string {
  const oneLine = redact(text.replace(COLOUR_CODE, ''))
    .replace(/[\p{Cc}\p{Bidi_Control}\s]+/gu, ' ')
    .trim();
  // Joining lines can bring a name and its value together.
  return truncate(redact(oneLine), maxChars);
}
