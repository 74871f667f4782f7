import { SHAPES } from '../../infra/functions.js';
import { regionsOf } from '../../shared/dispatch/batches.js';
import { METRICS } from '../../shared/model/metrics.js';
import { PREFLIGHT_INTERVAL_MS } from '../../shared/model/risk.js';
import { HOUR_MS } from '../../shared/model/time.js';
import { groupBy } from '../../shared/text/group-by.js';
import { inEnvironments } from './environments.js';
import { REFERENCE, referenceFleet } from './reference-fleet.js';
import { startStepped } from './stepped.js';
import { MEMBER_REQUEST_MS, timeSweeps } from './sweep-times.js';

/** List prices in us-east-1, in dollars, with no free tier. */
export const PRICES = {
  invocation: 0.2e-6,
  gbSecond: 0.0000133334,
  writeUnit: 0.625e-6,
  readUnit: 0.125e-6,
  fifoRequest: 0.5e-6,
  queueRequest: 0.4e-6,
  logGb: 0.5,
  metric: 0.3,
  alarm: 0.1,
  secret: 0.4,
  key: 1,
  tableGb: 0.25 + 0.2,
};
export const HOURS_A_MONTH = 730;
const TARGET_DOLLARS = 25;
export const OWN_REQUEST_MS = 10;
/** Lambda gives a whole core at this size, and a share of one below it. */
const ONE_CORE_MB = 1769;
/** Lambda's own START, END and REPORT records. */
const PLATFORM_LOG_BYTES = 700;
/**
 * Taken, not measured: dispatch's and notify's own computing and log lines, the computing for new credentials and the
 * tokens that they sign, and what the stack holds beside the counted.
 */
const ASSUMED = { tickCpuMs: 100, logBytes: 900, enteringCpuMs: 10, alarms: 13, tableGb: 1, pollers: 5 };
/** How many of each call the timed sweeps include. Any other is waited for in turn. */
const TIMED_CALLS = {
  quiet: { 'ec2:DescribeInstances': 1, 'autoscaling:DescribeAutoScalingGroups': 1 },
  describing: {
    'ec2:DescribeInstances': 2,
    'autoscaling:DescribeAutoScalingGroups': 1,
    'eks:ListClusters': 1,
    'eks:DescribeCluster': Infinity,
    'eks:ListNodegroups': Infinity,
    'eks:DescribeNodegroup': Infinity,
  },
  batch: { 'ec2:DescribeInstances': Infinity, 'eks:ListClusters': Infinity },
};
/** A timed sweep's waiting. On the harsher assumption it computed during none of the time that it took. */
const WAITING = {
  harsher: ({ wallMs }) => wallMs,
  milder: ({ wallMs, cpuMs }) => Math.max(0, wallMs - cpuMs),
};

export const sum = (items, of) => items.reduce((total, item) => total + of(item), 0);
const dollars = (amount) => `$${amount.toFixed(2)}`;
export const billedMs = (name, cpuMs, waitMs) => waitMs + cpuMs / Math.min(1, SHAPES[name].memoryMb / ONE_CORE_MB);

const countOf = ({ requests }, call) => requests.filter((request) => request.call === call).length;
const isPreflightRun = (part) => countOf(part, 'ec2:DescribeInstances') > 0;
/** A sweep that describes one of its clusters is priced as if it described them all. */
const sortOf = (sweep) =>
  sweep.job.otherRegions ? 'batch' : countOf(sweep, 'eks:DescribeCluster') > 0 ? 'describing' : 'quiet';

/** One steady hour of the reference fleet, counted; and the round of preflight that comes every six hours. */
async function countHour(fleet = referenceFleet()) {
  const stepped = await startStepped(fleet, { auditOf: inEnvironments });
  await stepped.run(10);
  const first = stepped.invocations.splice(0).filter((one) => one.name === 'preflight' && isPreflightRun(one));
  await stepped.run(60);
  await stepped.stop();
  const named = (...names) => stepped.invocations.filter(({ name }) => names.includes(name));
  const sweeps = (sort) => named('audit').filter((sweep) => sortOf(sweep) === sort);
  return {
    quiet: sweeps('quiet'),
    describing: sweeps('describing'),
    batch: sweeps('batch'),
    ticks: named('dispatch', 'notify'),
    afterSweeps: named('preflight'),
    round: first.filter(({ job }) => job.dueAt === first[0].job.dueAt),
  };
}

