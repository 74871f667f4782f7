import { createContext } from 'preact';
import { useCallback, useContext, useEffect, useState } from 'preact/hooks';
import { duration, SECOND_MS } from '../../../../shared/model/time.js';
import { isOutOfDate, type Loading } from './repeated-read.js';

/** How far to trust the page, from all the reads that it shows. */
export interface Freshness {
  isBusy: boolean;
  isOutOfDate: boolean;
  /** Of the oldest data. */
  readAt?: number;
  /** Why data on show could not be read again. */
  error?: string;
  /** Each read tells of its state, and of none once it has left the page. */
  report(read: object, state?: Loading<unknown>): void;
}

export const FreshnessContext = createContext<Freshness>({ isBusy: false, isOutOfDate: false, report() {} });

export function useFreshness(): Freshness {
  const [reads, setReads] = useState(new Map<object, Loading<unknown>>());
  const report = useCallback<Freshness['report']>((read, state) => {
    setReads((old) => (state ? new Map(old).set(read, state) : new Map([...old].filter(([each]) => each !== read))));
  }, []);
  const states = [...reads.values()];
  const times = states.flatMap(({ readAt }) => readAt ?? []);
  const outOfDate = states.filter(isOutOfDate);
  return {
    isBusy: states.some(({ isBusy }) => isBusy),
    isOutOfDate: outOfDate.length > 0,
    readAt: times.length > 0 ? Math.min(...times) : undefined,
    error: outOfDate.find(({ error }) => error)?.error,
    report,
  };
}

const TICK_MS = 5 * SECOND_MS;

/** By the browser's clock, which runs on when the server is gone or its clock is stopped. */
function Age({ since }: { since: number }) {
  const [, setTick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTick(Date.now()), TICK_MS);
    return () => clearInterval(timer);
  }, []);
  const ageMs = Date.now() - since;
  const isFresh = !useContext(FreshnessContext).isOutOfDate && ageMs < TICK_MS;
  // A screen reader must not read an alert out again at each tick.
  return <span aria-live="off">{isFresh ? 'just now' : `${duration(ageMs)} ago`}</span>;
}

export function ReadStatus() {
  const { isBusy, isOutOfDate, readAt } = useContext(FreshnessContext);
  return (
    <span class={isOutOfDate ? 'read-status failure' : 'read-status'}>
      {isBusy && <span class="busy" role="progressbar" aria-label="Reading" />}
      {readAt === undefined ? (
        isBusy && 'Reading…'
      ) : (
        <>
          Read <Age since={readAt} />
          {isBusy && ', refreshing…'}
        </>
      )}
    </span>
  );
}

/** One notice for the page, however many of its reads are out of date. */
export function OutOfDateNotice({ retry }: { retry(): void }) {
  const { isOutOfDate, readAt, error } = useContext(FreshnessContext);
  if (!isOutOfDate || readAt === undefined) return null;
  return (
    <div class="notice error pinned" role="alert">
      <div>
        <strong>
          {error && 'Could not refresh. '}The data below is out of date: it was read <Age since={readAt} />.
        </strong>
        {error && <p>{error}</p>}
      </div>
      <button type="button" onClick={retry}>
        Try again
      </button>
    </div>
  );
}
