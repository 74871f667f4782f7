import type { CallError } from '../model/errors.js';

const CHECK_THE_WAY = 'Check the address, your network or VPN, and HTTPS_PROXY.';

/** By Node's or the SDK's code: the cause, and what to do. */
const CAUSES: [RegExp, string, string][] = [
  [/^E(NOTFOUND|AI_)/, 'a host name was not found in DNS', CHECK_THE_WAY],
  [/^ECONNREFUSED$/, 'the connection was refused', CHECK_THE_WAY],
  [/^E(HOST|NET)(UNREACH|DOWN)$/, 'there is no route to it', CHECK_THE_WAY],
  [/^E(CONNRESET|CONNABORTED|PIPE)$/, 'the connection was closed before the answer was complete', CHECK_THE_WAY],
  [/^(TimeoutError|AbortError|RequestTimeout|ETIMEDOUT)$/, 'it did not answer in time', CHECK_THE_WAY],
  [
    /CERT|UNABLE_TO_(VERIFY|GET)/,
    'its certificate could not be verified',
    "If a proxy inspects TLS, name its CA's file in NODE_EXTRA_CA_CERTS.",
  ],
  [/^(EPROTO|ERR_O?SSL|HPE_)/, 'what answered speaks another protocol', 'Check the port, and http:// or https://.'],
  [/^ERR_INVALID_URL$/, 'an address is not a URL', 'Check HTTPS_PROXY, HTTP_PROXY and AWS_ENDPOINT_URL.'],
];

/** In plain words, why `place` gave no answer. Nothing for a failure that is not the network's. */
export function networkFailure(place: string, error: CallError): string | undefined {
  // The SDK renames a reset connection to TimeoutError, and leaves Node's code on it.
  const codes = [(error.cause as NodeJS.ErrnoException | undefined)?.code, error.code].map(String);
  for (const code of codes) {
    const [, cause, advice] = CAUSES.find(([pattern]) => pattern.test(code)) ?? [];
    if (cause) return `No answer from ${place}: ${cause}${code.endsWith('Error') ? '' : ` (${code})`}. ${advice}`;
  }
}
