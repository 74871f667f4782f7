export type FailureKind =
  /** IAM, or a Kubernetes 403. */
  | 'denied'
  /** The credentials themselves were refused or have expired; a Kubernetes 401. */
  | 'unauthorized'
  | 'no-credentials'
  | 'throttled'
  | 'unreachable'
  | 'not-found'
  /** Not attempted: switched off, over a budget, or past the deadline. */
  | 'skipped'
  /** Refused by an RBAC manifest or a relay that is older than the read. Nothing that worked before is lost. */
  | 'outdated'
  | 'error';

/** The failures that may be gone at the next try. */
export const TRANSIENT: readonly FailureKind[] = ['throttled', 'unreachable', 'error'];

export const OUT_OF_TIME = 'The sweep ran out of time.';

/** A call that gave no answer. `call` is `service:Operation` or `kubernetes:resource`; the message is redacted. */
export class CallError extends Error {
  override readonly name = 'CallError';

  constructor(
    readonly call: string,
    readonly kind: FailureKind,
    message: string,
    /** The SDK's error name, or the HTTP status. */
    readonly code?: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** The user's command, file or request is wrong. The message is one line that names the cause. */
export class InputError extends Error {
  override readonly name = 'InputError';
}

export class NoStackError extends InputError {}

export const isCallError = (error: unknown, kind: FailureKind): error is CallError =>
  error instanceof CallError && error.kind === kind;

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
