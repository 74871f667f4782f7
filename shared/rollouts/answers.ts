// What `joins`, `inventory`, `gate` and `report` are given, by the API or by one look.
import * as z from 'zod';
import { KINDS, SEVERITIES } from '../model/finding.js';
import { ALERT_KINDS } from '../model/silence.js';
import { DIMENSION_NAMES } from './dimensions.js';

const time = z.iso.datetime();
const place = { account: z.string(), region: z.string(), cluster: z.string() };

const blindSpotSchema = z
  .object({
    ...place,
    cluster: z.string().optional().describe('Absent for a whole account and region.'),
    reason: z
      .enum(['aws-only', 'blind', 'not-swept', 'before-first-look'])
      .describe(
        '`aws-only`: outcomes are unknown. `blind`, `not-swept`: launches are missing. `before-first-look`: only instances that outlived the time are counted.',
      ),
    from: time.optional(),
    to: time.optional().describe('Absent while it lasts.'),
  })
  .meta({ id: 'BlindSpot' });

/** What every answer rests on. */
const basisSchema = z.object({
  version: z.literal(1),
  source: z.enum(['deployment', 'one-look']),
  from: time.describe('The window of launch times. An end that is over three hours ago is rounded down to the hour.'),
  to: time,
  clusters: z.int().describe('How many known clusters the question covers.'),
  regions: z.array(z.string()).describe('Their regions.'),
  blindSpots: z.array(blindSpotSchema),
  missingClusters: z.array(z.string()).describe('The names in `cluster` that no known cluster has.'),
  unnamedAmis: z.array(z.string()).describe('When `ami` is a name, the AMIs whose names could not be read to compare.'),
  expiredBefore: time.optional().describe('Set when the window starts before the oldest records that are kept.'),
});

const rowTraitsSchema = z
  .object({
    ...place,
    group: z.string(),
    team: z.string(),
    ami: z.string(),
    amiName: z.string(),
    type: z.string(),
    family: z.string(),
    zone: z.string(),
    capacityType: z.string(),
    day: z.string(),
    kubeletVersion: z.string(),
    os: z.string(),
  })
  .partial()
  .extend({ key: z.string().describe('Unique among the rows: its value for each of `by`, with commas between.') });

const joinFiguresSchema = z.object({
  launched: z.int().describe('The sum of the next five.'),
  ready: z.int(),
  failed: z.int(),
  pending: z.int(),
  excused: z.int(),
  unknown: z.int(),
  lost: z.int().describe('Of `ready`, those that have since been NotReady, not usable or without their Node.'),
  readyPercent: z.number().optional().describe('Of `ready` and `failed`, rounded down.'),
  p50Seconds: z.number().optional().describe('From the launch to Ready, of the launches whose time is known.'),
  p95Seconds: z.number().optional(),
  registerP50Seconds: z.number().optional().describe('From the launch to the creation of the Node.'),
  registerP95Seconds: z.number().optional(),
  wastedHours: z.number().describe('The time that failed launches, and lost nodes, ran without working.'),
});

const differsSchema = z.array(z.enum(['fails-more', 'slower']));

const joinRowSchema = rowTraitsSchema
  .extend(joinFiguresSchema.shape)
  .extend({ differs: differsSchema.describe('How it is worse than the other rows together, by more than chance.') })
  .meta({ id: 'JoinRow' });

const listing = <Row extends z.ZodType>(row: Row) => ({
  by: z.array(z.enum(DIMENSION_NAMES)),
  rows: z.array(row),
  omittedRows: z.int().describe('The rows beyond the limit. `total` includes them.'),
});

const joinStepSchema = joinFiguresSchema
  .extend({
    from: time,
    unrecorded: z
      .int()
      .describe('Those that outlived a step in which their cluster was not seen. `readyPercent` leaves them out.'),
    differs: differsSchema.describe('How it is worse than all other launches of the window, by more than chance.'),
  })
  .meta({ id: 'JoinStep' });

const overTimeSchema = z
  .object({
    stepSeconds: z.int(),
    total: z.array(joinStepSchema),
    rows: z.array(z.object({ key: z.string(), steps: z.array(joinStepSchema) })).describe('Of the first rows.'),
  })
  .describe('Given with `steps`. Oldest first; a step without launches is left out.');

export const joinsSchema = basisSchema
  .extend({ ...listing(joinRowSchema), total: joinFiguresSchema, overTime: overTimeSchema.optional() })
  .meta({ id: 'Joins' });

const stockSchema = z.object({
  running: z.int(),
  working: z.int().describe('Those that are seen to be Ready and usable.'),
  percent: z.number().describe('Of all that run.'),
  clusters: z.int(),
  newestAgeSeconds: z.int().optional(),
  medianAgeSeconds: z.int().optional(),
  oldestAgeSeconds: z.int().optional(),
  oldest: z.object({ ...place, group: z.string(), instance: z.string() }).optional(),
});

