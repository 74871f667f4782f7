import { type ComponentChildren, createContext } from 'preact';
import { useContext, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { messageOf } from '../../../../shared/model/errors.js';
import { FreshnessContext } from './freshness.js';
import { isOutOfDate, type Load, type Loading, repeatedRead } from './repeated-read.js';
import { keepForBack, keptForBack } from './visits.js';

export type { Loading };

export interface Live {
  /** Rises whenever everything on the page should be read again. */
  round: number;
  /** The last round that the user asked for, or that followed a change. */
  askedRound: number;
  now: number;
  refresh(): void;
}

export const LiveContext = createContext<Live>({ round: 0, askedRound: 0, now: 0, refresh() {} });

interface LoadOptions {
  /** A change of it loads again, under the same key. */
  extent?: string | number;
  /** Loads again only on request, and not each minute or on Back. */
  isCostly?: boolean;
  /** Not to be shown again by Back. */
  isFleeting?: boolean;
}

/**
 * Loads again each round. `key` names what is loaded, apart from all else on the page: data stays on show through a
 * reload or a failure, and Back shows it at once, but never under another key. The page's header and notice say when it
 * is busy or out of date.
 */
export function useLoad<T>(key: string, load: Load<T>, { extent, isCostly, isFleeting }: LoadOptions = {}): Loading<T> {
  const { round, askedRound } = useContext(LiveContext);
  const { report } = useContext(FreshnessContext);
  const [shown, setShown] = useState<{ reader: object; state: Loading<T> }>();
  const keptName = `load ${key}`;
  const reader = useMemo(() => {
    const kept = keptForBack<Loading<T>>(keptName) ?? {};
    const made = repeatedRead<T>(isOutOfDate(kept) ? {} : { data: kept.data, readAt: kept.readAt }, (state) => {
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

  const last = useRef<{ reader: object; askedRound: number }>(undefined);
  useLayoutEffect(() => {
    const isFirst = last.current?.reader !== reader;
    if (isFirst && isCostly && reader.initial.data !== undefined) reader.showInitial();
    else reader.read(load, last.current?.askedRound !== askedRound);
    last.current = { reader, askedRound };
  }, [reader, isCostly ? askedRound : round, extent]);

  const state = shown?.reader === reader ? shown.state : { ...reader.initial, isBusy: true };
  useLayoutEffect(() => {
    if (!isFleeting) keepForBack(keptName, state);
  });
  return state;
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

/** Stands for data that could not be loaded. Trying again does not help a deployment that is too old. */
export const LoadFailure = ({ state: { error, needsDeploy }, what }: Omit<LoadedProps<unknown>, 'children'>) => {
  if (needsDeploy) return <p class="caveat">To see {what}, deploy this version of Rollcall.</p>;
  return error ? <NotLoaded title={`Could not load ${what}.`} error={error} /> : null;
};

interface LoadedProps<T> {
  state: Loading<T>;
  /** Names it in the notice that it could not be loaded. */
  what: string;
  children(data: T): ComponentChildren;
}

export function Loaded<T>({ state, what, children }: LoadedProps<T>) {
  if (state.data !== undefined) return <>{children(state.data)}</>;
  return state.error ? <LoadFailure state={state} what={what} /> : <p class="empty">Loading…</p>;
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
