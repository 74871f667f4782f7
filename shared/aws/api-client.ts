import { text } from 'node:stream/consumers';
import { Sha256 } from '@aws-crypto/sha256-js';
import type { NodeHttpHandler } from '@smithy/node-http-handler';
import { SignatureV4 } from '@smithy/signature-v4';
import type { AwsCredentialIdentity, HttpRequest } from '@smithy/types';
import { getProxyForUrl } from 'proxy-from-env';
import {
  API_CALL,
  type ApiRequest,
  type ApiResponse,
  type ApiTransport,
  outcomeAdvice,
} from '../model/api-transport.js';
import { CallError } from '../model/errors.js';
import { isLoopback } from '../text/url.js';
import { toCallError } from './classify.js';
import { networkFailure } from './network-failure.js';
import { isRenewable } from './renewal.js';
import type { AwsEnvironment } from './session.js';

const SERVICE = 'execute-api';
/** The gateway gives up after 30 s. The handler's own timeouts miss a stalled TLS handshake and a trickling answer. */
const DEADLINE_MS = 35_000;
/** The gateway refuses a throttled request before it reaches the function, so even a POST can be sent again. */
const THROTTLE_WAITS_MS = [500, 1500, 3000];

/** The region in a gateway's own host name, in any partition. */
export const regionOfApi = (url: URL): string | undefined => /\.execute-api\.([a-z0-9-]+)\./.exec(url.hostname)?.[1];

function httpRequestOf(url: URL, { method, path, query, body }: ApiRequest): HttpRequest {
  return {
    method,
    protocol: url.protocol,
    hostname: url.hostname,
    port: url.port ? Number(url.port) : undefined,
    path: url.pathname.replace(/\/$/, '') + path,
    query: Object.fromEntries([...query.keys()].map((name) => [name, query.getAll(name)])),
    headers: {
      host: url.host,
      ...(body !== undefined && {
        'content-type': 'application/json',
        'content-length': String(Buffer.byteLength(body)),
      }),
    },
    body,
  };
}

/** Says why there was no answer, and whether a change may have got through all the same. */
function unanswered(error: unknown, url: URL, { method }: ApiRequest): CallError {
  const failure = toCallError(API_CALL, error);
  const proxy = getProxyForUrl(url.href);
  // The proxy's address may hold a password.
  const through = URL.canParse(proxy) ? ` through the proxy ${new URL(proxy).host}` : '';
  const place = `the findings API at ${url.host}${through}`;
  const why = networkFailure(place, failure) ?? `No answer from ${place} (${failure.message}).`;
  const mayHaveArrived =
    method !== 'GET' && /^(TimeoutError|AbortError|ETIMEDOUT|ECONNRESET|EPIPE)$/.test(failure.code ?? '');
  const message = mayHaveArrived ? `${why} ${outcomeAdvice(method)}` : why;
  return new CallError(API_CALL, failure.kind, message, failure.code, { cause: error });
}

function withoutCredentials(error: unknown): CallError {
  const { kind, message, code } = toCallError(API_CALL, error);
  const advice = 'Sign in, or renew them in your profile: they are used without a restart.';
  return new CallError(API_CALL, kind, `No usable AWS credentials. ${advice} (${message})`, code, { cause: error });
}

/** Sends requests to the findings API, signed with the caller's credentials. */
export function signedTransport(environment: AwsEnvironment, url: URL, region: string): ApiTransport {
  const { credentials, clock } = environment;
  // The environment's handler knows the proxy settings and the timeouts.
  const handler = environment.configure({ service: 'cloudformation', region }).requestHandler as NodeHttpHandler;

  async function sendAs(identity: AwsCredentialIdentity | undefined, request: ApiRequest): Promise<ApiResponse> {
    const plain = httpRequestOf(url, request);
    const signer = identity && new SignatureV4({ service: SERVICE, region, credentials: identity, sha256: Sha256 });
    try {
      const outgoing = (await signer?.sign(plain, { signingDate: new Date(clock.now()) })) ?? plain;
      const { response } = await handler.handle(outgoing as Parameters<NodeHttpHandler['handle']>[0], {
        abortSignal: AbortSignal.timeout(DEADLINE_MS),
      });
      const contentType = response.headers['content-type'] ?? '';
      return { status: response.statusCode, contentType, body: await text(response.body) };
    } catch (error) {
      throw unanswered(error, url, request);
    }
  }

  const refuse = (error: unknown) => Promise.reject(withoutCredentials(error));

  /** The gateway's 403 does not tell expired credentials from a missing policy, so each is tried with newer ones, once. */
  const sendOnce: ApiTransport = async (request) => {
    let missing: unknown;
    const identity = await credentials().catch((error: unknown) => {
      missing = error;
      // `rollcall ui` on this machine asks for no signature.
      return isLoopback(url) && toCallError(API_CALL, error).kind === 'no-credentials' ? undefined : refuse(error);
    });
    const response = await sendAs(identity, request);
    if (response.status !== 403) return response;
    if (!identity) return refuse(missing);
    const hasNewer = isRenewable(credentials) && (await credentials.renew(identity, API_CALL).catch(refuse));
    return hasNewer ? sendAs(await credentials().catch(refuse), request) : response;
  };

  return async (request) => {
    for (const waitMs of THROTTLE_WAITS_MS) {
      const response = await sendOnce(request);
      if (response.status !== 429) return response;
      await clock.sleep(waitMs);
    }
    return sendOnce(request);
  };
}
