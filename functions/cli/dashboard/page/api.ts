import { apiClient } from '../../../../shared/api/client.js';
import type { SourceAnswer } from '../source.js';

const TIMEOUT_MS = 45_000;

async function request(path: string, init?: RequestInit): Promise<Response> {
  try {
    return await fetch(path, { ...init, signal: AbortSignal.timeout(TIMEOUT_MS) });
  } catch (cause) {
    throw new Error('No answer from rollcall ui. Is it still running?', { cause });
  }
}

export const api = apiClient(async ({ method, path, query, body }) => {
  const headers = body === undefined ? undefined : { 'content-type': 'application/json' };
  const response = await request(`/api${path}?${query}`, { method, body, headers });
  const contentType = response.headers.get('content-type') ?? '';
  return { status: response.status, contentType, body: await response.text() };
});

export const readSource = async (): Promise<SourceAnswer> => (await request('/source.json')).json();
