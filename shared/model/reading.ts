import { excerpt } from '../text/masking/redact.js';
import { listOf } from '../text/words.js';
import { CallError, type FailureKind, messageOf, OUT_OF_TIME } from './errors.js';

export interface Missing {
  ok: false;
  call: string;
  kind: FailureKind;
  reason: string;
}

/** A value, or the reason that it is missing. */
export type Reading<T> = { ok: true; value: T } | Missing;

export const found = <T>(value: T): Reading<T> => ({ ok: true, value });

export const valueOrUndefined = <T>(reading: Reading<T> | undefined): T | undefined =>
  reading?.ok ? reading.value : undefined;

export const isOutOfTime = ({ kind, reason }: Missing): boolean => kind === 'skipped' && reason.startsWith(OUT_OF_TIME);

export const OUTDATED_MANIFEST =
  "The cluster's RBAC manifest or access policy does not allow it: apply this version's manifest.";
export const OUTDATED_RELAY = "The VPC's relay is older than Rollcall: deploy the relay again.";

export const outsideNamespaces = (confinedTo: readonly string[]): string =>
  `The cluster's RBAC manifest is confined to ${confinedTo.length > 1 ? 'the namespaces' : 'the namespace'} ${listOf(confinedTo, confinedTo.length)}.`;

export const isOutdated = ({ kind }: Missing): boolean => kind === 'outdated';

export function missingOf(label: string, error: unknown): Missing {
  if (error instanceof CallError) return { ok: false, call: error.call, kind: error.kind, reason: error.message };
  return { ok: false, call: label, kind: 'error', reason: excerpt(messageOf(error)) };
}

/** Isolates one read. `label` stands for the call when what failed was not a call. */
export async function attempt<T>(label: string, read: () => Promise<T>): Promise<Reading<T>> {
  try {
    return found(await read());
  } catch (error) {
    return missingOf(label, error);
  }
}

/** For a read that only adds to an answer, so that why it failed does not matter. */
export async function ifRead<T>(read: () => Promise<T>): Promise<T | undefined> {
  try {
    return await read();
  } catch {
    return undefined;
  }
}

/** Isolates one step that waits for nothing. */
export function attemptSync<T>(label: string, step: () => T): Reading<T> {
  try {
    return found(step());
  } catch (error) {
    return missingOf(label, error);
  }
}

/** A whole list. An item that could not be read is set aside, so that it neither loses the rest nor passes for absent. */
export interface Listing<T, Unreadable> {
  items: T[];
  unreadable: Unreadable[];
}

export const unreadableItem = (call: string, what: string, error: unknown): Missing => ({
  ok: false,
  call,
  kind: 'error',
  reason: excerpt(`Could not read ${what}: ${messageOf(error).replace(/\.?$/, '.')}`),
});
