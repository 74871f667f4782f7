import { type Cause, type Finding, isFirm } from '../model/finding.js';
import { type Instance, isGone } from '../model/fleet.js';
import { traitsOf } from '../model/kinds.js';
import type { LaunchFault } from '../model/launch-fault.js';
import { isReady, readyCondition } from '../model/nodes.js';
import { MINUTE_MS } from '../model/time.js';
import { type DetectedFailure, forgivenBefore, type RollCallResult } from '../roll-call/failures.js';
import { DEFAULT_GRACE_MS } from '../roll-call/grace.js';
import { isFailedLaunch } from '../roll-call/launch-faults.js';
import { lastGoodLaunchAt } from '../roll-call/launch-runs.js';
import { groupKey, WHOLE_CLUSTER } from '../roll-call/membership.js';
import { missedAt, sinceOf } from '../roll-call/onset.js';
import { shortageOf } from '../roll-call/shortages.js';
import { groupBy } from '../text/group-by.js';
import { type Census, lastWorkingLaunchAt, liveIn, missingOf } from './census.js';
import type { GroupFacts } from './grounds.js';
import { replacedLaunches } from './replaced-launches.js';
import { lackingSince } from './shortfall.js';

/** Instances of one scale-out launch within moments of each other. */
const SAME_BATCH_MS = MINUTE_MS;

/** A failure, with all that its severity depends on. */
export interface Situation {
  failure: DetectedFailure;
  rollCall: RollCallResult;
  census: Census;
  causes: readonly Cause[];
  /** The finding, if it was open before this sweep. */
  open?: Finding;
}

const oldestFirst = (times: readonly number[]) => times.toSorted((a, b) => a - b);

const onsetOf = (instance: Instance, rollCall: RollCallResult) =>
  missedAt(instance, rollCall) ?? sinceOf(instance, rollCall);

export const factsOf = (situation: Situation): GroupFacts =>
  traitsOf(situation.failure).subject === 'group' ? launchFacts(situation) : instanceFacts(situation);

/** Machines that have been launched, and fail. */
function instanceFacts(situation: Situation): GroupFacts {
  const { failure, rollCall, census } = situation;
  const own = new Set(failure.instances);
  const ended = failure.instances.filter(isGone);
  const live = own.size - ended.length;
  const kindOf = ({ id }: Instance) => {
    const status = rollCall.statuses.get(id);
    return status?.is === 'failing' ? status.kind : '';
  };
  // Failures of different kinds add up, and the finding that has the most of them answers for the group.
  const answersFor = (all: Instance[]) => {
    const [most] = groupBy(all, kindOf).sort((a, b) => b.length - a.length);
    return most?.some((instance) => own.has(instance)) ? all : all.filter((instance) => own.has(instance));
  };
  const lost = answersFor(census.lost);
  const launches = [...answersFor(census.failedLaunch), ...ended];
  const workedAt = lastWorkingLaunchAt(failure, census, rollCall);
  // A node that was lost within minutes of its launch is a launch that failed, too.
  const shortLived = lost.filter((one) => onsetOf(one, rollCall) - one.launchedAt < DEFAULT_GRACE_MS);
  const inARow = [...launches, ...shortLived].filter(({ launchedAt }) => launchedAt > workedAt + SAME_BATCH_MS);
  const replaced = replacedLaunches(failure, rollCall)
    .map(({ launchedAt }) => launchedAt)
    .filter((at) => at > workedAt + SAME_BATCH_MS);
  const working = census.working.length + census.unsure.length + census.faltering.length;
  const since = (instances: Instance[]) => oldestFirst(instances.map((instance) => onsetOf(instance, rollCall)));
  // Nodes that still work disprove a cause of lost ones, and a later launch that worked disproves any.
  const witnesses = new Set([...inARow, ...(working === 0 ? lost : [])].map(({ id }) => id));
  const othersAmong = (instances: Instance[]) => instances.filter((instance) => !own.has(instance)).length;
  const emptied = missingOf(failure, census) - live;
  return {
    size: liveIn(census).length - census.starting.length + emptied,
    working,
    lost: since(lost),
    short: since(launches).slice(0, launches.length - ended.length + emptied),
    inARow: oldestFirst([...since(inARow), ...forgottenLaunches(situation, workedAt), ...replaced]),
    replaced: replaced.length,
    elsewhere: { lost: othersAmong(lost), short: othersAmong(launches), inARow: othersAmong(inARow) },
    wantsCapacity: live + emptied > 0,
    everyLaunchFails: situation.causes.some(
      (cause) => cause.instances.some((id) => witnesses.has(id)) && holdsForEveryLaunch(cause, situation),
    ),
  };
}

