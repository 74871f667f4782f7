import type { DetectedFailure, RollCallResult } from './failures.js';
import { sinceOf } from './onset.js';

/** Without the Node list, a diagnosis can tell of some instances what the roll call could not. */
export interface Corrections {
  /** The audit log shows that they registered. */
  joinedIds: ReadonlySet<string>;
  /** They were doubtful, and gave a sign of failing. */
  failingIds: ReadonlySet<string>;
}

export function amendFailure(failure: DetectedFailure, { joinedIds, failingIds }: Corrections): DetectedFailure {
  const failing = failure.doubtful.filter(({ id }) => failingIds.has(id));
  return {
    ...failure,
    instances: [...failure.instances, ...failing].filter(({ id }) => !joinedIds.has(id)),
    doubtful: failure.doubtful.filter(({ id }) => !failingIds.has(id) && !joinedIds.has(id)),
  };
}

/** `corrections` are by the id of the failure. */
export function amendRollCall(
  rollCall: RollCallResult,
  failures: readonly DetectedFailure[],
  corrections: ReadonlyMap<string, Corrections>,
): RollCallResult {
  const statuses = new Map(rollCall.statuses);
  for (const { id, kind, doubtful } of failures) {
    const { joinedIds, failingIds } = corrections.get(id) ?? {};
    for (const instance of doubtful.filter((one) => failingIds?.has(one.id)))
      statuses.set(instance.id, { is: 'failing', kind, since: sinceOf(instance, rollCall) });
    for (const instanceId of joinedIds ?? []) statuses.set(instanceId, { is: 'present' });
  }
  return { ...rollCall, statuses };
}
