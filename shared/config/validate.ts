import type * as z from 'zod';
import { InputError } from '../model/errors.js';
import { excerpt } from '../text/masking/redact.js';
import { requirementOf } from '../text/requirement.js';
import { formsOf, formsWithin, type JsonSchema, jsonSchemaOf, keysOf } from './json-schema.js';

type Issue = z.core.$ZodIssue;

export interface ConfigProblem {
  path: PropertyKey[];
  /** Follows the key's name. */
  text: string;
}

/** Says where a problem is, as "rollcall.config.yaml:7". */
export type Locate = (path: PropertyKey[]) => string;

const MAX_SHOWN = 3;

const nameOf = (path: PropertyKey[]): string =>
  excerpt(
    path.map((step, at) => (typeof step === 'number' ? `[${step}]` : `${at ? '.' : ''}${String(step)}`)).join(''),
    120,
  ) || 'The configuration';

function found(value: unknown): string {
  if (value === undefined) return 'is missing';
  if (value === null || value === '') return 'is empty';
  if (Array.isArray(value) && value.length === 0) return 'is empty';
  if (typeof value === 'object') return `is ${Array.isArray(value) ? 'a list' : 'a mapping'}`;
  if (typeof value !== 'string') return `is ${String(value)}`;
  // A webhook's URL is its secret, and people paste it where the secret's name belongs.
  return /:\/\/|hooks\./.test(value) ? 'is a URL' : `is ${JSON.stringify(excerpt(value, 80))}`;
}

const isOtherForm = (issue: Issue) =>
  issue.path.length === 0 && (issue.code === 'invalid_type' || issue.code === 'invalid_value');

function problemsOf(issue: Issue, root: JsonSchema[], parent: PropertyKey[] = []): ConfigProblem[] {
  const path = [...parent, ...issue.path];
  const keys = keysOf(path.reduce(formsWithin, root));
  const must = (requirement: string) => {
    const text = keys.length > 0 ? requirement.replace('a mapping', `a mapping of ${keys.join(', ')}`) : requirement;
    return [{ path, text: `${found(issue.input)}: ${text}` }];
  };
  switch (issue.code) {
    case 'unrecognized_keys':
      return issue.keys.map((key) => ({
        path: [...path, key],
        text: `is not a setting: the keys allowed here are ${keys.join(', ')}`,
      }));
    case 'invalid_key':
      return [{ path, text: `is not allowed as a key: ${requirementOf(issue.issues[0] ?? issue, 'yaml')}` }];
    case 'invalid_union': {
      // The member of the union that the value was meant for is the one whose type it has.
      const meant = issue.errors.find((issues) => !issues.some(isOtherForm));
      return meant ? meant.flatMap((inner) => problemsOf(inner, root, path)) : must(requirementOf(issue, 'yaml'));
    }
    default:
      // A refinement's message stands alone. Its value is not shown, since one of them catches a pasted key.
      return issue.code === 'custom' ? [{ path, text: issue.message }] : must(requirementOf(issue, 'yaml'));
  }
}

/** Throws an `InputError` of one line that names each key and what it allows. */
export function parseWith<T>(schema: z.ZodType<T>, input: unknown, locate: Locate): T {
  const result = schema.safeParse(input, { reportInput: true });
  if (result.success) return result.data;
  const root = formsOf(jsonSchemaOf(schema));
  throw refusal(
    result.error.issues.flatMap((issue) => problemsOf(issue, root)),
    locate,
  );
}

export function refusal(problems: ConfigProblem[], locate: Locate): InputError {
  const shown = problems.slice(0, MAX_SHOWN).map(({ path, text }) => `${locate(path)}: ${nameOf(path)} ${text}.`);
  const more = problems.length - shown.length;
  return new InputError([...shown, ...(more > 0 ? [`And ${more} more.`] : [])].join(' '));
}
