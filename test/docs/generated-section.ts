import { readFileSync } from 'node:fs';

/** A Markdown table. */
export const tableOf = (header: string[], rows: string[][]) =>
  [header, header.map(() => '---'), ...rows]
    .map((cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`)
    .join('\n');

/** A written page, with what lies between `<!-- generated: NAME -->` and `<!-- end -->` made afresh. */
export function withSections(page: string, sections: Record<string, string>) {
  return Object.entries(sections).reduce(
    (text, [name, body]) => {
      const section = new RegExp(`(<!-- generated: ${name} -->)[\\s\\S]*?(<!-- end -->)`);
      if (!section.test(text)) throw new Error(`${page} has no generated section named ${name}.`);
      return text.replace(section, (_, start, end) => `${start}\n${body}\n${end}`);
    },
    readFileSync(page, 'utf8'),
  );
}
