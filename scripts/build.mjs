// Builds dist/. Arguments name the parts: cli, lambdas (or one by its name), app, constructs. Without any, all of them.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, dirname, join } from 'node:path';
import { bundle, lambdaNames, root } from './bundle.mjs';

const STALE_AFTER_MS = 60 * 60 * 1000;

/** Whole or not at all, since another process may be loading the file. */
function replaceFile(path, contents) {
  const draft = `${path}.${process.pid}.tmp`;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(draft, contents, { mode: contents.startsWith('#!') ? 0o755 : 0o644 });
  renameSync(draft, path);
}

async function write(name) {
  const { outputFiles } = await bundle(name);
  const isEntry = (file) => Number(basename(file.path).startsWith('index.'));
  // The entry goes last, so that it never names a chunk that is not there yet.
  for (const file of outputFiles.sort((a, b) => isEntry(a) - isEntry(b))) replaceFile(file.path, file.text);
  return outputFiles.map((file) => basename(file.path));
}

/** A running CLI may yet load a chunk of the build before, so those stay a while, hidden from `npm pack`. */
function retireChunks(current) {
  const folder = join(root, 'dist/cli');
  replaceFile(join(folder, '.npmignore'), ['/*.mjs', '*.tmp', ...current.map((name) => `!/${name}`), ''].join('\n'));
  for (const name of readdirSync(folder).filter((file) => file.endsWith('.mjs') && !current.includes(file))) {
    const writtenAt = statSync(join(folder, name), { throwIfNoEntry: false })?.mtimeMs;
    if (Date.now() - writtenAt > STALE_AFTER_MS) rmSync(join(folder, name), { force: true });
  }
}

function writeDeclarations() {
  const typescript = dirname(createRequire(import.meta.url).resolve('typescript/package.json'));
  rmSync(join(root, 'dist/types'), { recursive: true, force: true });
  execFileSync(process.execPath, [join(typescript, 'bin/tsc'), '--project', 'infra/tsconfig.types.json'], {
    cwd: root,
    stdio: ['ignore', process.stderr, process.stderr],
  });
}

const PARTS = {
  async cli() {
    retireChunks(await write('cli'));
    if (!existsSync(join(root, 'scripts/build-dashboard.mjs'))) return;
    const { buildDashboard } = await import('./build-dashboard.mjs');
    await buildDashboard('dist/cli/dashboard');
  },
  lambdas: () => Promise.all(lambdaNames().map(write)),
  app: () => write('app'),
  constructs: () => write('constructs').then(writeDeclarations),
};

const asked = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS);
const known = [...Object.keys(PARTS), ...lambdaNames()];
const unknown = asked.find((name) => !known.includes(name));
if (unknown) {
  console.error(`There is no part named ${unknown}. The parts are ${known.join(', ')}.`);
  process.exit(2);
}
process.chdir(root);
await Promise.all(asked.map((name) => (PARTS[name] ?? write)(name)));
