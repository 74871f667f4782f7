import { messageOf } from '../../../../shared/model/errors.js';
import { duration } from '../../../../shared/model/time.js';

export const REFRESH_MS = 60_000;
/** A read that takes longer is reported as failing, and is still waited for. */
const PATIENCE_MS = 15_000;
/** A tab that is hidden is not refreshed, and its title must not go on saying that all is well. */
const MAX_AGE_MS = 3 * REFRESH_MS;

export interface Loading<T> {
  data?: T;
  /** When `data` was asked for, by the browser's clock. */
  readAt?: number;
  /** Stays until a read succeeds. */
  error?: string;
  isBusy?: boolean;
}

export const isOutOfDate = ({ readAt, error }: Loading<unknown>): boolean =>
  readAt !== undefined && (error !== undefined || Date.now() - readAt >= MAX_AGE_MS);

/** Reads one thing again and again, and tells `show` of each change. The wait for an answer is never started afresh. */
export function repeatedRead<T>(show: (state: Loading<T>) => void) {
  let state: Loading<T> = {};
  let started = 0;
  let answered = 0;
  let isOverdue = false;
  let isStopped = false;
  let queued: (() => Promise<T>) | undefined;
  let patience: ReturnType<typeof setTimeout> | undefined;
  let ageing: ReturnType<typeof setTimeout> | undefined;

  function change(changes: Loading<T>): void {
    state = { ...state, ...changes };
    show(state);
  }

  function giveNotice(): void {
    isOverdue = true;
    change({ error: `The findings API has not answered for over ${duration(PATIENCE_MS)}.` });
  }

  function finish(turn: number, result: Loading<T>): void {
    if (isStopped || turn < answered) return;
    answered = turn;
    change({ ...result, isBusy: turn < started });
    if (!result.error) {
      clearTimeout(ageing);
      ageing = setTimeout(() => change({}), MAX_AGE_MS);
    }
    if (state.isBusy) return;
    clearTimeout(patience);
    isOverdue = false;
    if (queued) read(queued);
  }

  function read(load: () => Promise<T>): void {
    // The answer on its way may be older than a change just made, so another read follows it. One that is overdue may
    // never come, so the next goes beside it.
    queued = state.isBusy && !isOverdue ? load : undefined;
    if (queued) return;
    if (!state.isBusy) patience = setTimeout(giveNotice, PATIENCE_MS);
    const turn = ++started;
    const readAt = Date.now();
    change({ isBusy: true });
    load().then(
      (data) => finish(turn, { data, readAt, error: undefined }),
      (error) => finish(turn, { error: messageOf(error) }),
    );
  }

  function stop(): void {
    isStopped = true;
    clearTimeout(patience);
    clearTimeout(ageing);
  }

  return { read, stop };
}
