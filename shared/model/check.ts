/** One thing that `rollcall doctor` looked at, with a deployed function's own role. */
export interface Check {
  subject: string;
  status: 'ok' | 'problem';
  detail: string;
  /** Prose, and commands on lines of their own that start with two spaces. */
  fix?: string;
}
