import { type ComponentChildren, createContext } from 'preact';
import { useContext, useEffect, useRef, useState } from 'preact/hooks';
import { messageOf } from '../../../../shared/model/errors.js';

export interface Live {
  /** Rises whenever everything on the page should be read again. */
  round: number;
  now: number;
  refresh(): void;
}

export const LiveContext = createContext<Live>({ round: 0, now: 0, refresh() {} });

export interface Loading<T> {
  data?: T;
  error?: string;
}

/**
 * Loads again each round, and when `extent` changes. `key` names what is loaded: data stays on show through a reload or
 * a failure, but never under another key.
 */
export function useLoad<T>(key: string, load: () => Promise<T>, extent?: string | number): Loading<T> {
  const { round } = useContext(LiveContext);
  const [state, setState] = useState<Loading<T> & { key?: string }>({});
  useEffect(() => {
    let isWanted = true;
    load().then(
      (data) => isWanted && setState({ key, data }),
      (error) =>
        isWanted && setState((old) => ({ key, data: old.key === key ? old.data : undefined, error: messageOf(error) })),
    );
    return () => {
      isWanted = false;
    };
  }, [key, round, extent]);
  return state.key === key ? state : {};
}

export function Loaded<T>({ state, children }: { state: Loading<T>; children(data: T): ComponentChildren }) {
  const { refresh } = useContext(LiveContext);
  const { data, error } = state;
  return (
    <>
      {error && (
        <div class="notice error" role="alert">
          <div>
            <strong>{data ? 'Could not refresh. The data below is out of date.' : 'Could not load this.'}</strong>
            <p>{error}</p>
          </div>
          <button type="button" onClick={refresh}>
            Try again
          </button>
        </div>
      )}
      {data !== undefined && children(data)}
      {data === undefined && !error && <p class="empty">Loading…</p>}
    </>
  );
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
