import pLimit from 'p-limit';
import { chunks } from '../aws/pages.js';
import type { Coverage } from '../model/coverage.js';
import { type Scope, scopeKey } from '../model/fleet.js';
import type { SweepJob } from '../model/schedule.js';
import { isDue, isInFlight, tickOf } from '../roll-call/schedule.js';
import { addScope, listScopes, markQueued } from '../store/scopes.js';
import { currentAccounts, scopesOf } from './accounts.js';
import type { DispatchPorts } from './ports.js';

/** SQS's batch size. */
const BATCH = 10;
const BATCHES_AT_ONCE = 5;
/** Spreads a large organisation's first sweep, and so all later ones, over several ticks. */
const MAX_JOBS_PER_TICK = 2000;

export interface DispatchResult {
  queued: number;
  coverage: Coverage[];
  /** What went wrong on the way. All that could be queued was. */
  errors: unknown[];
}

/** One tick: queues the scopes that are due, and retires those that are no longer wanted. */
export async function dispatch(ports: DispatchPorts): Promise<DispatchResult> {
  const { table, enqueue } = ports;
  const now = table.clock.now();
  const dueAt = tickOf(now);
  const errors: unknown[] = [];
  const [accounts, stored] = await Promise.all([currentAccounts(ports, errors), listScopes(table)]);
  const records = new Map(stored.map((record) => [scopeKey(record.scope), record]));
  const wanted = new Map(
    accounts.flatMap((account) => scopesOf(account, records, ports)).map((scope) => [scopeKey(scope), scope]),
  );

  const urgency = (scope: Scope) => {
    const record = records.get(scopeKey(scope));
    return record?.coverage?.length ? 0 : record ? 1 : 2;
  };
  const due = [...wanted].filter(([key]) => {
    const record = records.get(key);
    return !record || isDue(record, now);
  });
  const jobs: SweepJob[] = [
    ...due.map(([, scope]) => ({ scope, dueAt })).sort((a, b) => urgency(a.scope) - urgency(b.scope)),
    ...stored
      .filter((record) => !wanted.has(scopeKey(record.scope)) && !isInFlight(record, now))
      .map(({ scope }) => ({ scope, dueAt, retire: true })),
  ];

  let queued = 0;
  await pLimit(BATCHES_AT_ONCE).map(chunks(jobs.slice(0, MAX_JOBS_PER_TICK), BATCH), async (batch) => {
    try {
      await Promise.all(
        batch.filter(({ scope }) => !records.has(scopeKey(scope))).map(({ scope }) => addScope(table, scope)),
      );
      const taken = await enqueue(batch);
      queued += taken.length;
      // After the send: a crash between the two costs one sweep too many, and the other order would cost a late one.
      await Promise.all(taken.map(({ scope }) => markQueued(table, scope, dueAt)));
      if (taken.length < batch.length)
        errors.push(new Error(`The queue refused ${batch.length - taken.length} of ${batch.length} jobs.`));
    } catch (error) {
      errors.push(error);
    }
  });
  return { queued, coverage: stored.flatMap((record) => record.coverage ?? []), errors };
}
