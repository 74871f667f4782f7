import { createHash, randomBytes, timingSafeEqual } from 'node:crypto';
import type { MiddlewareHandler } from 'hono';
import { problem } from '../../../shared/api/problem.js';
import { TOKEN_CHALLENGE, TOKEN_PARAMETER } from './source.js';

export const newToken = (): string => randomBytes(32).toString('hex');

/** Digests have one length, which a comparison in constant time needs. */
const digestOf = (text: string) => createHash('sha256').update(text).digest();

/** No cookie is set: a browser sends those of 127.0.0.1 to every port, and so to other users' servers. */
export function requireToken(token: string): MiddlewareHandler {
  const expected = digestOf(token);
  return async (c, next) => {
    const given = /^Bearer +(\S+)$/i.exec(c.req.header('authorization') ?? '')?.[1] ?? c.req.query(TOKEN_PARAMETER);
    if (timingSafeEqual(digestOf(given ?? ''), expected)) return next();
    const cause = given ? 'This token is wrong, or is from an earlier run.' : 'This dashboard is private.';
    const advice =
      'Open the address that `rollcall ui --private` printed, or send its token as "Authorization: Bearer".';
    return problem(401, `${cause} ${advice}`, { 'www-authenticate': TOKEN_CHALLENGE });
  };
}