/** What runs in a month. Each part has its runs of one hour, how many `times` they count, and what one run takes. */
function partsOf(hour, times, waitingOf, { accounts, nodes }) {
  const [byAccounts, byNodes] = [accounts / REFERENCE.accounts, nodes / REFERENCE.nodes];
  const timedMs = (sort) => billedMs('audit', times[sort].cpuMs, waitingOf(times[sort]));
  const tableMs = ({ tableRequests }) => tableRequests * OWN_REQUEST_MS;
  function untimedMs(run, timed = {}) {
    const calls = groupBy(run.requests, ({ call }) => call);
    const inTurn = sum(calls, (same) => Math.max(0, same.length - (timed[same[0].call] ?? 0)));
    const cpuMs = countOf(run, 'sts:AssumeRole') * ASSUMED.enteringCpuMs;
    return billedMs('audit', cpuMs, inTurn * MEMBER_REQUEST_MS + run.sleptMs);
  }
  const sweeps = (name, sort, by) => ({
    name,
    runs: hour[sort],
    times: by,
    ms: (run) => timedMs(sort) + untimedMs(run, TIMED_CALLS[sort]),
    logBytes: times[sort].logBytes + PLATFORM_LOG_BYTES,
  });
  // A run lists its scope again, as a sweep does. It is part of the sweep's invocation.
  const preflightMs = (run) =>
    tableMs(run) +
    (isPreflightRun(run)
      ? billedMs('audit', run.cpuMs, timedMs('describing')) + untimedMs(run, TIMED_CALLS.describing)
      : untimedMs(run));
  const preflight = { name: 'preflight', ms: preflightMs };
  return [
    sweeps('quiet sweeps', 'quiet', byNodes),
    sweeps('describing sweeps', 'describing', byNodes),
    sweeps('batches', 'batch', byAccounts),
    { ...preflight, runs: hour.afterSweeps, times: byNodes, logBytes: 0 },
    {
      ...preflight,
      runs: hour.round,
      times: (byNodes * HOUR_MS) / PREFLIGHT_INTERVAL_MS,
      logBytes: ASSUMED.logBytes + PLATFORM_LOG_BYTES,
    },
    {
      name: 'dispatch and notify',
      runs: hour.ticks,
      times: byAccounts,
      ms: (run) => billedMs(run.name, ASSUMED.tickCpuMs, tableMs(run) + run.sleptMs),
      logBytes: ASSUMED.logBytes + PLATFORM_LOG_BYTES,
    },
  ];
}

const monthly = (parts, of) =>
  HOURS_A_MONTH * sum(parts, (part) => part.times * sum(part.runs, (run) => of(run, part)));
export const storing = ({ readUnits, writeUnits }) => readUnits * PRICES.readUnit + writeUnits * PRICES.writeUnit;

function computing(run, { ms }) {
  const isOwn = run.name !== 'preflight';
  const gb = SHAPES[isOwn ? run.name : 'audit'].memoryMb / 1024;
  return (isOwn ? PRICES.invocation : 0) + (ms(run) / 1000) * gb * PRICES.gbSecond;
}

function billOf(parts) {
  const idlePolls = ASSUMED.pollers * HOURS_A_MONTH * 180;
  // A receive and a delete for each job.
  const queueRequests = monthly(parts, ({ name, sends }) => (name === 'audit' ? 2 : sends));
  return {
    Lambda: monthly(parts, computing),
    DynamoDB: monthly(parts, storing) + ASSUMED.tableGb * PRICES.tableGb,
    SQS: (queueRequests + idlePolls) * PRICES.fifoRequest + idlePolls * PRICES.queueRequest,
    Logs: (monthly(parts, (_, { logBytes }) => logBytes) / 1e9) * PRICES.logGb,
    'Metrics, alarms, a secret, a key':
      Object.keys(METRICS).length * PRICES.metric + ASSUMED.alarms * PRICES.alarm + PRICES.secret + PRICES.key,
  };
}

