export const isPattern = (name: string): boolean => /[*?]/.test(name);

/**
 * Whether the whole text matches the pattern, in which `*` stands for any text, `anyOne` for any one character, and all
 * else for itself. No regular expression, which a pattern with many stars could keep busy.
 */
export function fitsWildcard(pattern: string, text: string, anyOne?: '?'): boolean {
  const fitsAt = (part: string, at: number) =>
    anyOne ? part.split('').every((char, i) => char === anyOne || char === text[at + i]) : text.startsWith(part, at);
  const [first = '', ...middle] = pattern.split('*');
  const last = middle.pop();
  if (!fitsAt(first, 0)) return false;
  if (last === undefined) return text.length === first.length;
  const end = text.length - last.length;
  let from = first.length;
  for (const part of middle) {
    while (from < end && !fitsAt(part, from)) from++;
    from += part.length;
  }
  return from <= end && fitsAt(last, end);
}
