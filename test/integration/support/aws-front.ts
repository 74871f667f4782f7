// moto behind a loopback proxy, which adds what moto lacks and corrects what it invents.
import { createServer, request } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { freePort, listen } from '../../support/loopback.js';
import { peer } from './peers.js';
import { startServer } from './processes.js';

/** The account that moto gives to any key that it does not know. */
export const HOME_ACCOUNT = '123456789012';
export const HOME_KEYS = { accessKeyId: 'testing', secretAccessKey: 'testing' };
const HOME_USER = `arn:aws:iam::${HOME_ACCOUNT}:user/moto`;

export const jsonAnswer = (value, status = 200, headers = {}) => ({
  status,
  headers: { 'content-type': 'application/json', ...headers },
  body: JSON.stringify(value),
});

export const jsonRefusal = (status, name, message) => jsonAnswer({ message }, status, { 'x-amzn-errortype': name });

/** The answer with its text changed. */
export const edited = (answer, edit) => ({ ...answer, body: edit(answer.body.toString()) });

async function startMoto(lifetime, managedPolicies) {
  const port = await freePort();
  const isReady = async () => (await fetch(`http://127.0.0.1:${port}/moto-api/config`)).ok;
  const env = {
    S3_IGNORE_SUBDOMAIN_BUCKETNAME: 'true',
    MOTO_IAM_LOAD_MANAGED_POLICIES: managedPolicies,
    MOTO_PORT: port,
  };
  const args = ['-H', '127.0.0.1', '-p', String(port)];
  return { port, ...(await lifetime.keep(startServer(peer('moto', 'moto_server'), args, isReady, { env }))) };
}

function callOf(incoming, body, identities) {
  const { method, url: path, headers } = incoming;
  const [accessKeyId, , region, service] = /Credential=([^,]+)/.exec(headers.authorization ?? '')?.[1].split('/') ?? [];
  const form = new URLSearchParams(headers['content-type']?.includes('urlencoded') ? body.toString() : '');
  const action = headers['x-amz-target']?.split('.').at(-1) ?? form.get('Action');
  return { method, path, headers, body, form, region, service, action, caller: identities.get(accessKeyId) };
}

/** moto lets anyone assume any role, and an authenticator needs to know whose each key is. */
function sts({ identities, refusedRoles }) {
  return async (call, next) => {
    if (call.action !== 'AssumeRole') return next(call);
    const [principalArn, session] = [call.form.get('RoleArn'), call.form.get('RoleSessionName')];
    if (refusedRoles.has(principalArn)) {
      const message = `User: ${call.caller.arn} is not authorized to perform: sts:AssumeRole on resource: ${principalArn}`;
      const body = `<ErrorResponse><Error><Type>Sender</Type><Code>AccessDenied</Code><Message>${message}</Message></Error></ErrorResponse>`;
      return { status: 403, headers: {}, body };
    }
    const answer = await next(call);
    const field = (name) => new RegExp(`<${name}>([^<]*)`).exec(answer.body.toString())?.[1];
    const identity = { principalArn, session, arn: field('Arn'), account: principalArn.split(':')[4] };
    identities.set(field('AccessKeyId'), { ...identity, secretAccessKey: field('SecretAccessKey') });
    return answer;
  };
}

/**
 * A handler is `(call, next) => answer`; the last one added sees a call first. `refusedRoles` holds the ARNs that may
 * not be assumed, and `calls` every call that came in.
 */
export async function startAws(lifetime, managedPolicies) {
  const moto = await startMoto(lifetime, managedPolicies);
  const home = { ...HOME_KEYS, account: HOME_ACCOUNT, arn: HOME_USER, principalArn: HOME_USER, session: 'moto' };
  const identities = new Map([[HOME_KEYS.accessKeyId, home]]);
  const refusedRoles = new Set();
  const calls = [];

  let answerTo = ({ method, path, headers: { expect: _, 'transfer-encoding': __, ...given }, body }) =>
    new Promise((resolve, reject) => {
      const headers = { ...given, 'content-length': Buffer.byteLength(body) };
      request({ host: '127.0.0.1', port: moto.port, method, path, headers, agent: false }, async (response) =>
        resolve({ status: response.statusCode, headers: response.headers, body: await buffer(response) }),
      )
        .on('error', reject)
        .end(body);
    });
  const use = (handler) => {
    const next = answerTo;
    answerTo = (call) => handler(call, next);
  };
  use(sts({ identities, refusedRoles }));

  const server = createServer(async (incoming, response) => {
    const call = callOf(incoming, await buffer(incoming), identities);
    const { status, headers, body } = await Promise.resolve()
      .then(() => answerTo(call))
      .catch((error) => jsonRefusal(500, 'TestbedError', error.stack));
    const { service, action, method, path, caller } = call;
    calls.push({ service, action, method, path, status, by: caller?.principalArn });
    const { connection: _, 'transfer-encoding': __, ...kept } = headers;
    response.writeHead(status, method === 'HEAD' ? kept : { ...kept, 'content-length': Buffer.byteLength(body) });
    response.end(body);
  });
  server.keepAliveTimeout = 0;
  const { port } = await lifetime.keep(listen(server));
  // Spelled localhost, which is how moto knows that a bucket's name is in the path.
  return { url: `http://localhost:${port}`, use, identities, refusedRoles, calls, motoSaid: moto.said };
}
