/** Where the page's data comes from, which the page says at its top. */
export interface Source {
  kind: 'deployment' | 'fleet-file' | 'sample';
  /** The stack, the API's host or the file. */
  name: string;
}
