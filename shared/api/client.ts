import type { ApiRequest, ApiResponse, ApiTransport } from '../model/api-transport.js';
import { parseJsonObject } from '../text/json.js';
import { failureOf, notJson } from './failures.js';
import type { ApiRoute } from './routes.js';

export type Query = Record<string, string | number | undefined>;

/** A request that the API finds wrong throws an `InputError`; any other failure a `CallError`. */
export interface ApiClient {
  send: ApiTransport;
  get<T>(path: string, query?: Query): Promise<T>;
  post<T>(path: string, body: object): Promise<T>;
  delete<T>(path: string): Promise<T>;
  /** Every item of a paged list. A page can be empty and still have a cursor. */
  items<T>(path: string, query?: Query): AsyncGenerator<T>;
}

/** The document in a successful response. Throws for any other. */
export function answerOf<T>(request: Pick<ApiRequest, 'method' | 'path'>, response: ApiResponse): T {
  if (response.status >= 300) throw failureOf(request, response);
  const answer = parseJsonObject(response.body);
  if (!answer) throw notJson(request, response);
  return answer as T;
}

export function apiClient(send: ApiTransport): ApiClient {
  async function call<T>(method: ApiRoute['method'], path: string, query: Query = {}, body?: object): Promise<T> {
    const given = Object.entries(query).flatMap(([name, value]): [string, string][] =>
      value === undefined ? [] : [[name, String(value)]],
    );
    const request = { method, path, query: new URLSearchParams(given), body: body && JSON.stringify(body) };
    return answerOf(request, await send(request));
  }

  return {
    send,
    get: (path, query) => call('GET', path, query),
    post: (path, body) => call('POST', path, {}, body),
    delete: (path) => call('DELETE', path),
    async *items<T>(path: string, query?: Query) {
      let cursor: string | undefined;
      do {
        const page: { items: T[]; cursor: string | null } = await call('GET', path, { ...query, cursor });
        yield* page.items;
        cursor = page.cursor ?? undefined;
      } while (cursor);
    },
  };
}

export async function collect<T>(items: AsyncIterable<T>, max = Infinity): Promise<T[]> {
  const all: T[] = [];
  for await (const item of items) if (all.push(item) >= max) break;
  return all;
}
