import type { ApiClient } from '../../../../shared/api/client.js';
import { CallError, messageOf } from '../../../../shared/model/errors.js';
import { duration } from '../../../../shared/model/time.js';
import { apiUntil } from './api.js';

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
  /** The error is that the deployment is from before this route. */
  needsDeploy?: boolean;
  isBusy?: boolean;
}

export type Load<T> = (api: ApiClient) => Promise<T>;

export const isOutOfDate = ({ readAt, error }: Loading<unknown>): boolean =>
  readAt !== undefined && (error !== undefined || Date.now() - readAt >= MAX_AGE_MS);

/** Reads one thing again and again, and tells `show` of each change. The wait for an answer is never started afresh. */
export function repeatedRead<T>(initial: Loading<T>, show: (state: Loading<T>) => void) {
  let state = initial;
  // A browser has six connections to a server, so a request that nobody waits for must give its own back.
  let requests = new AbortController();
  let isOverdue = false;
  let queued: Load<T> | undefined;
  let patience: ReturnType<typeof setTimeout> | undefined;
  let ageing: ReturnType<typeof setTimeout> | undefined;

  function change(changes: Loading<T> = {}): void {
    state = { ...state, ...changes };
    clearTimeout(ageing);
    if (state.readAt !== undefined && !isOutOfDate(state)) {
      ageing = setTimeout(() => change(), state.readAt + MAX_AGE_MS - Date.now());
    }
    show(state);
  }

  function giveNotice(): void {
    isOverdue = true;
    change({ error: `The findings API has not answered for over ${duration(PATIENCE_MS)}.`, needsDeploy: false });
  }

  async function attempt(load: Load<T>): Promise<void> {
    const { signal } = requests;
    const readAt = Date.now();
    queued = undefined;
    change({ isBusy: true });
    const result = await load(apiUntil(signal)).then(
      (data) => ({ data, readAt, error: undefined, needsDeploy: false }),
      (error) => ({ error: messageOf(error), needsDeploy: error instanceof CallError && error.code === '404' }),
    );
    if (signal.aborted) return;
    clearTimeout(patience);
    isOverdue = false;
    change({ ...result, isBusy: false });
    if (queued) read(queued);
  }

  /** With `isAsked`, it takes the place of a read that is overdue, whose answer may never come. */
  function read(load: Load<T>, isAsked = false): void {
    if (!state.isBusy) {
      patience = setTimeout(giveNotice, PATIENCE_MS);
    } else if (isOverdue && isAsked) {
      requests.abort();
      requests = new AbortController();
    } else {
      // The answer on its way may be older than a change just made, so another read follows it.
      queued = load;
      return;
    }
    attempt(load);
  }

  function stop(): void {
    requests.abort();
    clearTimeout(patience);
    clearTimeout(ageing);
  }

  return { initial, read, showInitial: () => change(), stop };
}
