import { type Instance, isGone } from '../model/fleet.js';
import { traitsOf } from '../model/kinds.js';
import { isReady } from '../model/nodes.js';
import { MINUTE_MS } from '../model/time.js';
import { type DetectedFailure, hasJoined, type RollCallResult } from '../roll-call/failures.js';
import { sinceOf } from '../roll-call/onset.js';

/** Launches this close together met the same roles, routes and control plane. */
const SAME_MINUTES_MS = 10 * MINUTE_MS;

/** Machines that failed, and working ones to compare them with. */
export interface Cohort {
  failed: readonly Instance[];
  working: readonly Instance[];
}

export const workingAmong = (instances: readonly Instance[], { roll, statuses }: RollCallResult): Instance[] =>
  instances.filter(({ id, state }) => {
    const node = roll.nodeOf.get(id);
    // A Node that has only just stopped being Ready may be the same event's next victim.
    return state === 'running' && statuses.get(id)?.is === 'present' && (!node || isReady(node));
  });

const earliest = (times: readonly number[]) => times.reduce((a, b) => Math.min(a, b), Infinity);

function launchedNear(others: readonly Instance[]): (instance: Instance) => boolean {
  const minutes = [...new Set(others.map(({ launchedAt }) => Math.floor(launchedAt / MINUTE_MS) * MINUTE_MS))];
  return ({ launchedAt }) => minutes.some((at) => Math.abs(at - launchedAt) <= SAME_MINUTES_MS);
}

/**
 * Those of the failed machines and of their peers that went through the same thing at the same time. A node that joined
 * yesterday says nothing of a launch today, and one that is an hour old says nothing of a failure that takes a week.
 */
export function sameMinutes(
  failure: Pick<DetectedFailure, 'kind'>,
  failed: readonly Instance[],
  peers: readonly Instance[],
  rollCall: RollCallResult,
): Cohort {
  const { roll } = rollCall;
  const ageAtOnset = (instance: Instance) => sinceOf(instance, rollCall) - instance.launchedAt;
  const working = workingAmong(peers, rollCall);
  const { duringBoot, hasOnset } = traitsOf(failure);
  if (!hasOnset) return { failed: [], working: [] };

  const later = duringBoot ? [] : failed.filter((instance) => ageAtOnset(instance) > roll.graceMsOf(instance));
  if (later.length * 2 > failed.length) {
    const onsetAt = earliest(later.map((instance) => sinceOf(instance, rollCall)));
    const ageMs = earliest(later.map(ageAtOnset));
    return {
      failed,
      working: working.filter(({ launchedAt }) => launchedAt <= onsetAt && roll.now - launchedAt >= ageMs),
    };
  }

  const scaledIn = duringBoot ? peers.filter((peer) => isGone(peer) && hasJoined(peer, rollCall)) : [];
  const controls = [...working, ...scaledIn].filter(launchedNear(failed));
  const compared = failed.filter(launchedNear(controls));
  // Unless one joined after the first failed launch, anything may have changed between the two.
  const firstAt = earliest(compared.map(({ launchedAt }) => launchedAt));
  const overlaps = controls.some(({ id, launchedAt }) => (roll.nodeOf.get(id)?.createdAt ?? launchedAt) >= firstAt);
  return overlaps ? { failed: compared, working: controls } : { failed: [], working: [] };
}
