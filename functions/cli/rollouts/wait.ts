import { CallError, type FailureKind, TRANSIENT } from '../../../shared/model/errors.js';
import type { Clock } from '../../../shared/model/time.js';
import type { Rollout } from '../../../shared/rollouts/answers.js';
import { type GateLimits, type GateVerdict, judgeRollout, nextSplit } from '../../../shared/rollouts/gate.js';

/** Credentials that worked at an earlier look can be renewed while it waits. */
const RENEWABLE: readonly FailureKind[] = ['denied', 'unauthorized', 'no-credentials'];

export interface GateWait {
  read(splitAt?: string): Promise<Rollout>;
  limits: GateLimits;
  clock: Clock;
  waitMs: number;
  everyMs: number;
  /** After each look that decided nothing. */
  onWait(seen: Rollout | CallError, leftMs: number): void;
}

/** Looks until there is a verdict or the time is up. Only a look that succeeded can pass or fail. */
export async function awaitVerdict(wait: GateWait): Promise<GateVerdict & { rollout: Rollout }> {
  const { read, limits, clock, waitMs, everyMs, onWait } = wait;
  const endAt = clock.now() + waitMs;
  let last: Rollout | undefined;
  let splitAt: string | undefined;
  for (;;) {
    const seen = await read(splitAt).catch((error: unknown) => {
      if (error instanceof CallError && [...TRANSIENT, ...(last ? RENEWABLE : [])].includes(error.kind)) return error;
      throw error;
    });
    const leftMs = endAt - clock.now();
    if (!(seen instanceof CallError)) {
      const judged = judgeRollout(seen, limits, { mayRecover: leftMs > 0 });
      if (leftMs <= 0 || judged.verdict !== 'too-little-evidence') return { ...judged, rollout: seen };
      last = seen;
      splitAt = nextSplit(seen, limits, splitAt);
    } else if (leftMs <= 0) {
      if (!last) throw seen;
      const { reasons } = judgeRollout(last, limits, { mayRecover: true });
      const failure = `The last look failed, so these figures are from ${last.to}: ${seen.message}`;
      return { verdict: 'too-little-evidence', reasons: [...reasons, failure], rollout: last };
    }
    onWait(seen, leftMs);
    await clock.sleep(Math.min(everyMs, leftMs));
  }
}
