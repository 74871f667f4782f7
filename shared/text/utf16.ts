/**
 * The text of a file in UTF-16, which PowerShell's `>` writes, or nothing for any other. JSON and YAML start with an ASCII
 * character, so its zero byte tells even without a byte order mark.
 */
export function decodeIfUtf16(bytes: Uint8Array): string | undefined {
  const [first, second] = bytes;
  if ((first === 0xfe && second === 0xff) || first === 0) return new TextDecoder('utf-16be').decode(bytes);
  return (first === 0xff && second === 0xfe) || second === 0 ? new TextDecoder('utf-16le').decode(bytes) : undefined;
}
