import * as z from 'zod';
import { accountIdSchema, regionSchema } from '../config/fleet-settings.js';
import { type Dimension, INVENTORY_DIMENSIONS, JOIN_DIMENSIONS, MAX_DIMENSIONS } from '../rollouts/dimensions.js';
import { MAX_STEPS } from '../rollouts/steps.js';
import { amiSchema, nameSchema, timeSchema, wholeNumber } from './requests.js';

const MAX_LIST_CHARS = 4000;
const name = nameSchema.optional().describe('`*` stands for any text.');
const listIn = (text: string) => [...new Set(text.split(','))];

const place = {
  account: accountIdSchema.optional(),
  region: regionSchema.optional(),
  cluster: z
    .string()
    .max(MAX_LIST_CHARS, `must be at most ${MAX_LIST_CHARS} characters`)
    .refine((text) => !listIn(text).includes(''), 'must not hold an empty name')
    .transform(listIn)
    .optional()
    .describe('Names, with commas between. `*` stands for any text.'),
  team: name,
};

const ami = amiSchema.describe('An id, a name in which `*` stands for any text, or a release such as v20261101.');
const exactCluster = nameSchema.optional().describe('One name, in which a comma or a star stands for itself.');
const filters = {
  ...place,
  exactCluster,
  group: name,
  type: name,
  zone: name,
  capacityType: name,
  ami: ami.optional(),
};
const since = timeSchema.optional().describe('Launched at or after this. Without it, seven days before the end.');
const until = timeSchema.optional().describe('Launched before this. Without it, now.');

function by(choices: readonly Dimension[]) {
  const text = `one or two of ${choices.join(', ')}, with a comma between`;
  const isValid = (names: string[]) =>
    names.length <= MAX_DIMENSIONS && names.every((one) => choices.some((choice) => choice === one));
  return z
    .string()
    .refine((given) => isValid(listIn(given)), `must be ${text}`)
    .default('ami')
    .transform((given) => listIn(given) as Dimension[])
    .describe(`What the rows are: ${text}.`);
}

const steps = wholeNumber(MAX_STEPS).optional().describe('Adds `overTime`, in about so many steps, or fewer.');

export const joinsQuerySchema = z
  .strictObject({ by: by(JOIN_DIMENSIONS), since, until, steps, ...filters })
  .refine(({ by, steps }) => !(steps && by.includes('day')), { path: ['steps'], error: 'cannot be given with by=day' });

export const inventoryQuerySchema = z.strictObject({ by: by(INVENTORY_DIMENSIONS), ...filters });

export const rolloutQuerySchema = z.strictObject({
  ...filters,
  ami,
  since,
  splitAt: timeSchema.optional().describe('Also counts, on their own, the launches since this recent time.'),
});

export const reportQuerySchema = z.strictObject({ since, until, ...place });

export type JoinsQuery = z.output<typeof joinsQuerySchema>;
export type InventoryQuery = z.output<typeof inventoryQuerySchema>;
export type RolloutQuery = z.output<typeof rolloutQuerySchema>;
export type ReportQuery = z.output<typeof reportQuerySchema>;
