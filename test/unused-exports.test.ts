import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';

/** What Lambda, Node or a user's CDK app loads. */
const ENTRY_POINT = /^(functions\/[^/]+|infra)\/index\.ts$/;

const withoutEnding = (path) => path.replace(/\.(tsx?|m?js)$/, '');
const hasWord = (text, word) => new RegExp(`\\b${word}\\b`).test(text);

/** Values that no other file names, and types that nothing names. A type in an exported signature must be exported. */
function unusedExportsIn(files: Map<string, string>): string[] {
  const importers = new Map<string, string[]>();
  const takenWhole = new Set<string>();
  for (const [path, text] of files) {
    for (const [, star, name] of text.matchAll(/(?:(\*)(?: as \w+)? from |from |import\()'(\.[^']+)'/g)) {
      const target = withoutEnding(join(dirname(path), name));
      importers.set(target, [...(importers.get(target) ?? []), text]);
      if (star) takenWhole.add(target);
    }
  }
  return [...files].flatMap(([path, text]) => {
    if (ENTRY_POINT.test(path) || takenWhole.has(withoutEnding(path))) return [];
    const users = importers.get(withoutEnding(path)) ?? [];
    return [...text.matchAll(/^export (?:async )?(const|function\*?|class|type|interface) (\w+)/gm)]
      .filter(([, , name]) => !users.some((user) => hasWord(user, name)))
      .filter(([line, kind, name]) => !(/type|interface/.test(kind) && hasWord(text.replace(line, ''), name)))
      .map(([, , name]) => `${path}: ${name}`);
  });
}

it('exports nothing that is not used', () => {
  const paths = ['functions', 'infra', 'scripts', 'shared', 'test']
    .flatMap((folder) => readdirSync(folder, { recursive: true }).map((name) => join(folder, name)))
    .filter((path) => /\.(tsx?|mjs)$/.test(path));
  expect(unusedExportsIn(new Map(paths.map((path) => [path, readFileSync(path, 'utf8')])))).toEqual([]);
});

it('tells an unused export from a used one', () => {
  const files = new Map([
    ['a.ts', 'export type Kept = 1;\nexport type Lost = 2;\nexport const used: Kept = 1;\nexport const unused = 2;'],
    ['b.ts', "import { used } from './a.js';"],
  ]);
  expect(unusedExportsIn(files)).toEqual(['a.ts: Lost', 'a.ts: unused']);
});
