import type { SweepAnswer, SweepStatuses } from '../../../shared/api/answers.js';
import type { ApiClient } from '../../../shared/api/client.js';
import { unlessRouteMissing } from '../../../shared/api/failures.js';
import { SWEEP_OVERDUE_MINUTES } from '../../../shared/api/limits.js';
import { systemClock } from '../../../shared/aws/system-clock.js';
import { CallError, InputError, TRANSIENT } from '../../../shared/model/errors.js';
import {
  type ClusterOutcome,
  clusterOutcomeText,
  OVERDUE_ADVICE,
  type SweepStatus,
  sweptText,
} from '../../../shared/model/sweep-status.js';
import { duration, MINUTE_MS, SECOND_MS } from '../../../shared/model/time.js';
import { printable, printableJson } from '../../../shared/text/printable.js';
import { listOf } from '../../../shared/text/words.js';
import { type ApiOptions, connectApi } from '../deployment.js';
import { EXIT } from '../exit-codes.js';

export interface SweepOptions extends ApiOptions {
  /** Seconds, or true for the usual time. */
  wait?: number | true;
  cluster?: string;
  format?: 'text' | 'json';
}

const POLL_MS = 3 * SECOND_MS;

/** Reads until every region has been swept or the time is up. A read that fails on the way is tried again. */
async function awaitSweeps(api: ApiClient, query: Record<string, string | undefined>, waitMs: number) {
  const endAt = systemClock.now() + waitMs;
  let since: string | undefined;
  for (;;) {
    const answer = await unlessRouteMissing(api.get<SweepStatuses>('/sweeps', { ...query, since })).catch((error) => {
      if (error instanceof CallError && TRANSIENT.includes(error.kind) && systemClock.now() < endAt) return undefined;
      throw error;
    });
    if (answer === null)
      throw new InputError('The sweep was requested. To wait for it, deploy this version of Rollcall.');
    const leftMs = endAt - systemClock.now();
    if (answer && (leftMs <= 0 || answer.items.every(({ state }) => state === 'swept'))) return answer;
    // Later requests by others must not prolong this wait.
    since ??= answer?.items
      .flatMap(({ requestedAt }) => requestedAt ?? [])
      .sort()
      .at(-1);
    await systemClock.sleep(Math.max(0, Math.min(POLL_MS, leftMs)));
  }
}

function linesOf({ items, at }: SweepStatuses, waitMs: number): string[] {
  const regionsOf = (some: SweepStatus[]) => listOf(some.map(({ region }) => region));
  const empty = items.filter(({ state, clusters }) => state === 'swept' && clusters.length === 0);
  const late = items.filter(({ state }) => state !== 'swept');
  const results = items.flatMap(({ region, sweptAt = at, clusters }) =>
    clusters.flatMap((cluster) => [
      `${region}/${cluster.cluster ?? '(all)'}: ${sweptText(sweptAt, at)}, ${clusterOutcomeText(cluster)}.`,
      ...cluster.findings.map(({ id, group, kind, outcome }) => `  ${id}  ${outcome.padEnd(10)}  ${group}: ${kind}`),
    ]),
  );
  return [
    ...results,
    ...(empty.length > 0 ? [`${regionsOf(empty)}: no clusters.`] : []),
    ...(late.length > 0 ? [`${regionsOf(late)}: not swept after ${duration(waitMs)}. ${OVERDUE_ADVICE}`] : []),
  ];
}

function exitCodeOf(items: SweepStatus[]): number {
  const clusters = items.flatMap((item) => item.clusters);
  const isOpen = ({ outcome }: ClusterOutcome) => outcome === 'failing' || outcome === 'still-open';
  if (clusters.some(isOpen)) return EXIT.findings;
  const sawAll = items.every(({ state }) => state === 'swept') && clusters.every(({ isWhole }) => isWhole);
  return sawAll ? EXIT.clean : EXIT.notCovered;
}

export async function sweep(account: string, region: string | undefined, options: SweepOptions): Promise<void> {
  const { wait, cluster, format } = options;
  if (cluster !== undefined && wait === undefined) {
    throw new InputError('--cluster needs --wait: it chooses whose result is given. A sweep covers a whole region.');
  }
  const api = await connectApi(options);
  const answer = await api.post<SweepAnswer>('/sweeps', { account, region });
  const regions = listOf(answer.requested.map((scope) => scope.region));
  const requested = printable(`Requested a sweep of ${account} in ${regions}. It is queued within a minute.`);
  if (wait === undefined) return console.log(format === 'json' ? printableJson(answer) : requested);

  console.error(`${requested} Waiting…`);
  const waitMs = wait === true ? SWEEP_OVERDUE_MINUTES * MINUTE_MS : wait * SECOND_MS;
  const { at, items: all } = await awaitSweeps(api, { account, region, cluster }, waitMs);
  // A cluster is expected in only one of the account's regions.
  const isElsewhere = ({ clusters: [first] }: SweepStatus) => first?.outcome === 'not-found';
  const items = all.every(isElsewhere) ? all : all.filter((item) => !isElsewhere(item));
  console.log(
    format === 'json' ? printableJson({ at, items }) : linesOf({ at, items }, waitMs).map(printable).join('\n'),
  );
  process.exitCode = exitCodeOf(items);
}
