import type * as z from 'zod';
import { count } from './words.js';

type Issue = z.core.$ZodIssue;

const TYPE_NAMES: Record<string, string> = {
  array: 'a list',
  boolean: 'true or false',
  int: 'a whole number',
  number: 'a number',
  string: 'text',
  tuple: 'a list',
};

/** Each format has a word of its own for keys with values. */
const OBJECT_NAMES = { json: 'an object', yaml: 'a mapping' };

/** How zod's own messages begin. Those in this project's schemas follow a field's name, and begin with a verb. */
const FROM_ZOD = /^(Invalid|Too (small|big)|Unrecognized)\b/;

function bound(origin: string, side: string, limit: number | bigint): string {
  if (origin !== 'array' && origin !== 'string') return `must be ${side} ${limit}`;
  return `must have ${side} ${count(Number(limit), origin === 'array' ? 'item' : 'character')}`;
}

/** What a value must be, as in "must have at most 500 characters". A message that the schema gives is kept. */
export function requirementOf(issue: Issue, format: keyof typeof OBJECT_NAMES): string {
  if (!FROM_ZOD.test(issue.message)) return issue.message;
  switch (issue.code) {
    case 'invalid_type':
      if (issue.expected === 'object' || issue.expected === 'record') return `must be ${OBJECT_NAMES[format]}`;
      return `must be ${TYPE_NAMES[issue.expected] ?? 'of another type'}`;
    case 'invalid_value':
      return `must be ${issue.values.length > 1 ? 'one of ' : ''}${issue.values.join(', ')}`;
    case 'too_small':
      if (issue.origin === 'string' && issue.minimum === 1) return 'must not be empty';
      return bound(issue.origin, issue.inclusive ? 'at least' : 'more than', issue.minimum);
    case 'too_big':
      return bound(issue.origin, issue.inclusive ? 'at most' : 'less than', issue.maximum);
    case 'not_multiple_of':
      return `must be a multiple of ${issue.divisor}`;
    case 'invalid_format':
      return issue.format === 'regex' ? `must match ${issue.pattern}` : `must be a valid ${issue.format}`;
    case 'invalid_union': {
      const forms = issue.errors.flatMap(([first]) => (first ? requirementOf(first, format) : []));
      return forms.join(' or ').replaceAll(' or must be ', ' or ') || 'is none of the kinds that are allowed';
    }
    default:
      return 'is not allowed';
  }
}
