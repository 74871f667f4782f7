import pLimit from 'p-limit';
import { routesOf } from '../../config/alert-settings.js';
import type { Incident } from '../../model/incident.js';
import { isolated } from '../../model/isolated.js';
import { SECOND_MS } from '../../model/time.js';
import { openAlertStore } from '../../store/alerts.js';
import { type DueKey, listDue } from '../../store/due.js';
import { takeLease } from '../../store/lease.js';
import { isRisksKey } from '../../store/risks.js';
import { listSilences } from '../../store/silences.js';
import { heldUntil, isSilenced } from '../silences.js';
import { type Ingested, ingest } from './ingest.js';
import { mergeIncidents } from './merge.js';
import { finishPublishing, openPublisher } from './publish.js';
import { retireIncidents } from './retire.js';
import { ingestRisks, prepareRiskMessages } from './risks.js';
import { type NotifyMemory, type NotifyPorts, type NotifyRun, REMEMBERED_MS, TABLE_CONCURRENCY } from './run.js';
import { dueFromOutbox, inSendingOrder, planMessages, send } from './send.js';
import { prepareSummary } from './summary.js';

/** Under the schedule's minute, so that a run that dies with the lease does not cost the next one its turn. */
const MAX_RUN_MS = 55 * SECOND_MS;
/** Left for the last publish and its record. */
const MARGIN_MS = 10 * SECOND_MS;
/** Of that margin, for storing since when messages wait. Unstored, a wait would raise no alarm. */
const SAVING_MS = 3 * SECOND_MS;

export interface NotifyOutcome {
  sent: number;
  /** How long the oldest thing that is still due has waited. */
  oldestUnsentMs: number;
}

/** The moment at which a step has used its share of the time that is left. */
function afterShare({ table, stopAt }: NotifyRun, share: number): number {
  const now = table.clock.now();
  return now + (stopAt - now) * share;
}

const ofFindings = (due: readonly DueKey[]) => due.filter((key) => !isRisksKey(key));

/** What there is no time to store is worked out again by the next run. */
async function saveChanged({ store, table, log }: NotifyRun, changed: readonly Incident[], stopAt: number) {
  await pLimit(TABLE_CONCURRENCY).map(changed, async (incident) => {
    if (table.clock.now() < stopAt)
      await isolated(log, `store incident ${incident.id}`, () => store.putIncident(incident));
  });
}

/** Each step before the pages has a share of the time, so that no backlog can use it all. */
async function sendUpdates(run: NotifyRun, { behind, newCriticals }: Ingested) {
  await retireIncidents(run, behind, afterShare(run, 1 / 4));
  const unmerged = await mergeIncidents(run, afterShare(run, 1 / 3));
  const { due, changed } = planMessages(run);
  const { pages, others } = inSendingOrder(due, newCriticals);
  const unsentPages = await send(run, pages);
  const paged = new Set(pages.map(({ id }) => id));
  for (const { id } of unsentPages) paged.delete(id);
  await saveChanged(
    run,
    changed.filter(({ id }) => !paged.has(id)),
    Math.max(afterShare(run, 1 / 2), Math.min(run.table.clock.now(), run.stopAt) + SAVING_MS),
  );
  const sendable = others.filter(({ id }) => !unmerged.has(id));
  const unsent = [...unsentPages, ...(await send(run, sendable)), ...others.filter(({ id }) => unmerged.has(id))];
  return { sent: due.length - unsent.length, unsent };
}

async function work(run: NotifyRun, due: readonly DueKey[]): Promise<{ sent: number; waiting: number[] }> {
  const { table, store, silences, settings, log } = run;
  // A backlog of changes may take half of the time; the rest is for sending.
  const ingested = await ingest(run, ofFindings(due), afterShare(run, 1 / 2));
  const updates = settings.alerts.shadow ? undefined : await sendUpdates(run, ingested);
  // Only now, so that no page waits for a prediction.
  const behind = [...ingested.behind, ...(await ingestRisks(run, due.filter(isRisksKey)))];
  const waiting = behind.map(({ notifyAt }) => notifyAt);
  if (!updates) return { sent: 0, waiting };

  async function catchUp(): Promise<boolean> {
    const since = await listDue(table);
    const left = await ingest(run, ofFindings(since), afterShare(run, 1 / 2));
    return [...left.behind, ...(await ingestRisks(run, since.filter(isRisksKey)))].length > 0;
  }
  const summarise = () => prepareSummary(run, behind.length > 0, catchUp).then(() => true);
  if (!(await isolated(log, 'prepare a summary', summarise))) {
    const old = [...store.suppressed.values()].filter(
      ({ subject }) => !isSilenced(subject, silences, table.clock.now()),
    );
    waiting.push(...old.map(({ since }) => since));
  }
  await isolated(log, 'prepare the messages about risks', () => prepareRiskMessages(run));
  const summaries = inSendingOrder(dueFromOutbox(run)).others;
  const unsent = await send(run, summaries);
  const partlyPublished = await finishPublishing(run);
  return {
    sent: updates.sent + summaries.length - unsent.length,
    waiting: [...waiting, ...[...updates.unsent, ...unsent, ...partlyPublished].map(({ since }) => since)],
  };
}

/** Ingests what audit has changed and publishes what is due, within `leftMs`. Only one run works at a time. */
export async function notify(
  ports: NotifyPorts,
  leftMs = MAX_RUN_MS,
  memory: NotifyMemory = {},
): Promise<NotifyOutcome> {
  const { table, settings, log } = ports;
  const endAt = table.clock.now() + Math.min(leftMs, MAX_RUN_MS);
  const oldestOf = (times: number[]) => times.reduce((ms, since) => Math.max(ms, table.clock.now() - since), 0);

  const { left } = memory;
  memory.left = undefined;
  const lease = await takeLease(table, 'notify', endAt, left?.holder);
  if (!lease) {
    log.info('Another run has the lease', { lease: 'notify' });
    return { sent: 0, oldestUnsentMs: oldestOf((await listDue(table)).map(({ notifyAt }) => notifyAt)) };
  }
  try {
    // Only the lease's holder writes to the store.
    const isAsLeft = left && lease.isUnbroken && table.clock.now() - left.store.readAt < REMEMBERED_MS;
    const [due, store, silences] = await Promise.all([
      listDue(table),
      isAsLeft ? left.store : openAlertStore(table),
      listSilences(table).then((active) => heldUntil(active, endAt + MAX_RUN_MS)),
    ]);
    const publishToBoth = openPublisher({ ...ports, store });
    const routes = routesOf(settings.alerts);
    const run = { ...ports, store, memory, silences, routes, publishToBoth, stopAt: endAt - MARGIN_MS };
    const { sent, waiting } = await work(run, due);
    if (!lease.isTakenOver && store.isWorthKeeping()) memory.left = { store, holder: lease.holder };
    return { sent, oldestUnsentMs: oldestOf(waiting) };
  } finally {
    await isolated(log, 'release the lease', lease.release);
  }
}