const listed = (amounts) =>
  Object.entries(amounts)
    .map(([name, amount]) => `${name} ${dollars(amount)}`)
    .join('; ');
const totalOf = (parts) => dollars(sum(Object.values(billOf(parts)), Number));

function summaryOf(parts) {
  const millions = (of) => (monthly(parts, (run) => (run.name === 'audit' ? of(run) : 0)) / 1e6).toFixed(2);
  const concurrency = monthly(parts, (run, { ms }) => (run.job ? ms(run) : 0)) / (HOURS_A_MONTH * HOUR_MS);
  return `${totalOf(parts)}: ${listed(billOf(parts))}. ${millions(({ job }) => regionsOf(job).length)} million sweeps in ${millions(() => 1)} million jobs, ${concurrency.toFixed(1)} at once on average`;
}

/** The largest first. */
function byKey(parts, keysOf, priceOf) {
  const keys = new Set(parts.flatMap((part) => part.runs.flatMap((run) => keysOf(run, part))));
  const amounts = [...keys].map((key) => [key, monthly(parts, (run, part) => priceOf(key, run, part))]);
  return listed(Object.fromEntries(amounts.filter(([, amount]) => amount >= 0.005).sort(([, a], [, b]) => b - a)));
}

function priceHour(hour, times) {
  const parts = partsOf(hour, times, WAITING.harsher, REFERENCE);
  const timed = (sort) => {
    const { wallMs, cpuMs, requests } = times[sort];
    const billed = billedMs('audit', cpuMs, WAITING.harsher(times[sort]));
    return `${hour[sort].length} an hour; ${requests.toFixed(0)} requests in ${wallMs.toFixed(0)} ms here, with ${cpuMs.toFixed(0)} ms of CPU: ${billed.toFixed(0)} ms billed`;
  };
  const useOf = ({ item, writeUnits }) => `${writeUnits > 0 ? 'writing' : 'reading'} ${item}`;
  const sweeps = [...hour.quiet, ...hour.describing, ...hour.batch];
  return [
    [`A month of the reference fleet (target: under $${TARGET_DOLLARS})`, summaryOf(parts)],
    ['The same, if computing overlaps waiting', totalOf(partsOf(hour, times, WAITING.milder, REFERENCE))],
    [
      'Lambda',
      byKey(
        parts,
        (_, { name }) => [name],
        (key, run, part) => (part.name === key ? computing(run, part) : 0),
      ),
    ],
    [
      'DynamoDB',
      byKey(
        parts,
        ({ tableUses }) => tableUses.map(useOf),
        (key, { tableUses }) => sum(tableUses, (use) => (useOf(use) === key ? storing(use) : 0)),
      ),
    ],
    ['A quiet sweep', timed('quiet')],
    ['A sweep that describes its clusters', timed('describing')],
    ['A batch of empty scopes', timed('batch')],
    [
      'Jobs that assume the role',
      `${sum(sweeps, (run) => countOf(run, 'sts:AssumeRole'))} of ${sweeps.length} an hour`,
    ],
    [
      'Preflight',
      `${sum(hour.round, (run) => run.requests.length)} requests every six hours, and ${sum(hour.afterSweeps, (run) => run.requests.length)} an hour in between`,
    ],
    [
      'A month of 1,000 accounts and 250,000 nodes',
      summaryOf(partsOf(hour, times, WAITING.harsher, { accounts: 1000, nodes: 250_000 })),
    ],
  ];
}

export async function cost() {
  const times = await timeSweeps();
  return priceHour(await countHour(), times);
}
