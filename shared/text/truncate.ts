const graphemes = new Intl.Segmenter('en', { granularity: 'grapheme' });

/** At most `maxChars` UTF-16 units, ending in "…" when cut, and never cut inside a character. */
export function truncate(text: string, maxChars: number): string {
  if (text.length <= maxChars) return text;
  const cutAt = graphemes.segment(text).containing(maxChars - 1)?.index ?? 0;
  return `${text.slice(0, cutAt)}…`;
}
