import { bodyLimit } from 'hono/body-limit';
import { HTTPException } from 'hono/http-exception';
import type * as z from 'zod';
import { CallError, InputError } from '../model/errors.js';
import { excerpt } from '../text/masking/redact.js';
import { requirementOf } from '../text/requirement.js';
import { listOf } from '../text/words.js';
import type { Problem } from './answers.js';
import { MAX_BODY_BYTES } from './limits.js';

export const PROBLEM_TYPE = 'application/problem+json';

const TITLES = {
  400: 'Bad Request',
  401: 'Unauthorized',
  403: 'Forbidden',
  404: 'Not Found',
  405: 'Method Not Allowed',
  409: 'Conflict',
  413: 'Content Too Large',
  415: 'Unsupported Media Type',
  500: 'Internal Server Error',
  502: 'Bad Gateway',
  503: 'Service Unavailable',
} as const;

type Status = keyof typeof TITLES;

/** A refusal with a status other than an `InputError`'s 400. */
export class ApiError extends Error {
  override readonly name = 'Refusal';

  constructor(
    readonly status: Status,
    message: string,
  ) {
    super(message);
  }
}

/** An RFC 9457 problem document. */
export function problem(status: Status, detail: string, headers: Record<string, string> = {}): Response {
  const body: Problem = { title: TITLES[status], status, detail };
  return new Response(JSON.stringify(body), { status, headers: { 'content-type': PROBLEM_TYPE, ...headers } });
}

export const limitBody = bodyLimit({
  maxSize: MAX_BODY_BYTES,
  onError: () => problem(413, `body: must be at most ${MAX_BODY_BYTES} bytes`),
});

const MAX_NAMED_ISSUES = 10;

function describeIssue(issue: z.core.$ZodIssue, query?: Record<string, string[]>): string {
  const path = issue.path.join('.');
  if (issue.code === 'unrecognized_keys') {
    const names = issue.keys.map((key) => excerpt(path ? `${path}.${key}` : key, 40));
    return `${listOf(names)}: no such ${query ? 'parameter' : 'field'}`;
  }
  if (query?.[path]?.[1] !== undefined) return `${path}: must be given only once`;
  if (issue.message.endsWith('received undefined')) return `${path || 'body'}: is required`;
  return `${path || 'body'}: ${requirementOf(issue, 'json')}`;
}

/** One line that names each wrong field or, given the query, each wrong parameter. */
export function invalid(issues: z.core.$ZodIssue[], query?: Record<string, string[]>): InputError {
  const lines = new Set(issues.map((issue) => describeIssue(issue, query)));
  return new InputError([...lines].slice(0, MAX_NAMED_ISSUES).join('; '));
}

export function problemOf(error: Error): Response {
  if (error instanceof InputError) return problem(400, error.message);
  if (error instanceof ApiError) return problem(error.status, error.message);
  if (error instanceof HTTPException && error.status === 400) return problem(400, 'body: is not JSON');
  if (error instanceof HTTPException && error.status === 415) {
    return problem(415, 'content-type: must be application/json');
  }
  if (error instanceof CallError && ['throttled', 'unreachable', 'skipped'].includes(error.kind)) {
    return problem(
      503,
      `The table ${error.kind === 'throttled' ? 'is throttled' : 'did not answer in time'} (${error.call}). Try again.`,
      { 'retry-after': '2' },
    );
  }
  return problem(500, "The request failed. The API function's log has the cause.");
}
