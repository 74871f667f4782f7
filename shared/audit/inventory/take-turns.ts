// What a healthy cluster is asked beside its Nodes, pools and autoscalers. The API server goes through all of its Events
// to answer each request for some.
import type { ClusterMemory } from '../../model/memory.js';
import { isReady } from '../../model/nodes.js';
import type { Provisioning } from '../../model/provisioning.js';

export const REQUESTS_A_SWEEP = 3;

/** A first look, and so a scan, knows nothing of the cluster's health, and reads all. */
export const isFirstLook = ({ unusable }: ClusterMemory): boolean => unusable === undefined;

export function looksHealthy(memory: ClusterMemory, provisioning?: Provisioning): boolean {
  const { pools = [], nodeClasses = [], claims = [] } = provisioning ?? {};
  return (
    !isFirstLook(memory) &&
    Object.keys({ ...memory.open, ...memory.unusable }).length === 0 &&
    [...pools, ...nodeClasses].every(isReady) &&
    claims.every(({ conditions }) => conditions.every(({ status }) => status !== 'False'))
  );
}

/** Reads of one request each, by name. */
export interface WantedReads {
  /** At every sweep that has room. */
  often: readonly string[];
  /** Once, when their hour has come. */
  hourly: readonly string[];
}

/**
 * Chooses so many reads, the longest-waiting first, and gives the queue for the next sweep. Events last an hour, so
 * nothing is lost by waiting. A sweep makes one hourly read at most, so that many of them do not hold up the others.
 */
export function takeTurns({ often, hourly }: WantedReads, waiting: readonly string[], requests: number) {
  const placeOf = (read: string) => (waiting.includes(read) ? waiting.indexOf(read) : waiting.length);
  const queue = [...often, ...hourly].sort((a, b) => placeOf(a) - placeOf(b));
  const [next, ...later] = queue.filter((read) => hourly.includes(read));
  const chosen = queue.filter((read) => !later.includes(read)).slice(0, requests);
  const left = queue.filter((read) => !chosen.includes(read));
  const goesLast = (read: string) => Number(next !== undefined && chosen.includes(next) && later.includes(read));
  return { chosen, postponed: left.sort((a, b) => goesLast(a) - goesLast(b)) };
}
