import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { fencedEnv } from '../../support/fence.mjs';

export const ROOT = fileURLToPath(new URL('../../..', import.meta.url));

const START_TIMEOUT_MS = 120_000;
const KEPT_OUTPUT_CHARS = 4000;

const children = new Set();
const folders = new Set();
const remove = (dir) => folders.delete(dir) && rmSync(dir, { recursive: true, force: true, maxRetries: 3 });
process.on('exit', () => {
  for (const child of children) child.kill('SIGKILL');
  for (const dir of folders) remove(dir);
});
// A test runner ends its workers with this signal, which would otherwise skip the handler above.
process.once('SIGTERM', () => process.exit(143));

/** Starts a child that ends, at the latest, when this process does. */
export function spawnOwned(program, args, { env = {}, ...options } = {}) {
  const child = spawn(program, args, { env: fencedEnv({ NO_COLOR: '1', ...env }), ...options });
  children.add(child);
  child.on('close', () => children.delete(child));
  const stop = async () => {
    if (!children.has(child)) return;
    child.kill('SIGKILL');
    await once(child, 'close');
  };
  return { child, stop };
}

/** Runs a program to its end. It must not block: the servers that it talks to are in this process. */
export async function run(program, args, { input = '', ...options } = {}) {
  const { child } = spawnOwned(program, args, options);
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) {
    child[name].setEncoding('utf8').on('data', (chunk) => {
      output[name] += chunk;
    });
  }
  child.stdin.on('error', () => child.stdin.destroy()).end(input);
  const [code] = await once(child, 'close');
  return { code, ...output };
}

/** Its standard output. Throws unless it exits with 0. */
export async function outputOf(program, args, options = {}) {
  const { code, stdout, stderr } = await run(program, args, options);
  if (code !== 0) throw new Error(`${basename(program)} ${args.join(' ')} exited with ${code}:\n${stdout}\n${stderr}`);
  return stdout;
}

/** Waits for the first truthy value. */
export async function until(what, look) {
  const giveUpAt = Date.now() + START_TIMEOUT_MS;
  while (Date.now() < giveUpAt) {
    const value = await look();
    if (value) return value;
    await sleep(100);
  }
  throw new Error(`Gave up waiting for ${what}.`);
}

/** Starts a server, and waits until `isReady` says so. It may throw until then. */
export async function startServer(program, args, isReady, options = {}) {
  const { child, stop } = spawnOwned(program, args, { stdio: ['ignore', 'pipe', 'pipe'], ...options });
  let said = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream.on('data', (chunk) => {
      said = (said + chunk).slice(-KEPT_OUTPUT_CHARS);
    });
  }
  try {
    await until(basename(program), () => {
      if (child.exitCode !== null) throw new Error(`${basename(program)} exited with ${child.exitCode}.`);
      return isReady().catch(() => false);
    });
  } catch (error) {
    await stop();
    throw new Error(`${error.message}\n${said}`);
  }
  return { stop, said: () => said };
}

/** Gathers what has been started, to stop it in reverse, even after a start that failed half way. */
export function aLifetime() {
  const stops = [];
  return {
    async keep(starting) {
      const running = await starting;
      stops.push(running.stop);
      return running;
    },
    folder() {
      const dir = mkdtempSync(join(tmpdir(), 'rollcall-testbed-'));
      folders.add(dir);
      stops.push(() => remove(dir));
      return dir;
    },
    async stop() {
      for (const stop of stops.splice(0).reverse()) await stop();
    },
  };
}
