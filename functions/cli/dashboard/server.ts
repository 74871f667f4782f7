import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { createAdaptorServer, type HttpBindings } from '@hono/node-server';
import { Hono, type MiddlewareHandler } from 'hono';
import { limitBody, problem } from '../../../shared/api/problem.js';
import type { ApiTransport } from '../../../shared/model/api-transport.js';
import { CallError, InputError, messageOf } from '../../../shared/model/errors.js';
import { type Source, TOKEN_PARAMETER } from './source.js';
import { requireToken } from './token.js';

export interface Dashboard {
  /** With the token, if there is one. */
  url: string;
  stop(): Promise<void>;
}

/** A deployment, or the embedded pipeline. */
export interface Backend {
  send: ApiTransport;
  now(): number;
  stop(): Promise<void>;
}

export interface DashboardOptions extends Omit<Backend, 'stop'> {
  source: Source;
  /** 0 for any free one. */
  port: number;
  /** The folder that `buildDashboard` wrote. */
  assets: URL;
  /** With it, only the page's own files are served to whoever lacks it. */
  token?: string;
}

type Env = { Bindings: HttpBindings };

const HOST = '127.0.0.1';

const WHY_NOT_LISTENING: Record<string, string> = { EADDRINUSE: 'it is in use', EACCES: 'only root may use it' };

const ASSETS = [
  { path: '/', file: 'index.html', type: 'text/html; charset=utf-8' },
  { path: '/app.js', file: 'app.js', type: 'text/javascript; charset=utf-8' },
  { path: '/app.css', file: 'app.css', type: 'text/css; charset=utf-8' },
  { path: '/icon.svg', file: 'icon.svg', type: 'image/svg+xml' },
];

const SAFE_HEADERS = {
  'content-security-policy':
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
  'x-content-type-options': 'nosniff',
  'cross-origin-resource-policy': 'same-origin',
  'cross-origin-opener-policy': 'same-origin',
  'referrer-policy': 'no-referrer',
  'cache-control': 'no-store',
};

/** The server signs with the user's credentials, so no other site that the user has open may reach it. */
const ownPageOnly: MiddlewareHandler<Env> = async (c, next) => {
  const { host = '', origin, 'sec-fetch-site': site = 'none' } = c.req.header();
  // A name that an attacker has pointed at 127.0.0.1 arrives with that name as its host.
  const port = c.env.incoming.socket.localPort;
  const hosts = [HOST, 'localhost'].map((name) => new URL(`http://${name}:${port}`).host);
  if (!hosts.includes(host)) return problem(403, `The dashboard answers only as ${hosts.join(' or ')}.`);
  // A link from a chat or a wiki may open the page, which reads and changes nothing by itself.
  const isLinkToPage = c.req.method === 'GET' && c.req.path === '/';
  const isForeign = !['none', 'same-origin'].includes(site) && !isLinkToPage;
  if (isForeign || (origin !== undefined && origin !== `http://${host}`)) {
    return problem(403, 'The dashboard takes no requests from other origins.');
  }
  await next();
};

async function createServerApp({ send, source, now, assets, token }: DashboardOptions) {
  const app = new Hono<Env>();
  app.use(async (c, next) => {
    await next();
    for (const [name, value] of Object.entries(SAFE_HEADERS)) c.header(name, value);
  });
  app.use(ownPageOnly, limitBody);
  for (const { path, file, type } of ASSETS) {
    const content = await readFile(new URL(file, assets), 'utf8');
    app.get(path, (c) => c.body(content, 200, { 'content-type': type }));
  }
  // A reload sends no token, so the files above need none. They are the same for everyone.
  if (token) app.use(requireToken(token));
  app.get('/source.json', (c) => c.json({ ...source, now: now() }));
  for (const method of ['GET', 'POST', 'DELETE'] as const) {
    app.on(method, '/api/*', async (c) => {
      // A form on another site cannot send this type.
      if (method === 'POST' && !/^application\/json\s*(;|$)/i.test(c.req.header('content-type') ?? '')) {
        return problem(415, 'content-type: must be application/json');
      }
      const { pathname, searchParams: query } = new URL(c.req.url);
      if (token) query.delete(TOKEN_PARAMETER);
      const body = method === 'POST' ? await c.req.text() : undefined;
      const answer = await send({ method, path: pathname.slice('/api'.length) || '/', query, body });
      // Whatever answered in the API's place, such as a proxy, is not shown as a page of this origin.
      const type = /^application\/(problem\+)?json/.test(answer.contentType) ? answer.contentType : 'text/plain';
      return new Response(answer.body || null, { status: answer.status, headers: { 'content-type': type } });
    });
  }
  app.notFound(() => problem(404, 'There is no such route.'));
  app.onError((error) =>
    problem(502, error instanceof CallError ? error.message : `The findings API did not respond: ${messageOf(error)}`),
  );
  return app;
}

/** Serves the page on loopback, and passes `/api/*` to the findings API. */
export async function serveDashboard(options: DashboardOptions): Promise<Dashboard> {
  const { fetch } = await createServerApp(options);
  const server = createAdaptorServer({ fetch }) as Server;
  try {
    await once(server.listen(options.port, HOST), 'listening');
  } catch (error) {
    const why = WHY_NOT_LISTENING[(error as NodeJS.ErrnoException).code ?? ''] ?? messageOf(error);
    throw new InputError(`Cannot listen on port ${options.port}: ${why}. Choose another with --port.`);
  }
  const { port } = server.address() as AddressInfo;
  return {
    url: `http://${HOST}:${port}/${options.token ? `?${TOKEN_PARAMETER}=${options.token}` : ''}`,
    stop: () =>
      new Promise((done) => {
        server.close(() => done());
        server.closeAllConnections();
      }),
  };
}
