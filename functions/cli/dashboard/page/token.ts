// The token of `rollcall ui --private`. Local storage is kept apart by port, and is shared by an address's tabs.
import { TOKEN_CHALLENGE, TOKEN_PARAMETER } from '../source.js';

const KEY = 'rollcall-token';

/** For a browser that allows no storage, where the token lasts until the page is left. */
let unsaved: string | undefined;

export function savedToken(): string | undefined {
  try {
    return unsaved ?? localStorage.getItem(KEY) ?? undefined;
  } catch {
    return undefined;
  }
}

export function saveToken(token: string): void {
  try {
    localStorage.setItem(KEY, token);
  } catch {
    unsaved = token;
  }
}

/** Calls `listener` when another tab has been given a token. */
export const onNewToken = (listener: () => void): void =>
  addEventListener('storage', ({ key }) => key === KEY && listener());

/** Removes the token from the address, so that a copied link does not have it. */
export function takeTokenFromAddress(): string | undefined {
  const address = new URL(location.href);
  const given = address.searchParams.get(TOKEN_PARAMETER);
  if (given === null) return;
  address.searchParams.delete(TOKEN_PARAMETER);
  history.replaceState(history.state, '', address);
  // A terminal may take a full stop for part of a link, and a header cannot hold every character.
  return /\w+/.exec(given)?.[0];
}

export const headersWith = (token: string | undefined): Record<string, string> =>
  token ? { authorization: `Bearer ${token}` } : {};

export const refusesToken = ({ headers }: Response): boolean => headers.get('www-authenticate') === TOKEN_CHALLENGE;
