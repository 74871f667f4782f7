import type { SweepPorts } from '../audit/ports.js';
import type { SweptScope } from '../audit/swept-scope.js';
import { listCurrentVersions } from '../aws/launch-templates.js';
import type { AwsSession } from '../aws/session.js';
import { firmCause } from '../model/finding.js';
import { attempt, valueOrUndefined } from '../model/reading.js';
import { PREFLIGHT_INTERVAL_MS, type PreflightSchedule, willFail } from '../model/risk.js';
import { MINUTE_MS, SECOND_MS } from '../model/time.js';
import { clusterExcuse } from '../roll-call/excuses.js';
import { closeRisks, closeScopeRisks, listScopeRisks } from '../store/risks.js';
import { schedulePreflight } from '../store/scopes.js';
import { digestOf } from '../text/digest.js';
import { clusterFingerprints, floatingTemplatesOf, hasChanged } from './fingerprints.js';
import { judgeBatch, type PreflightCandidate } from './judge-batch.js';
import { hasNews, nextRunAt } from './life-cycle.js';

/** Of clusters in one run. The others wait for the next sweep. */
const MAX_BATCH_SIZE = 20;
/** A tick comes at any second of its minute. A job that starts later than this has waited, and so do others. */
const BACKLOG_MS = 90 * SECOND_MS;
/** Before the scope's next sweep, for saving. */
const SAVE_MS = 5 * SECOND_MS;
const MIN_RUN_MS = 10 * SECOND_MS;
/** A run that kills the function holds the scope's queue until the job comes back, so it is not repeated at once. */
const AFTER_CRASH_MS = 60 * MINUTE_MS;

const sightingOf = ({ swept: { name, isUnsettled, findings }, fingerprints }: PreflightCandidate) => [
  name,
  isUnsettled,
  fingerprints,
  findings
    .filter(({ status }) => status === 'open')
    .map((finding) => `${finding.id} ${firmCause(finding)?.rule}`)
    .sort(),
];

/**
 * Runs preflight on the clusters that are due or have changed, once their sweep is saved. It takes only time that no
 * roll call wants: none while jobs wait in the queue, and none beyond the scope's next sweep.
 */
export async function updateRisks(swept: SweptScope, ports: SweepPorts): Promise<void> {
  const { table, settings } = ports;
  const { record, job, member, startedAt, nextDueAt } = swept;
  const { scope, preflight: schedule, requestedAt = 0 } = record;
  if (!settings.preflight) {
    if (schedule) await closeScopeRisks(table, scope).then(() => schedulePreflight(table, scope, undefined));
    return;
  }
  if (!member || (!schedule && swept.clusters.length === 0)) return;

  const now = table.clock.now();
  const aws = member.until(startedAt + nextDueAt - job.dueAt - SAVE_MS);
  const hasCrashed = now < (schedule?.startedAt ?? -Infinity) + AFTER_CRASH_MS;
  const isBehind = !ports.isOneLook && startedAt - job.dueAt > BACKLOG_MS;
  if (isBehind || aws.deadlineAt - now < MIN_RUN_MS || hasCrashed) return;

  const { versions, versionsDeniedAt } = await readVersions(swept, aws, ports);
  const candidates = swept.clusters.map((one) => ({
    swept: one,
    fingerprints: one.read ? clusterFingerprints(one.read.cluster, one.read.listings, versions) : {},
  }));
  const seen = digestOf(candidates.map(sightingOf));
  const isQuiet = schedule?.seen === seen && job.dueAt < schedule.dueAt && requestedAt <= (schedule.ranAt ?? 0);
  if (isQuiet && versionsDeniedAt === schedule.versionsDeniedAt) return;

  const next = await judgeDue(candidates, swept, aws, ports);
  const isOver = candidates.length === 0;
  await schedulePreflight(
    table,
    scope,
    isOver ? undefined : { ...next, seen, versionsDeniedAt, ranAt: table.clock.now() },
  );
}

