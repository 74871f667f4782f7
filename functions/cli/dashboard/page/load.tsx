import { type ComponentChildren, createContext } from 'preact';
import { useContext, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { messageOf } from '../../../../shared/model/errors.js';
import { FreshnessContext } from './freshness.js';
import { type Loading, repeatedRead } from './repeated-read.js';

export type { Loading };

export interface Live {
  /** Rises whenever everything on the page should be read again. */
  round: number;
  now: number;
  refresh(): void;
}

export const LiveContext = createContext<Live>({ round: 0, now: 0, refresh() {} });

/**
 * Loads again each round, and when `extent` changes. `key` names what is loaded: data stays on show through a reload or
 * a failure, but never under another key. The page's header and notice say when it is busy or out of date.
 */
export function useLoad<T>(key: string, load: () => Promise<T>, extent?: string | number): Loading<T> {
  const { round } = useContext(LiveContext);
  const { report } = useContext(FreshnessContext);
  const [shown, setShown] = useState<{ reader: object; state: Loading<T> }>();
  const reader = useMemo(() => {
    const made = repeatedRead<T>((state) => {
      setShown({ reader: made, state });
      report(made, state);
    });
    return made;
  }, [key]);
  useLayoutEffect(
    () => () => {
      reader.stop();
      report(reader);
    },
    [reader],
  );
  useLayoutEffect(() => reader.read(load), [reader, round, extent]);
  return shown?.reader === reader ? shown.state : { isBusy: true };
}

/** Whatever says that all is well must go while this is true. */
export const useIsOutOfDate = (): boolean => useContext(FreshnessContext).isOutOfDate;

export function NotLoaded({ title, error }: { title: string; error: string }) {
  const { refresh } = useContext(LiveContext);
  return (
    <div class="notice error" role="alert">
      <div>
        <strong>{title}</strong>
        <p>{error}</p>
      </div>
      <button type="button" onClick={refresh}>
        Try again
      </button>
    </div>
  );
}

interface LoadedProps<T> {
  state: Loading<T>;
  /** Names a part of a page, in the notice that it could not be loaded. */
  what?: string;
  children(data: T): ComponentChildren;
}

export function Loaded<T>({ state, what = 'this', children }: LoadedProps<T>) {
  const { data, error } = state;
  if (data !== undefined) return <>{children(data)}</>;
  return error ? <NotLoaded title={`Could not load ${what}.`} error={error} /> : <p class="empty">Loading…</p>;
}

/** A change made through the API. The page is read again after it. A second `run` while one is under way does nothing. */
export function useAction() {
  const { refresh } = useContext(LiveContext);
  const [state, setState] = useState<{ busy?: boolean; done?: boolean; error?: string }>({});
  // `busy` disables a button only once it has been rendered, and a second click can come sooner.
  const isRunning = useRef(false);
  async function run(action: () => Promise<unknown>): Promise<void> {
    if (isRunning.current) return;
    isRunning.current = true;
    setState({ busy: true });
    try {
      await action();
      setState({ done: true });
      refresh();
    } catch (error) {
      setState({ error: messageOf(error) });
    } finally {
      isRunning.current = false;
    }
  }
  return { ...state, run };
}
