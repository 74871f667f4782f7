import { excerpt } from '../text/redact.js';
import { CallError, type FailureKind, messageOf } from './errors.js';

export interface Missing {
  ok: false;
  call: string;
  kind: FailureKind;
  reason: string;
}

/** A value, or the reason that it is missing. */
export type Reading<T> = { ok: true; value: T } | Missing;

export const found = <T>(value: T): Reading<T> => ({ ok: true, value });

export const valueOr = <T>(reading: Reading<T> | undefined): T | undefined => (reading?.ok ? reading.value : undefined);

/** Isolates one read. `label` stands for the call when what failed was not a call. */
export async function attempt<T>(label: string, read: () => Promise<T>): Promise<Reading<T>> {
  try {
    return found(await read());
  } catch (error) {
    if (error instanceof CallError) return { ok: false, call: error.call, kind: error.kind, reason: error.message };
    return { ok: false, call: label, kind: 'error', reason: excerpt(messageOf(error)) };
  }
}