/** One request, and only where a group follows `$Latest` or `$Default`. A role that refuses it is seldom asked again. */
async function readVersions({ clusters, record }: SweptScope, aws: AwsSession, { settings }: SweepPorts) {
  const now = aws.clock.now();
  const deniedAt = record.preflight?.versionsDeniedAt;
  if (!settings.readUserData || !clusters.some(({ read }) => read && floatingTemplatesOf(read.listings).length > 0))
    return {};
  if (deniedAt && now - deniedAt < PREFLIGHT_INTERVAL_MS && (record.requestedAt ?? 0) <= deniedAt)
    return { versionsDeniedAt: deniedAt };
  const versions = await attempt('ec2:DescribeLaunchTemplates', () =>
    listCurrentVersions(aws.inRegion(record.scope.region)),
  );
  return {
    versions: valueOrUndefined(versions),
    versionsDeniedAt: !versions.ok && versions.kind === 'denied' ? now : undefined,
  };
}

async function judgeDue(
  all: readonly PreflightCandidate[],
  swept: SweptScope,
  aws: AwsSession,
  ports: SweepPorts,
): Promise<PreflightSchedule> {
  const { table } = ports;
  const { job, record } = swept;
  const { scope, preflight: schedule, requestedAt = 0 } = record;
  const stored = new Map((await listScopeRisks(table, scope)).map((one) => [one.cluster, one]));
  const names = new Set(all.map(({ swept }) => swept.name));
  const gone = [...stored.values()].filter(({ cluster }) => !names.has(cluster));
  await closeRisks(table, scope, gone, 'cluster-deleted');

  const candidates: PreflightCandidate[] = [];
  for (const candidate of all) {
    const { name, read, isUnsettled } = candidate.swept;
    const own = stored.get(name);
    const excuse = read && clusterExcuse(read.cluster);
    if (excuse === 'opted-out') await closeRisks(table, scope, [own ?? { cluster: name }], 'opted-out');
    else if (read && !excuse && !isUnsettled) candidates.push({ ...candidate, stored: own });
  }
  // A change goes first, then what has waited longest.
  const dueAtOf = ({ stored, fingerprints, swept: { findings } }: PreflightCandidate) => {
    const last = stored?.value;
    if (!last || last.closed) return 1;
    return hasChanged(last.fingerprints, fingerprints) || hasNews(last, findings) || requestedAt > last.triedAt
      ? 0
      : nextRunAt(last, findings);
  };
  const batchSize = schedule?.batchSize ?? MAX_BATCH_SIZE;
  const due = candidates.filter((one) => dueAtOf(one) <= job.dueAt).sort((a, b) => dueAtOf(a) - dueAtOf(b));
  const batch = ports.isOneLook ? due : due.slice(0, batchSize);
  const later = candidates.filter((one) => !batch.includes(one));
  const laterAts = later.map(dueAtOf);
  const stillAtRisk = later.flatMap(({ swept, stored }) => (stored?.value?.risks.some(willFail) ? swept.name : []));
  if (batch.length === 0)
    return { dueAt: Math.min(job.dueAt + PREFLIGHT_INTERVAL_MS, ...laterAts), batchSize, atRisk: stillAtRisk };

  await schedulePreflight(table, scope, { ...schedule, dueAt: job.dueAt, startedAt: table.clock.now() });
  const { dueAts, atRisk, isCutShort } = await judgeBatch(batch, swept, aws, ports).catch(async (error: unknown) => {
    // The function lives, so the next sweep may try again.
    await schedulePreflight(table, scope, { ...schedule, dueAt: job.dueAt });
    throw error;
  });
  return {
    dueAt: Math.min(...laterAts, ...dueAts),
    atRisk: [...stillAtRisk, ...atRisk],
    batchSize: isCutShort ? Math.ceil(batch.length / 2) : Math.min(batchSize * 2, MAX_BATCH_SIZE),
  };
}
