// Words for an answer that is no success, whether the API, its gateway or a proxy gave it.
import { API_CALL, type ApiRequest, type ApiResponse, outcomeAdvice } from '../model/api-transport.js';
import { CallError, type FailureKind, InputError } from '../model/errors.js';
import { parseJsonObject } from '../text/json.js';
import { excerpt } from '../text/masking/redact.js';
import { gistOfPage } from '../text/web-page.js';

type Asked = Pick<ApiRequest, 'method' | 'path'>;

const WRONG_REQUEST = [400, 404, 409, 413];
const KINDS_BY_STATUS: Record<number, FailureKind> = { 401: 'unauthorized', 403: 'denied', 429: 'throttled' };

const CHECK_THE_WAY = "Check the API's URL, HTTPS_PROXY and NO_PROXY.";

/** The API's own refusal of a request. Its message has the form "field: what is wrong; field: …". */
export class RefusedRequestError extends InputError {}

/** The cause, and what to do. The gateway always answers in JSON, so any other body is from something before it. */
function explain({ method, path }: Asked, status: number, isGateway: boolean): [string, string] {
  const persists = `${outcomeAdvice(method)} If it continues,`;
  if (status === 407) return ['The proxy wants a login', 'Put your user name and password in HTTPS_PROXY.'];
  if (status === 429) return ['The findings API has too many requests', 'Wait a moment, and try again.'];
  if (status === 408 || status === 504) {
    return ['The findings API did not answer in time', `${persists} check the API function's log and any proxy.`];
  }
  if (status === 511) return ['This network wants you to sign in', 'Sign in to it in a browser, and try again.'];
  if (status >= 500) {
    return isGateway
      ? ["The findings API's function failed or was not available", `${persists} read that function's log.`]
      : ['A proxy or gateway got no answer from the findings API', `${persists} check your network and HTTPS_PROXY.`];
  }
  if (status === 413 || status === 414 || status === 431) {
    return ['The request is too long for the gateway or a proxy', 'Give fewer or shorter values.'];
  }
  if (status < 400) return ['The request was sent on to another address, such as a sign-in page', CHECK_THE_WAY];
  if (status === 401 || status === 403) {
    const policy = method === 'GET' ? 'reader' : 'operator';
    const check = `Check that your credentials are current and have Rollcall's ${policy} policy.`;
    return isGateway
      ? ['The findings API refused your credentials', `${check} Renewed credentials are used without a restart.`]
      : ['A proxy, a firewall or the gateway refused the request', `${CHECK_THE_WAY} ${check}`];
  }
  if (status === 404 && isGateway) {
    return [`The deployment has no ${method} ${path}`, "Deploy this version of Rollcall, or check the API's URL."];
  }
  return ['Something other than the findings API refused the request', CHECK_THE_WAY];
}

export function failureOf(request: Asked, { status, body }: ApiResponse): Error {
  const { detail, message, Message } = parseJsonObject(body) ?? {};
  const failure = (text: string) => new CallError(API_CALL, KINDS_BY_STATUS[status] ?? 'error', text, String(status));
  // An earlier API answers for itself where no gateway is before it, as under `rollcall ui --sample`.
  if (typeof detail === 'string' && (status === 405 || (status === 404 && detail === 'There is no such route.'))) {
    return new CallError(API_CALL, 'error', explain(request, 404, true).join('. '), '404');
  }
  // A problem document is from the API or from `rollcall ui`, and has the whole story.
  if (typeof detail === 'string' && detail.trim()) {
    const text = excerpt(detail, 600);
    return WRONG_REQUEST.includes(status) ? new RefusedRequestError(text) : failure(text);
  }
  const fromGateway = [message, Message].find((text) => typeof text === 'string');
  const [cause, advice] = explain(request, status, fromGateway !== undefined);
  const said = excerpt(fromGateway ?? gistOfPage(body), 300).replace(/\.$/, '');
  return failure(`${cause} (HTTP ${status}${said && `: ${said}`}). ${advice}`);
}

/** For a success that is not the API's, such as a hotel's sign-in page. */
export function notJson({ method, path }: Asked, { body }: ApiResponse): Error {
  const said = excerpt(gistOfPage(body), 100);
  const what = `${method} ${path} did not answer in JSON${said && ` (${said})`}`;
  return new CallError(API_CALL, 'error', `${what}, so this may be a proxy or a sign-in page. ${CHECK_THE_WAY}`);
}

/** Null when the gateway has no such route, as that of an earlier version has not. */
export const unlessRouteMissing = <T>(answer: Promise<T>): Promise<T | null> =>
  answer.catch((error: unknown) => {
    if (error instanceof CallError && error.code === '404') return null;
    throw error;
  });
