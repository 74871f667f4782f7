import type { RefObject } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { PageAddress } from './route.js';

/** What one entry of the browser's history looked like, for Back and Forward. */
interface Visit {
  left?: { scrollY: number; height: number };
  kept: Map<string, unknown>;
}

/** As many as a browser's history holds. */
const MAX_VISITS = 50;

const visits = new Map<string, Visit>();

function currentVisit(): Visit {
  if (!history.state?.visit) history.replaceState({ visit: crypto.randomUUID() }, '');
  const visit = visits.get(history.state.visit) ?? { kept: new Map() };
  // Set anew, so that the first in the map is the one least lately seen.
  visits.delete(history.state.visit);
  visits.set(history.state.visit, visit);
  for (const id of [...visits.keys()].slice(0, -MAX_VISITS)) visits.delete(id);
  return visit;
}

export const keepForBack = (name: string, value: unknown): void => void currentVisit().kept.set(name, value);

export const keptForBack = <T>(name: string): T | undefined => currentVisit().kept.get(name) as T | undefined;

/** As `useState`, but Back finds the value as it was left. */
export function useKeptState<T>(name: string, initial: T): [T, (value: T) => void] {
  const [value, setValue] = useState(() => keptForBack<T>(name) ?? initial);
  const keep = (next: T) => {
    keepForBack(name, next);
    setValue(next);
  };
  return [value, keep];
}

/**
 * A new page starts at its top, and one that is returned to where it was left. The browser would restore that before
 * the data has come, so the page is held at its old height until then.
 */
export function useScrollMemory(main: RefObject<HTMLElement | null>, route: PageAddress, isBusy: boolean): void {
  const shown = useRef({ path: route.path, visit: currentVisit() });
  const hold = (height?: number) => {
    if (main.current) main.current.style.minHeight = height ? `${height}px` : '';
    document.documentElement.classList.toggle('held', Boolean(height));
  };

  useLayoutEffect(() => {
    history.scrollRestoration = 'manual';
    const leave = () => {
      shown.current.visit.left = { scrollY, height: main.current?.offsetHeight ?? 0 };
    };
    addEventListener('hashchange', leave, { capture: true });
    return () => removeEventListener('hashchange', leave, { capture: true });
  }, []);

  useLayoutEffect(() => {
    const before = shown.current;
    const visit = currentVisit();
    shown.current = { path: route.path, visit };
    if (visit === before.visit) return;
    const isOtherPage = route.path !== before.path;
    if (isOtherPage) main.current?.focus({ preventScroll: true });
    hold(visit.left?.height);
    if (visit.left || isOtherPage) scrollTo(0, visit.left?.scrollY ?? 0);
  }, [route]);

  useEffect(() => {
    if (!isBusy) hold();
  }, [isBusy]);
}
