import { truncate } from '../truncate.js';
import { withoutEchoes } from './echoes.js';
import { maskNamedValues } from './names.js';
import { maskRefusedValues } from './places.js';
import { maskRandomWords } from './random.js';
import { MASK, maskShapes } from './shapes.js';

const MAX_PASSES = 6;
// biome-ignore lint/suspicious/noControlCharactersInRegex: a terminal's colour codes start with one
const COLOUR_CODE = /\x1b\[[\d;?]{0,20}[a-z]/gi;

/** A mask can change how its neighbours read, so this repeats until nothing changes. */
export function untilStable(text: string, mask: (text: string) => string): string {
  let current = text;
  for (let pass = 0; pass < MAX_PASSES; pass++) {
    const next = mask(current);
    if (next === current) return current;
    current = next;
  }
  return MASK;
}

const maskTelling = (text: string) => maskNamedValues(maskShapes(text));

/** For a name that must still match itself, however random it looks: masks only what has a secret's name or shape. */
export const redactName = (text: string): string => untilStable(text, maskTelling);

/**
 * Masks whatever looks like a secret, and leaves ARNs, ids, host names and error messages readable. A secret with no
 * telling name, shape or place cannot be found here: text from a machine also goes through that machine's `Secrets`.
 */
export const redact = (text: string): string =>
  untilStable(text, (current) => maskRandomWords(maskRefusedValues(maskTelling(withoutEchoes(current)))));

/** Outside text made fit to keep: redacted, on one line, without control characters, and short. */
export function excerpt(text: string, maxChars = 400): string {
  const redacted = redact(text.replace(COLOUR_CODE, ''));
  const oneLine = redacted.replace(/[\p{Cc}\p{Bidi_Control}\s]+/gu, ' ').trim();
  // Joining lines can bring a name and its value together.
  return truncate(oneLine === redacted ? oneLine : redact(oneLine), maxChars);
}

/** An excerpt that has also been through a mask of a machine's `Secrets`. */
export function excerptThrough(mask: (text: string) => string, text: string, maxChars?: number): string {
  const short = excerpt(text, maxChars);
  const masked = mask(short);
  return masked === short ? short : excerpt(masked, maxChars);
}
