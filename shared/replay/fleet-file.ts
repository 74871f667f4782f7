import { createReadStream } from 'node:fs';
import type * as z from 'zod';
import { InputError, messageOf } from '../model/errors.js';
import type { Scope } from '../model/fleet.js';
import { fileProblem } from '../text/file-error.js';
import { excerpt } from '../text/masking/redact.js';
import { requirementOf } from '../text/requirement.js';
import { decodeIfUtf16 } from '../text/utf16.js';
import { type Fleet, fleetSchema } from './fleet-schema.js';
import { partitionOf } from './partition.js';

export type { Fleet } from './fleet-schema.js';

/** Half of the longest string that Node can hold, and room for 10,000 nodes at full size. */
export const MAX_FLEET_FILE_MIB = 256;

export async function loadFleet(path: string, maxMib = MAX_FLEET_FILE_MIB): Promise<Fleet> {
  const refuse = (reason: string) => new InputError(`Cannot use the fleet file ${excerpt(path)}: ${reason}.`);
  const maxBytes = maxMib * 1024 * 1024;
  const parts: Buffer[] = [];
  try {
    // Read to one byte past the limit: a pipe has no size to ask for.
    for await (const part of createReadStream(path, { end: maxBytes, highWaterMark: 1 << 20 })) parts.push(part);
  } catch (error) {
    throw refuse(excerpt(fileProblem(error)));
  }
  const bytes = Buffer.concat(parts);
  if (bytes.length > maxBytes) throw refuse(`it is over the limit of ${maxMib} MiB`);

  const text = decodeIfUtf16(bytes) ?? new TextDecoder().decode(bytes);
  if (!text.trim()) throw refuse('it is empty');
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    throw refuse(`it is not valid JSON${placeOfSyntaxError(text, messageOf(error))}`);
  }
  const issue = fleetSchema.safeParse(value, { reportInput: true }).error?.issues[0];
  if (issue) throw refuse(excerpt(describe(issue)));
  return value as Fleet;
}

/** Every active account, in the regions that it lists. */
export const scopesOf = (fleet: Fleet): Scope[] =>
  Object.entries(fleet.accounts)
    .filter(([, { state = 'ACTIVE' }]) => state === 'ACTIVE')
    .flatMap(([account, { name, regions = {} }]) =>
      Object.keys(regions).map((region) => ({ partition: partitionOf(region), account, accountName: name, region })),
    );

/** V8's own message can quote the file, which may hold secrets, so only the place is taken from it. */
function placeOfSyntaxError(text: string, message: string): string {
  const stated = /at position (\d+)/.exec(message)?.[1];
  const position = stated ? Number(stated) : positionOfBadToken(text);
  if (position >= text.trimEnd().length) return ': it ends too early';
  const before = text.slice(0, position);
  return ` at line ${before.split('\n').length}, column ${position - before.lastIndexOf('\n')}`;
}

/** V8 gives no position for an unexpected token: find the shortest start of the text that has it. */
function positionOfBadToken(text: string): number {
  let [good, bad] = [0, text.length + 1];
  while (bad - good > 1) {
    const middle = Math.floor((good + bad) / 2);
    let broken = false;
    try {
      JSON.parse(text.slice(0, middle));
    } catch (error) {
      broken = messageOf(error).endsWith('is not valid JSON');
    }
    if (broken) bad = middle;
    else good = middle;
  }
  return good;
}

function describe(issue: z.core.$ZodIssue): string {
  const place = issue.path.map((key) => (typeof key === 'number' ? `[${key}]` : `.${String(key)}`)).join('');
  const subject = place.slice(1) || 'its content';
  if (issue.code === 'invalid_key') return `${subject} ${requirementOf(issue.issues[0] ?? issue, 'json')}`;
  if (issue.input === undefined) return `${subject} is missing`;
  if (issue.code === 'invalid_type' && !issue.message.startsWith('must')) {
    const expected = { record: 'object', int: 'integer' }[issue.expected as string] ?? issue.expected;
    return `${subject} must be ${/^[aeiou]/.test(expected) ? 'an' : 'a'} ${expected}`;
  }
  const requirement = requirementOf(issue, 'json');
  return `${subject}${/^(must|is) /.test(requirement) ? '' : ':'} ${requirement}`;
}
