const MAX_READ_CHARS = 4000;

/** What an error page says: its title, or the start of a plain text. Other markup and JSON are noise, and give ''. */
export function gistOfPage(body: string): string {
  const start = body.slice(0, MAX_READ_CHARS).trim();
  const gist = /^[{[]|<[a-z!?]/i.test(start) ? (/<(?:title|h1)\b[^<>]*>([^<]+)/i.exec(start)?.[1] ?? '') : start;
  return gist.replace(/\s+/g, ' ').trim();
}