const inventoryRowSchema = rowTraitsSchema.extend(stockSchema.shape).meta({ id: 'InventoryRow' });

export const inventorySchema = basisSchema
  .extend({ ...listing(inventoryRowSchema), total: stockSchema })
  .meta({ id: 'Inventory' });

const rolloutCountsSchema = z
  .object({
    working: z.int().describe('Became Ready, and has not failed since.'),
    failed: z.int().describe('Never became Ready.'),
    lost: z.int().describe('Became Ready, and has since been NotReady, not usable or without its Node.'),
    notReady: z.int().describe('Became Ready, and has been NotReady for less than its grace.'),
    pending: z.int().describe('Still booting, or not yet usable.'),
    unknown: z.int().describe('Its outcome, or its state now, could not be seen.'),
    excused: z.int(),
    untimed: z.int().describe('Of those that became Ready, the ones with no known time, not even to register.'),
    readySeconds: z.record(z.string(), z.int()).describe('How many became Ready, by the most seconds that they took.'),
  })
  .meta({ id: 'RolloutCounts' });

export const rolloutSchema = basisSchema
  .extend({
    amis: z.array(z.object({ id: z.string(), name: z.string().optional(), region: z.string() })),
    otherAmis: z.array(z.string()).describe('When none matches, those that were launched most.'),
    counts: rolloutCountsSchema,
    later: rolloutCountsSchema.optional().describe('Of `counts`, the launches since `splitAt`.'),
    unnamed: rolloutCountsSchema.describe('The launches of `unnamedAmis`, which are not in `counts`.'),
    undetectable: z
      .array(z.string())
      .describe('What cannot be detected in the fully covered clusters that it runs in.'),
    firstLaunchAt: time.optional(),
    failures: z
      .array(z.object({ ...place, group: z.string(), count: z.int(), instances: z.array(z.string()) }))
      .describe('The groups with the most failed, lost and NotReady launches, and some of those instances.'),
  })
  .meta({ id: 'Rollout' });

const resolveTimesSchema = z.object({
  severity: z.enum(SEVERITIES),
  opened: z.int(),
  resolved: z.int().describe('Seen to work again. The times are of these, from when each was opened.'),
  closed: z.int().describe('Ended without that: its instances or its cluster are gone.'),
  stillOpen: z.int(),
  medianSeconds: z.int().optional(),
  longestSeconds: z.int().optional(),
});

export const periodReportSchema = basisSchema
  .extend({
    launches: joinFiguresSchema,
    before: z
      .object({ from: time, launches: joinFiguresSchema, isWhole: z.boolean() })
      .optional()
      .describe('The window of the same length before. Absent from one look.'),
    worse: differsSchema.describe('How this window is worse than the one before, by more than chance.'),
    better: differsSchema.describe('How the one before was worse.'),
    worstAmis: z.array(joinRowSchema),
    worstGroups: z.array(joinRowSchema),
    findings: z.array(resolveTimesSchema),
    repeatOffenders: z.array(
      z.object({
        ...place,
        group: z.string(),
        finding: z.string(),
        kind: z.enum(KINDS),
        episodes: z.int(),
        openSeconds: z.int(),
        rules: z.array(z.string()),
      }),
    ),
    pages: z
      .array(
        z.object({
          rule: z.string().optional(),
          kind: z.enum(ALERT_KINDS).optional(),
          pages: z.int(),
          clusters: z.int(),
        }),
      )
      .describe('By confirmed or likely cause or, without one, by kind.'),
    gaps: z.array(
      z.object({
        ...place,
        cluster: z.string().optional(),
        status: z.string(),
        reason: z.string().optional(),
        from: time.optional(),
        to: time.optional().describe('Absent while it lasts.'),
      }),
    ),
    notRead: z.array(z.string()).describe('What the report lacks, and why.'),
  })
  .meta({ id: 'Report' });

export type Basis = z.infer<typeof basisSchema>;
export type ListedBlindSpot = z.infer<typeof blindSpotSchema>;
export type RowTraits = z.infer<typeof rowTraitsSchema>;
export type JoinFigures = z.infer<typeof joinFiguresSchema>;
export type JoinRow = z.infer<typeof joinRowSchema>;
export type JoinStep = z.infer<typeof joinStepSchema>;
export type Joins = z.infer<typeof joinsSchema>;
export type InventoryRow = z.infer<typeof inventoryRowSchema>;
export type FleetInventory = z.infer<typeof inventorySchema>;
export type RolloutCounts = z.infer<typeof rolloutCountsSchema>;
export type Rollout = z.infer<typeof rolloutSchema>;
export type PeriodReport = z.infer<typeof periodReportSchema>;
