import { CallError, type FailureKind, messageOf } from '../model/errors.js';
import { excerpt } from '../text/masking/redact.js';
import { gistOfPage } from '../text/web-page.js';

const KINDS_BY_CODE: [FailureKind, RegExp][] = [
  ['no-credentials', /^(CredentialsProviderError|TokenProviderError)$/],
  [
    'unauthorized',
    /^(ExpiredToken(Exception)?|RequestExpired|InvalidClientTokenId|UnrecognizedClientException|AuthFailure|SignatureDoesNotMatch|InvalidSignatureException)$/,
  ],
  ['denied', /AccessDenied|^Unauthorized(Operation|Exception)?$|^AuthorizationError|^Forbidden/],
  ['throttled', /Throttl|^RequestLimitExceeded$|^TooManyRequests|^SlowDown$|^ProvisionedThroughputExceeded/],
  ['not-found', /NotFound|^NoSuchEntity/],
  [
    'unreachable',
    /^(TimeoutError|AbortError|RequestTimeout|E(TIMEDOUT|CONNRE\w+|NOTFOUND|AI_AGAIN|HOSTUNREACH|NETUNREACH|PIPE))$/,
  ],
];

/** The one place that says what an AWS error code means. It serves CloudTrail's `errorCode` too. */
export const kindOfCode = (code: string): FailureKind =>
  KINDS_BY_CODE.find(([, pattern]) => pattern.test(code))?.[0] ?? 'error';

interface SdkError extends NodeJS.ErrnoException {
  $metadata?: { httpStatusCode?: number };
  $responseBodyText?: string;
}

/** For an answer that the SDK cannot parse, it says only "Unknown", or where its parser stopped. */
function notFromAws({ name, message, code, $metadata, $responseBodyText = '' }: SdkError): string | undefined {
  const status = $metadata?.httpStatusCode;
  const isUnparsed = /^(Unknown(Error)?|\d{3})$/.test(name) || /Deserialization error/.test(message);
  if (!status || code || !isUnparsed) return;
  const said = gistOfPage($responseBodyText);
  return `The answer was empty or not in AWS's format (HTTP ${status}${said && `: ${said}`}). If it continues, check HTTPS_PROXY and any firewall.`;
}

export function toCallError(call: string, error: unknown): CallError {
  if (error instanceof CallError) return error;
  const { name = 'Error', code } = error as { name?: string; code?: unknown };
  const label = /^(Aggregate)?Error$/.test(name) && typeof code === 'string' ? code : name;
  const message = withoutEncodedPart(messageOf(error));
  const text = notFromAws(error as SdkError) ?? (message.includes(label) ? message : `${label}: ${message}`);
  return new CallError(call, kindOfCode(label), excerpt(text, 600), label, { cause: error });
}

/** EC2 follows a denial with a kilobyte that only `sts:DecodeAuthorizationMessage` can read. */
export const withoutEncodedPart = (message: string): string =>
  message.replace(/\s*Encoded authorization failure message:.*/s, '');
