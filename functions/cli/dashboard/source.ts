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
