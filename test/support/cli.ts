import { vi } from 'vitest';
import { run } from '../../functions/cli/program.js';

/** Runs the CLI in this process. `line` is split at spaces; `more` are passed as they are. */
export async function rollcall(line, ...more) {
  const printed = { out: '', err: '' };
  const into = (stream, end) => (chunk) => {
    printed[stream] += chunk + end;
    return true;
  };
  vi.spyOn(console, 'log').mockImplementation(into('out', '\n'));
  vi.spyOn(console, 'error').mockImplementation(into('err', '\n'));
  vi.spyOn(process.stdout, 'write').mockImplementation(into('out', ''));
  vi.spyOn(process.stderr, 'write').mockImplementation(into('err', ''));
  const code = await run(['node', 'rollcall', ...line.split(' '), ...more]).finally(() => {
    vi.restoreAllMocks();
    process.exitCode = undefined;
  });
  return { code, ...printed };
}
