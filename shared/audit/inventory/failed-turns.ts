// A read that failed at its last turn has not worked since, so the coverage row must not be whole in between.
import type { AutoscalerReports } from '../../model/autoscaling.js';
import type { FailedTurns } from '../../model/memory.js';
import type { DaemonView } from './read-daemons.js';

type Readings = Pick<AutoscalerReports & DaemonView, keyof FailedTurns>;

/** What failed in this sweep, and what failed before and is still waiting for its turn. */
export function failedTurnsOf(
  readings: Readings,
  before: FailedTurns | undefined,
  isWaiting: Record<keyof FailedTurns, boolean>,
): FailedTurns | undefined {
  const failed = (Object.keys(isWaiting) as (keyof FailedTurns)[]).flatMap((name) => {
    const reading = readings[name] ?? (isWaiting[name] ? before?.[name] : undefined);
    return reading?.ok === false ? [[name, reading] as const] : [];
  });
  return failed.length > 0 ? Object.fromEntries(failed) : undefined;
}
