import * as z from 'zod';

export type JsonSchema = z.core.JSONSchema.JSONSchema;
type Subschema = JsonSchema | boolean | JsonSchema[] | (JsonSchema | boolean)[] | undefined;

/** Values as they are written. Editors use this, and so does the loader, to know what each value is meant to be. */
export const jsonSchemaOf = (schema: z.ZodType): JsonSchema =>
  z.toJSONSchema(schema, { io: 'input', target: 'draft-7' });

/** The forms that a value may take: the members of a union, or the one schema. */
export function formsOf(schema: Subschema): JsonSchema[] {
  if (typeof schema !== 'object' || Array.isArray(schema)) return [];
  const members = schema.anyOf ?? schema.oneOf;
  return members ? members.flatMap(formsOf) : [schema];
}

/** The values that a form lists, if it lists any. */
export const choicesOf = (form: JsonSchema): unknown[] => form.enum ?? (form.const === undefined ? [] : [form.const]);

/** The forms of one key or item of a value that has the given forms. */
export const formsWithin = (forms: JsonSchema[], step: PropertyKey): JsonSchema[] =>
  forms.flatMap((form) => {
    if (typeof step === 'number') return formsOf(form.items);
    const known = Object.hasOwn(form.properties ?? {}, step);
    return formsOf(known ? form.properties?.[String(step)] : form.additionalProperties);
  });

export const keysOf = (forms: JsonSchema[]): string[] => [
  ...new Set(forms.flatMap((form) => Object.keys(form.properties ?? {}))),
];
