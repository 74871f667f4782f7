import { expect, it } from 'vitest';
import * as z from 'zod';
import * as operations from '../../shared/api/operations.js';
import { invalid } from '../../shared/api/problem.js';
import { LIBRARY_WORDS } from '../support/library-words.js';

const BAD_TEXTS = ['', ' ', '-1', '0', '1.5', '1e99', ',', '%\u0000', 'x'.repeat(5000), '2026-13-45T'];
const BAD_JSON = [...BAD_TEXTS, undefined, null, true, -1, 0, 1.5, 1e99, [], [null], {}, { other: 1 }];

/** The path of each field, at any depth. */
const pathsIn = (schema) => [
  ...Object.entries(schema.properties ?? {}).flatMap(([name, inner]) =>
    [[], ...pathsIn(inner)].map((path) => [name, ...path]),
  ),
  ...(schema.items ? [[], ...pathsIn(schema.items)].map((path) => [0, ...path]) : []),
];

const inputs = Object.values(operations).flatMap(({ method, path, request: { params, query, body } = {} }) =>
  Object.entries({ params, query, body: body?.content['application/json'].schema })
    .filter(([, schema]) => schema)
    .map(([part, schema]) => ({ name: `${method} ${path}`, part, schema })),
);

it.each(inputs)('$name says in plain words what is wrong with any field of its $part', ({ part, schema }) => {
  const paths = pathsIn(z.toJSONSchema(schema, { io: 'input', reused: 'inline' }));
  const values = part === 'body' ? BAD_JSON : [...BAD_TEXTS, ['a', 'b']];
  const withValue = (path, value) => path.reduceRight((inner, key) => (key === 0 ? [inner] : { [key]: inner }), value);
  const cases = [...paths, ['unknown'], ...(part === 'body' ? [[]] : [])].flatMap((path) =>
    values.map((value) => withValue(path, value)),
  );
  const details = cases
    .flatMap((input) => schema.safeParse(input).error?.issues ?? [])
    .map((issue) => invalid([issue], part === 'query' ? {} : undefined).message);

  expect(details.filter((detail) => LIBRARY_WORDS.test(detail) || !/^[\w.]+: [a-z]/.test(detail))).toEqual([]);
  const named = new Set(details.map((detail) => detail.split(':')[0]));
  // A cursor is checked when it is opened.
  expect(paths.map((path) => path.join('.')).filter((path) => path !== 'cursor' && !named.has(path))).toEqual([]);
});
