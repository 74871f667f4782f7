/** One shell word. Plain names stay bare, so that commands read as people write them. */
export const shellWord = (value: string): string =>
  /^[\w@%+=:,./-]+$/.test(value) ? value : `'${value.replaceAll("'", `'\\''`)}'`;

/** A command to paste. Every interpolated value is quoted, so a tag or a name cannot become a command. */
export function sh(parts: TemplateStringsArray, ...values: (string | number | readonly string[])[]): string {
  const words = values.map((value) => [value].flat().map(String).map(shellWord).join(' '));
  return parts.reduce((text, part, i) => text + words[i - 1] + part);
}
