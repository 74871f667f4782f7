/** Rollcall's own ids, and EC2's. Inside a longer name, such as a cluster's, it is not one. */
const ID = /(?<![\w-])(?:[fgr]-[0-9a-f]{12}|(?:i|ami)-(?:[0-9a-f]{17}|[0-9a-f]{8}))(?![\w-])/;
const EDGE = /[\s\p{Pi}\p{Pf}"'`„‚<>()[\]{},.;:]/u;

function trimmed(text: string): string {
  const chars = [...text];
  const isInside = (char: string) => !EDGE.test(char);
  return chars.slice(Math.max(0, chars.findIndex(isInside)), chars.findLastIndex(isInside) + 1).join('');
}

/**
 * The name that is meant by text from a chat, a log or a console, in lower case: without quotes and punctuation around
 * it, and without what surrounds it in an ARN, a provider id, a link or `kubectl`'s `node/NAME`.
 */
export function nameInPaste(text: string): string {
  const plain = trimmed(
    text
      .replace(/\p{Cf}/gu, '')
      .replace(/[\u2010\u2011]/g, '-')
      .replace(/[\s\p{Cc}]+/gu, ' ')
      .toLowerCase(),
  );
  if (/^\d{4}-\d{4}-\d{4}$/.test(plain)) return plain.replaceAll('-', '');
  return ID.exec(plain)?.[0] ?? plain.replace(/^(?:nodes?|arn:[^/]*:cluster)\/(?=.)/, '');
}

export const isName = (text: string): boolean => /[\p{L}\p{N}]/u.test(text);
