import { createHash, createHmac } from 'node:crypto';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { listen } from './loopback.js';

const sha256 = (data) => createHash('sha256').update(data).digest('hex');
const hmac = (key, data) => createHmac('sha256', key).update(data).digest();
const encode = (part) =>
  encodeURIComponent(part).replace(/[!'()*]/g, (c) => `%${c.charCodeAt(0).toString(16).toUpperCase()}`);

/** Checks Signature Version 4 from what arrived on the wire, without the SDK's signer. */
function isSigned({ method, headers }, url, body, secret) {
  const [, scope, names, signature] =
    /^AWS4-HMAC-SHA256 Credential=\w+\/(\S+\/execute-api\/aws4_request), SignedHeaders=(\S+), Signature=(\w+)$/.exec(
      headers.authorization,
    ) ?? [];
  if (!scope) return false;
  const query = [...url.searchParams]
    .sort()
    .map((pair) => pair.map(encode).join('='))
    .join('&');
  const signedHeaders = names
    .split(';')
    .map((name) => `${name}:${headers[name]}\n`)
    .join('');
  const canonical = [method, url.pathname, query, signedHeaders, names, sha256(body)].join('\n');
  const key = scope.split('/').reduce(hmac, `AWS4${secret}`);
  return (
    signature ===
    hmac(key, ['AWS4-HMAC-SHA256', headers['x-amz-date'], scope, sha256(canonical)].join('\n')).toString('hex')
  );
}

/** Stands in for the gateway under /v1: it refuses what its `secret` did not sign, and hands the rest to `send`. */
export async function startGateway(send, secret = 'testing') {
  const gateway = { secret };
  const running = await listen(
    createServer(async (request, response) => {
      const url = new URL(request.url, 'http://localhost');
      const body = await text(request);
      const path = url.pathname.replace(/^\/v1/, '');
      const answer = isSigned(request, url, body, gateway.secret)
        ? await send({ method: request.method, path, query: url.searchParams, body: body || undefined })
        : { status: 403, contentType: 'application/json', body: '{"message":"Forbidden"}' };
      response.writeHead(answer.status, { 'content-type': answer.contentType }).end(answer.body);
    }),
  );
  return Object.assign(gateway, { url: `http://127.0.0.1:${running.port}/v1/`, stop: running.stop });
}
