import { firmCause } from '../model/finding.js';
import { isGone } from '../model/fleet.js';
import { traitsOf } from '../model/kinds.js';
import { sinceOf } from '../roll-call/onset.js';
import type { Situation } from './group-facts.js';

/** A late join takes at most so many times the grace. */
const LATE_GRACES = 2;
/** Beside so many working nodes, one that is late is not missed. */
const MANY_NODES = 10;

/**
 * Lateness alone is no news where the group shows that it means nothing. Returns when the first of the failure's
 * instances is too late for that.
 */
export function onlyLateUntil(situation: Situation): number | undefined {
  const { failure, causes, rollCall } = situation;
  const { instances } = failure;
  const { roll } = rollCall;
  if (!traitsOf(failure).duringBoot || instances.some(isGone) || firmCause({ causes: [...causes] })) return undefined;
  if (!isOvertaken(situation)) return undefined;
  const until = instances.reduce(
    (at, instance) => Math.min(at, sinceOf(instance, rollCall) + LATE_GRACES * roll.graceMsOf(instance)),
    Infinity,
  );
  return until > roll.now && until < Infinity ? until : undefined;
}

/** One instance of a large group is late, and one that was launched after it has joined, so launches work. */
function isOvertaken({ failure: { instances }, census: { working, failedLaunch } }: Situation): boolean {
  const [late] = instances;
  if (!late || instances.length > 1 || failedLaunch.length > 1 || working.length < MANY_NODES) return false;
  return working.some(({ launchedAt }) => launchedAt > late.launchedAt);
}
