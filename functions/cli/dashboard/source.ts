/** Where the page's data comes from, which the page says at its top. */
export interface Source {
  kind: 'deployment' | 'fleet-file' | 'sample';
  /** The stack, the API's host or the file. */
  name: string;
}

/** What the page reads from `/source.json`. A fleet file has a time of its own, so the browser's clock will not do. */
export interface SourceAnswer extends Source {
  now: number;
}

/** Where the address that `--private` prints has its token. */
export const TOKEN_PARAMETER = 'token';

/** Tells the page that a 401 is the server's own, and not the findings API's. */
export const TOKEN_CHALLENGE = 'Bearer realm="rollcall ui"';
