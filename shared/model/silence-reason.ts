import { redactProse } from '../text/masking/prose.js';
import { MASK } from '../text/masking/shapes.js';
import { truncate } from '../text/truncate.js';
import { MAX_REASON_CHARS } from './silence.js';

/** A silence's reason as it is stored. */
export const reasonAsKept = (typed: string): string => truncate(redactProse(typed), MAX_REASON_CHARS);

/** What to tell its author, if the reason is not kept as it was typed. */
export function reasonNotice(typed: string, kept: string): string | undefined {
  if (kept === typed.trim()) return undefined;
  const isMasked = kept.split(MASK).length > typed.split(MASK).length;
  const why = isMasked ? 'Part of the reason looks like a secret' : 'The reason must be one line of plain text';
  return `${why}, so it is kept as: ${kept}`;
}
