import * as z from 'zod';
import { accountIdSchema, regionSchema } from '../config/fleet-settings.js';
import { findingSchema, KINDS, SEVERITIES } from '../model/finding.js';
import { RISK_STATES } from '../model/risk-row.js';
import { matchersSchema, silenceSchema } from '../model/silence.js';
import { AMI_PATTERN } from '../text/ami.js';
import { isName, nameInPaste } from '../text/pasted.js';
import { COVERAGE_STATES } from './answers.js';
import { DEFAULT_FINDINGS_PER_PAGE, MAX_FINDINGS_PER_PAGE, MAX_ROWS_PER_PAGE, MAX_SILENCE_DAYS } from './limits.js';

export const nameSchema = z.string().min(1, 'must not be empty').max(255, 'must be at most 255 characters');

export function wholeNumber(max: number) {
  const error = `must be a whole number from 1 to ${max}`;
  return z.coerce.number<string>({ error }).int({ error }).min(1, { error }).max(max, { error });
}

export const amiSchema = z.string().regex(AMI_PATTERN, "must be an AMI's name, or an id such as ami-0123456789abcdef0");

export const timeSchema = z.iso.datetime({ offset: true, error: 'must be a time such as 2026-11-03T12:00:00Z' });

const paging = (usual: number, max: number) => ({
  limit: wholeNumber(max).default(usual).describe('The maximum number of items to return.'),
  cursor: z.string().optional().describe('The `cursor` of the page before. Keep the filters the same.'),
});

export const idParamsSchema = z.object({
  id: z.string().regex(/^[\w-]{1,64}$/, 'must be an id of letters, digits and hyphens'),
});

const namePattern = (what: string) =>
  nameSchema.optional().describe(`${what} \`*\` stands for any text, and \`?\` for one character.`);

export const findingsQuerySchema = z
  .strictObject({
    status: findingSchema.shape.status.optional().describe('Without it, both.'),
    account: accountIdSchema.optional(),
    region: regionSchema.optional(),
    accountName: namePattern("The account's name, or its id where it has none."),
    cluster: namePattern('In any account and region.'),
    group: namePattern('A node group or pool.'),
    team: namePattern("The value of the group's or cluster's owner tag."),
    kind: z.enum(KINDS).optional(),
    severity: z.enum(SEVERITIES).optional(),
    rule: z
      .string()
      .regex(/^[a-z]+\/[a-z0-9-]+$/, 'must be a rule id such as auth/role-not-mapped')
      .optional()
      .describe('A rule among the causes, at any confidence.'),
    instance: z
      .string()
      .regex(/^i-[0-9a-z]{1,40}$/, 'must be an instance id such as i-0123456789abcdef0')
      .optional()
      .describe('An instance that it lists or names, or once did, in any episode.'),
    ami: amiSchema
      .optional()
      .describe('The AMI of an instance that the latest episode lists, by id or name. `*` stands for any text.'),
    since: timeSchema.optional().describe('Was open at any time after this, in any episode.'),
    until: timeSchema.optional().describe('Was open at any time before this, in any episode.'),
    order: z
      .enum(['newest', 'worst'])
      .optional()
      .describe('`worst`: open, silenced, then resolved; in each by severity, then impact. Without it, `newest`.'),
    ...paging(DEFAULT_FINDINGS_PER_PAGE, MAX_FINDINGS_PER_PAGE),
  })
  .refine(({ since = '', until = '' }) => !(Date.parse(since) > Date.parse(until)), {
    path: ['since'],
    error: 'must not be after until',
  });

export const searchQuerySchema = z.strictObject({
  q: z
    .string()
    .max(500, 'must be at most 500 characters')
    .transform(nameInPaste)
    .refine(isName, 'must have a letter or a digit')
    .describe("An id, a Node's name, or part of the name of an AMI, cluster, account, group or team, in any case."),
  cursor: z.string().optional().describe('The `cursor` of the page before.'),
});

export const findingQuerySchema = z.strictObject({
  episode: wholeNumber(999_999).optional().describe('An earlier episode, with its own evidence.'),
});

