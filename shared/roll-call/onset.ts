// When a failure began, as far as anything records it.
import type { Instance } from '../model/fleet.js';
import { traitsOf } from '../model/kinds.js';
import { readyCondition } from '../model/nodes.js';
import type { DetectedFailure, RollCallResult } from './failures.js';

/** When the instance's failure began. */
export function sinceOf(instance: Instance, { statuses }: RollCallResult): number {
  const status = statuses.get(instance.id);
  return status && 'since' in status ? status.since : instance.launchedAt;
}

/** For an instance whose failure has no recorded onset, when a sweep first saw it. */
export function missedAt({ id }: Instance, { roll, statuses }: RollCallResult): number | undefined {
  const status = statuses.get(id);
  if (status?.is !== 'failing' || traitsOf(status).hasOnset) return undefined;
  return roll.memory.nodeMissedAt?.[id] ?? roll.now;
}

export const failingSince = (failure: DetectedFailure, rollCall: RollCallResult): number =>
  traitsOf(failure).hasOnset
    ? earliestOnset(failure, rollCall)
    : failure.instances.reduce((at, instance) => Math.min(at, missedAt(instance, rollCall) ?? at), rollCall.roll.now);

/** Whether `failingSince` is only a bound, because nothing records when the failure began. */
export function isStartUnknown(failure: DetectedFailure, rollCall: RollCallResult): boolean {
  const since = failingSince(failure, rollCall);
  const isBound = ({ id }: Instance) => {
    const status = rollCall.statuses.get(id);
    return status?.is === 'failing' && status.undated && status.since === since;
  };
  return !traitsOf(failure).hasOnset || since === rollCall.roll.now || failure.instances.some(isBound);
}

/** The earliest that the failure as a whole can have begun. */
export function earliestOnset(failure: DetectedFailure, rollCall: RollCallResult): number {
  return [
    ...failure.instances.map((instance) => sinceOf(instance, rollCall)),
    ...failure.staleNodes.map((node) => readyCondition(node)?.since ?? node.createdAt),
    ...failure.faults.flatMap((fault) => ('at' in fault ? fault.at : [])),
  ].reduce((a, b) => Math.min(a, b), rollCall.roll.now);
}
