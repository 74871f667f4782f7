// The built audit bundle in a process of its own, sweeping a stand-in over HTTP.
import { once } from 'node:events';
import { copyFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { queueEventOf } from '../../functions/local/invocation.js';
import { SHAPES } from '../../infra/functions.js';
import { systemClock } from '../../shared/aws/system-clock.js';
import { ENVIRONMENT, SETTINGS_FILE } from '../../shared/config/deployment.js';
import { settingsSchema } from '../../shared/config/settings.js';
import { startEmbeddedTable } from '../../shared/store/embedded.js';
import { addScope, getScope } from '../../shared/store/scopes.js';
import { ROOT, spawnOwned } from '../integration/support/processes.js';
import { startStandIn } from './stand-in.js';

const { memoryMb, timeoutSeconds } = SHAPES.audit;
/** Lambda gives a whole core at 1,769 MB. */
const CORE_SHARE = memoryMb / 1769;
/** The heap that Lambda's Node runtime allows itself. */
export const HEAP_FLAGS = [
  `--max-old-space-size=${Math.round(memoryMb * 0.9)}`,
  `--max-semi-space-size=${Math.floor(memoryMb / 20)}`,
];

/** With `throttled`, the process gets only the function's share of a core. */
export async function startAuditProcess(
  lifetime,
  region,
  { delayMs = 0, perInstanceMs = 0, throttled = false, settings = {} } = {},
) {
  const { scope } = region;
  const standIn = await startStandIn(lifetime, region, delayMs, perInstanceMs);
  const table = await lifetime.keep(startEmbeddedTable(systemClock));
  await addScope(table, scope);

  const folder = lifetime.folder();
  copyFileSync(join(ROOT, 'dist/audit/index.mjs'), join(folder, 'index.mjs'));
  writeFileSync(join(folder, SETTINGS_FILE), JSON.stringify(settingsSchema.parse(settings)));
  const given = { ...scope, tableName: table.name, queueUrl: 'unused', topicArn: 'unused' };
  const env = {
    ...Object.fromEntries(Object.entries(ENVIRONMENT).map(([key, name]) => [name, given[key]])),
    ROLLCALL_PROFILE_DIR: process.env.ROLLCALL_PROFILE_DIR ?? '',
    _X_AMZN_TRACE_ID: `Root=1-${'0'.repeat(8)}-${'0'.repeat(24)}`,
    AWS_ENDPOINT_URL: standIn.url,
    AWS_ENDPOINT_URL_DYNAMODB: table.environment.configure({}).endpoint,
  };
  const args = [...HEAP_FLAGS, join(ROOT, 'test/bench/metered-runtime.mjs'), join(folder, 'index.mjs'), timeoutSeconds];
  const { child } = await lifetime.keep(
    spawnOwned(process.execPath, args, { env, stdio: ['ignore', 'pipe', 'inherit', 'ipc'] }),
  );
  const logged = { bytes: 0 };
  child.stdout.on('data', (chunk) => {
    logged.bytes += chunk.length;
  });
  const exited = once(child, 'exit').then(() => []);
  if (throttled) {
    const workerData = { pid: child.pid, share: CORE_SHARE };
    const worker = new Worker(join(ROOT, 'test/bench/cpu-share.mjs'), { workerData, execArgv: [] });
    await lifetime.keep({ stop: () => worker.terminate() });
  }

  let dueAt = 0;
  /** What one sweep cost, and its coverage rows. */
  async function sweep(job = {}) {
    dueAt = job.dueAt ?? dueAt + 1;
    const before = standIn.served.requests;
    child.send(queueEventOf(JSON.stringify({ ...job, scope, dueAt })));
    const [cost] = await Promise.race([once(child, 'message'), exited]);
    const { coverage, servedDueAt } = await getScope(table, scope);
    if (!cost || servedDueAt !== dueAt) throw new Error('The function died before it had saved its sweep.');
    return { cost: { ...cost, requests: standIn.served.requests - before }, coverage };
  }
  return { table, logged, sweep };
}