/** EC2 forgets a terminated instance within about an hour, which in a slow loop is before the third has failed. */
function forgottenLaunches({ failure, rollCall, open }: Situation, workedAt: number): number[] {
  if (!open || !traitsOf(failure).duringBoot) return [];
  const after = Math.max(workedAt, forgivenBefore(failure.group, rollCall)) + SAME_BATCH_MS;
  return open.instances
    .filter(({ id }) => !rollCall.roll.byId.has(id))
    .map(({ launchedAt }) => Date.parse(launchedAt ?? ''))
    .filter((at) => at > after);
}

/** A group, or a whole cluster, that gets no machines. */
function launchFacts(situation: Situation): GroupFacts {
  const { failure, rollCall, census, open } = situation;
  const { faults, group } = failure;
  const attempts = faults.filter(isFailedLaunch);
  const missing = missingOf(failure, census);
  const has = liveIn(census).length;
  // The record of the first failures may be gone: Karpenter deletes its claims, and only so many activities are read.
  const openSince = open ? Date.parse(open.failingSince) : Infinity;
  const unbroken = openSince > lastGoodLaunchAt(group, rollCall.roll);
  const since = Math.min(unbroken ? openSince : Infinity, rollCall.roll.now, ...attempts.map(({ at }) => at));
  // Auto Scaling retries a shortage every minute or so. That shows how much is lacking, and not that launches are broken.
  const broken = attempts.filter((fault) => shortageOf(fault) !== 'capacity');
  const wantsCapacity = census.demand?.lacking === undefined ? !isIdle(situation) : missing > 0;
  // A launch that works now and then does not end a shortage, and what was asked for since is not as old as it.
  const lacking =
    census.demand?.lacking === undefined
      ? Array<number>(missing).fill(since)
      : lackingSince(group, rollCall).map((at) => Math.max(at, Math.min(since, openSince)));
  // Instances that never joined leave it short too. When they are enough by themselves, their own finding says so.
  const unjoined = census.failedLaunch.map((instance) => onsetOf(instance, rollCall));
  const addsUp = missing > 0 && unjoined.length * 100 < (has + missing) * rollCall.roll.critical.shortPercent;
  return {
    size: has + missing,
    working: has - census.lost.length - census.failedLaunch.length,
    lost: [],
    // A health issue alone does not show that it is why a group with instances is short.
    short: attempts.length > 0 || has === 0 ? oldestFirst([...lacking, ...(addsUp ? unjoined : [])]) : [],
    inARow: wantsCapacity ? broken.map(() => since) : [],
    elsewhere: { short: addsUp ? unjoined.length : 0 },
    wantsCapacity,
    everyLaunchFails:
      faults.some((fault) => fault.type === 'autoscaler-down' && canRun(fault, rollCall)) ||
      situation.causes.some((cause) => holdsForEveryLaunch(cause, situation)),
  };
}

/** Nobody wants a machine of the group or the cluster, so it does not matter that none could be launched. */
export function isIdle({ failure, census, rollCall }: Situation): boolean {
  if (failure.group !== WHOLE_CLUSTER) return census.demand?.idle ?? false;
  const wanted = [...(rollCall.demands?.values() ?? [])].some(({ lacking = 0 }) => lacking > 0);
  return failure.faults.every((fault) =>
    fault.type === 'autoscaler-down' ? !canRun(fault, rollCall) : !wanted && liveIn(census).length === 0,
  );
}

/** Whether the autoscaler has had a node to run on for long enough to start. */
function canRun({ autoscaler }: Extract<LaunchFault, { type: 'autoscaler-down' }>, { roll, demands }: RollCallResult) {
  const leaving = new Set(
    roll.members
      .filter((instance) => isGone(instance) || demands?.get(groupKey(roll.groupOf(instance)))?.idle)
      .map(({ id }) => roll.nodeOf.get(id)),
  );
  return (roll.nodes ?? []).some(
    (node) =>
      isReady(node) &&
      !node.deleting &&
      !leaving.has(node) &&
      // A Fargate Node serves one pod, and only Karpenter is commonly run there.
      (!node.virtual || autoscaler.product === 'karpenter') &&
      roll.now - (readyCondition(node)?.since ?? 0) >= DEFAULT_GRACE_MS,
  );
}

function holdsForEveryLaunch(cause: Cause, { failure, census, rollCall }: Situation): boolean {
  if (!isFirm(cause) || cause.reach !== 'subnet') return isFirm(cause) && cause.reach === 'group';
  // A pool may launch wherever the cluster has machines.
  const declared = [...(census.demand?.subnetIds ?? []), ...(failure.group.managed?.subnetIds ?? [])];
  const subnetIds = declared.length > 0 ? declared : rollCall.roll.members.flatMap(({ subnetId }) => subnetId ?? []);
  return subnetIds.length > 0 && subnetIds.every((id) => cause.subnets?.includes(id));
}
