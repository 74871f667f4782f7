// Lets `npm start` and `npm test` work on a fresh clone, and after a pull that changed the lock file.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';

const root = new URL('..', import.meta.url);
const read = (path) => JSON.parse(readFileSync(new URL(path, root), 'utf8'));

const isInstalled = ([path, { version, optional }]) =>
  path === '' ||
  optional ||
  (existsSync(new URL(`${path}/package.json`, root)) && read(`${path}/package.json`).version === version);

if (!Object.entries(read('package-lock.json').packages).every(isInstalled)) {
  console.error('Installing dependencies…');
  const { status } = spawnSync('npm ci --include=dev --ignore-scripts --no-audit --no-fund', {
    cwd: root,
    shell: true,
    stdio: ['ignore', process.stderr, process.stderr],
  });
  process.exit(status ?? 1);
}
