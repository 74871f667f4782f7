import { type ApiClient, answerOf, apiClient } from '../../../../shared/api/client.js';
import { type ApiRequest, type ApiResponse, outcomeAdvice } from '../../../../shared/model/api-transport.js';
import { duration } from '../../../../shared/model/time.js';
import type { SourceAnswer } from '../source.js';
import { headersWith, refusesToken, savedToken, saveToken, takeTokenFromAddress } from './token.js';

/** Longer than the server waits for the API, since the server knows more of the cause. */
const TIMEOUT_MS = 45_000;
const SOURCE_PATH = '/source.json';

/** An old address from the browser's history must not replace a token that works. */
async function adopt(token: string | undefined): Promise<void> {
  if (!token) return;
  const response = await fetch(SOURCE_PATH, { headers: headersWith(token) }).catch(() => undefined);
  if (!response || !refusesToken(response)) saveToken(token);
}

const adopted = adopt(takeTokenFromAddress());

let lockedOut = (_hadToken: boolean) => {};

/** Calls `listener` when a private server refuses the page. */
export function onLockedOut(listener: typeof lockedOut): void {
  lockedOut = listener;
}

async function exchange(
  address: string,
  { method, body }: Pick<ApiRequest, 'method' | 'body'>,
  until?: AbortSignal,
): Promise<ApiResponse> {
  await adopted;
  const token = savedToken();
  const headers = { ...headersWith(token), ...(body !== undefined && { 'content-type': 'application/json' }) };
  const timeout = new AbortController();
  const timer = setTimeout(() => timeout.abort(), TIMEOUT_MS);
  try {
    const signal = until ? AbortSignal.any([timeout.signal, until]) : timeout.signal;
    const response = await fetch(address, { method, body, headers, signal });
    if (refusesToken(response) && token === savedToken()) lockedOut(token !== undefined);
    const contentType = response.headers.get('content-type') ?? '';
    return { status: response.status, contentType, body: await response.text() };
  } catch (cause) {
    // A server that has stopped refuses the connection at once, so a wait is no sign of that.
    const message = timeout.signal.aborted
      ? `The findings API did not answer in ${duration(TIMEOUT_MS)}. ${outcomeAdvice(method)}`
      : 'No answer from rollcall ui. Is it still running?';
    throw new Error(message, { cause });
  } finally {
    clearTimeout(timer);
  }
}

/** Its requests end with `signal`. */
export const apiUntil = (signal?: AbortSignal): ApiClient =>
  apiClient((request) => exchange(`/api${request.path}?${request.query}`, request, signal));

/** For changes, which must not be cut off when their page is left. `useLoad` gives each read a client of its own. */
export const api = apiUntil();

export async function readSource(): Promise<SourceAnswer> {
  const request = { method: 'GET', path: SOURCE_PATH } as const;
  return answerOf(request, await exchange(SOURCE_PATH, request));
}
