export const API_CALL = 'execute-api:Invoke';

export interface ApiRequest {
  method: 'GET' | 'POST' | 'DELETE';
  /** From the API's root, percent-encoded. */
  path: string;
  query: URLSearchParams;
  /** JSON. */
  body?: string;
}

export interface ApiResponse {
  status: number;
  contentType: string;
  body: string;
}

/** Carries one request to the API, deployed or embedded. It throws only when there is no answer at all. */
export type ApiTransport = (request: ApiRequest) => Promise<ApiResponse>;

/** What to do after a request whose answer was lost. */
export const outcomeAdvice = (method: ApiRequest['method']): string =>
  method === 'GET' ? 'Try again.' : 'The change may have been made, so look before you try again.';
