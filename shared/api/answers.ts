import * as z from 'zod';
import { COVERAGE_STATUSES, coverageSchema } from '../model/coverage.js';
import { findingSchema, KINDS, STAGES } from '../model/finding.js';
import { listedFindingSchema } from '../model/listed-finding.js';
import { listedRiskSchema } from '../model/risk-row.js';
import { silenceSchema } from '../model/silence.js';
import { silenceCoverSchema } from '../model/silence-cover.js';
import { sweepStatusSchema } from '../model/sweep-status.js';
import { MAX_LISTED_EPISODES, MAX_SUMMARY_GAPS } from './limits.js';

const time = z.iso.datetime();

export const pageSchema = <T extends z.ZodType>(item: T) =>
  z.object({
    items: z.array(item),
    cursor: z.string().nullable().describe('Null on the last page. A page can be short, or empty, and still have one.'),
  });

export const problemSchema = z
  .object({
    title: z.string(),
    status: z.int(),
    detail: z.string().describe('Names each parameter or field that is wrong.'),
  })
  .meta({ id: 'Problem' });

export const silenceAnswerSchema = silenceSchema.meta({ id: 'Silence' });

export const madeSilenceSchema = silenceSchema
  .extend({ notice: z.string().optional().describe('Says why, if the reason was not kept as it was sent.') })
  .meta({ id: 'MadeSilence' });

export const coverAnswerSchema = silenceCoverSchema.meta({ id: 'SilenceCover' });

export const coverRowSchema = z.object({ id: z.string(), covers: coverAnswerSchema });

const silencedBy = silenceAnswerSchema.optional();

export const findingRowSchema = listedFindingSchema.extend({ silencedBy }).meta({ id: 'FindingRow' });

export const findingsPageSchema = pageSchema(findingRowSchema).extend({
  truncated: z
    .boolean()
    .optional()
    .describe('With `order=worst`: there are too many to rank, so the oldest are left out.'),
});

export const findingDetailSchema = findingSchema
  .extend({
    silencedBy,
    latestEpisode: z.int(),
    episodes: z
      .array(
        findingSchema
          .pick({ episode: true, severity: true, summary: true, openedAt: true, resolvedAt: true, resolution: true })
          .extend({ rule: z.string().optional().describe('The confirmed or likely cause.') }),
      )
      .describe(`The episodes before the latest, newest first: at most ${MAX_LISTED_EPISODES}.`),
  })
  .meta({ id: 'Finding' });

export const riskRowSchema = listedRiskSchema.extend({ silencedBy }).meta({ id: 'Risk' });

/** What a sweep reports, and then the two ways in which there is no current report. */
export const COVERAGE_STATES = [...COVERAGE_STATUSES, 'stale', 'not-swept'] as const;

export const coverageRowSchema = coverageSchema
  .extend({
    status: z.enum(COVERAGE_STATES),
    lastStatus: coverageSchema.shape.status.optional().describe('What the last sweep of a `stale` row reported.'),
    sweptAt: time.optional(),
  })
  .meta({ id: 'Coverage' });

const placeSchema = z.object({ account: z.string(), region: z.string(), cluster: z.string() });
const countsSchema = z.object({ critical: z.int(), warning: z.int(), info: z.int() });

export const summarySchema = z
  .object({
    at: time,
    truncated: z.boolean().describe('Too many findings are open to read them all: their counts are lower bounds.'),
    open: countsSchema.extend({ total: z.int(), silenced: z.int(), instances: z.int() }),
    clusters: z
      .array(countsSchema.extend(placeSchema.shape))
      .describe('The clusters that have open findings, in the order of the worst finding of each.'),
    causes: z
      .array(
        z.object({
          rule: z.string().nullable(),
          findings: z.int(),
          clusters: z.int(),
          worstClusters: z.array(placeSchema).describe('The first three of its clusters.'),
        }),
      )
      .describe(
        'Open findings by confirmed or likely cause, in the order of the worst finding of each. `rule` is null where there is none.',
      ),
    coverage: z.record(z.enum(COVERAGE_STATES), z.int()).describe('Rows of `GET /coverage`, by status.'),
    gaps: z
      .object({
        total: z.int(),
        partlyRead: z.int().describe('Those whose status is `full`: a side read failed, as `undetectable` says.'),
        worst: z.array(coverageRowSchema).describe(`Worst first, with their fixes: at most ${MAX_SUMMARY_GAPS}.`),
      })
      .describe('The rows of `GET /coverage` in which a failure can be missed.'),
    scopes: z.int().describe('The pairs of account and region that are audited, with clusters or without.'),
    trend: z.object({
      truncated: z.boolean().describe('Some findings or earlier episodes were not read: the counts are lower bounds.'),
      auditedSince: time.optional().describe('When the oldest scope was added. Before this time, nothing was audited.'),
      steps: z
        .array(countsSchema.extend({ from: time, to: time }))
        .describe('The findings that were open at some time in each step, by their latest severity.'),
    }),
  })
  .meta({ id: 'Summary' });

export const ruleSchema = z
  .object({ id: z.string(), stage: z.enum(STAGES), kinds: z.array(z.enum(KINDS)), cause: z.string(), why: z.string() })
  .meta({ id: 'Rule' });

export const sweepAnswerSchema = z
  .object({ requested: z.array(z.object({ account: z.string(), region: z.string() })) })
  .meta({ id: 'RequestedSweeps' });

export const sweepStatusesSchema = z.object({ at: time, items: z.array(sweepStatusSchema) }).meta({ id: 'Sweeps' });

export type MadeSilence = z.infer<typeof madeSilenceSchema>;
export type CoverRow = z.infer<typeof coverRowSchema>;
export type SweepStatuses = z.infer<typeof sweepStatusesSchema>;
export type Problem = z.infer<typeof problemSchema>;
export type FindingRow = z.infer<typeof findingRowSchema>;
export type FindingsPage = z.infer<typeof findingsPageSchema>;
export type FindingDetail = z.infer<typeof findingDetailSchema>;
export type CoverageRow = z.infer<typeof coverageRowSchema>;
export type CoverageState = CoverageRow['status'];
export type Counts = z.infer<typeof countsSchema>;
export type Summary = z.infer<typeof summarySchema>;
export type RuleEntry = z.infer<typeof ruleSchema>;
export type SweepAnswer = z.infer<typeof sweepAnswerSchema>;
