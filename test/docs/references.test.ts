// What the manual names must exist: links, paths, npm scripts, commands and their options.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { rollcall } from '../support/cli.js';

const PAGES = ['README.md', ...readdirSync('docs').flatMap((name) => (name.endsWith('.md') ? `docs/${name}` : []))];
const read = (path) => readFileSync(path, 'utf8');
const matchesIn = (text, pattern) => [...text.matchAll(pattern)].map(([, match]) => match);

/** As GitHub makes them. */
const anchorsOf = (path) =>
  matchesIn(read(path), /^#+ (.+)/gm).map((title) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

describe.each(PAGES)('%s', (page) => {
  const text = read(page);

  it('links only to files and headings that exist', () => {
    const broken = matchesIn(text, /\]\((?!https?:)([^)]+)\)/g).filter((link) => {
      const [file, anchor] = link.split('#');
      const path = file ? join(dirname(page), file) : page;
      return !existsSync(path) || (anchor && !anchorsOf(path).includes(anchor));
    });
    expect(broken).toEqual([]);
  });

  it('names only paths and npm scripts that exist', () => {
    // A path with capitals or a star is a pattern.
    const paths = matchesIn(
      text,
      /[`\s]((?:shared|functions|infra|test|scripts|templates)\/[a-z0-9./-]*[a-z0-9/])[`\s]/g,
    );
    const { scripts } = JSON.parse(read('package.json'));
    expect(paths.filter((path) => !existsSync(path))).toEqual([]);
    expect(matchesIn(text, /npm run (?:-s )?([\w:-]+)/g).filter((name) => !(name in scripts))).toEqual([]);
  });

  it('gives only commands and options that the CLI has', async () => {
    for (const line of matchesIn(text, /(?:^|`|npx )rollcall ([a-z][^`|#&>\n]*)/gm)) {
      const [command] = line.split(' ');
      const { out } = await rollcall(`${command} --help`);
      expect(out, line).toContain(`Usage: rollcall ${command}`);
      const subcommand = /^silence (list|extend|end)/.exec(line);
      const help = subcommand ? (await rollcall(`${subcommand[0]} --help`)).out : out;
      for (const option of matchesIn(line, / (--[a-z0-9-]+)/g)) expect(help, line).toContain(`  ${option} `);
    }
  });
});