export const coverageQuerySchema = z.strictObject({
  status: z.enum(COVERAGE_STATES).optional(),
  account: accountIdSchema.optional(),
  region: regionSchema.optional(),
  cluster: nameSchema.optional().describe('Also keeps the rows without a cluster, which may hold it.'),
  ...paging(MAX_ROWS_PER_PAGE, MAX_ROWS_PER_PAGE),
});

export const risksQuerySchema = z.strictObject({
  verdict: z
    .enum([...RISK_STATES, 'all'])
    .optional()
    .describe('Without it, all but the groups that were lately judged `clear`.'),
  id: idParamsSchema.shape.id.optional().describe('One risk, whatever its verdict.'),
  account: accountIdSchema.optional(),
  region: regionSchema.optional(),
  cluster: nameSchema.optional().describe('The exact name, in any account and region.'),
  group: nameSchema.optional().describe('The exact name.'),
  team: nameSchema.optional(),
  rule: findingsQuerySchema.shape.rule,
  ami: findingsQuerySchema.shape.ami.describe(
    'An AMI that the group would launch, by id or name. `*` stands for any text.',
  ),
  ...paging(MAX_ROWS_PER_PAGE, MAX_ROWS_PER_PAGE),
});

export const summaryQuerySchema = z.strictObject({
  hours: wholeNumber(90 * 24)
    .default(24)
    .describe('How far back the trend goes.'),
});

export const silencesQuerySchema = z.strictObject({
  status: z.enum(['active', 'all']).default('active').describe('`all` adds those that ended in the last 30 days.'),
  ...paging(MAX_ROWS_PER_PAGE, MAX_ROWS_PER_PAGE),
});

export const coversQuerySchema = z.strictObject(paging(MAX_ROWS_PER_PAGE, MAX_ROWS_PER_PAGE));

const silenceEndSchema = z.strictObject({
  durationMinutes: z
    .int()
    .min(1)
    .optional()
    .describe(`From now. Give this or \`expiresAt\`. A silence lasts at most ${MAX_SILENCE_DAYS} days in all.`),
  expiresAt: timeSchema.optional(),
});

const hasOneEnd = z.refine<SilenceEnd>(
  ({ durationMinutes, expiresAt }) => (durationMinutes === undefined) !== (expiresAt === undefined),
  { error: 'needs either durationMinutes or expiresAt' },
);

export const silenceRequestSchema = z
  .strictObject({ matchers: matchersSchema, reason: silenceSchema.shape.reason, ...silenceEndSchema.shape })
  .check(hasOneEnd)
  .meta({ id: 'SilenceRequest' });

export const extensionRequestSchema = silenceEndSchema.check(hasOneEnd).meta({ id: 'ExtensionRequest' });

export const sweepsQuerySchema = z.strictObject({
  account: accountIdSchema,
  region: regionSchema.optional().describe("Without it, all of the account's audited regions."),
  cluster: nameSchema.optional().describe('Give the outcome for this cluster alone.'),
  since: timeSchema.optional().describe('The `requestedAt` to wait for. Without it, the latest request by anyone.'),
});

export const sweepRequestSchema = z
  .strictObject({
    account: accountIdSchema,
    region: regionSchema.optional().describe("Without it, all of the account's audited regions."),
  })
  .meta({ id: 'SweepRequest' });

export type FindingsQuery = z.output<typeof findingsQuerySchema>;
export type SearchQuery = z.output<typeof searchQuerySchema>;
export type CoverageQuery = z.output<typeof coverageQuerySchema>;
export type RisksQuery = z.output<typeof risksQuerySchema>;
export type SweepRequest = z.output<typeof sweepRequestSchema>;
export type SilencesQuery = z.output<typeof silencesQuerySchema>;
export type SilenceRequest = z.output<typeof silenceRequestSchema>;
export type SilenceEnd = z.output<typeof silenceEndSchema>;
export type CoversQuery = z.output<typeof coversQuerySchema>;
export type SweepsQuery = z.output<typeof sweepsQuerySchema>;
