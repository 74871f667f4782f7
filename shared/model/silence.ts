import * as z from 'zod';
import { KINDS, SEVERITIES } from './finding.js';

/** The kind that alerts and silences give to a coverage gap. */
export const GAP_KIND = 'coverage-gap';
export const ALERT_KINDS = [...KINDS, GAP_KIND] as const;
/** The kind that routes and silences give to a failure that preflight predicts. */
export const RISK_KIND = 'risk';
export const MATCHED_KINDS = [...ALERT_KINDS, RISK_KIND] as const;

const text = (what: string) => z.string().trim().min(1).max(256).optional().describe(what);

export const matchersSchema = z
  .strictObject({
    finding: text('The id of one finding, coverage gap or risk.'),
    account: z
      .string()
      .regex(/^\d{12}$/, 'must be an account id of 12 digits')
      .optional()
      .describe('An account id.'),
    region: text('A region.'),
    cluster: text('A cluster name.'),
    group: text('A node group, pool or Auto Scaling group.'),
    team: text('The value of the owner tag of the group, or else of the cluster.'),
    kind: z.enum(MATCHED_KINDS).optional().describe('A kind of finding, `coverage-gap` or `risk`.'),
    severity: z.enum(SEVERITIES).optional().describe('A severity. A coverage gap or a risk is a warning.'),
    rule: text("The rule of the finding's first cause."),
    ami: text("An AMI that one of the finding's instances runs, by id or name."),
  })
  .refine((matchers) => Object.values(matchers).some(Boolean), 'needs at least one matcher')
  .describe('All that are given must match. In names, `*` matches any text.');

export const MAX_REASON_CHARS = 500;
export const MAX_KEPT_EXTENSIONS = 20;

export const silenceSchema = z.object({
  id: z.string(),
  matchers: matchersSchema,
  /** The caller's identity. */
  author: z.string(),
  reason: z.string().trim().min(1).max(MAX_REASON_CHARS),
  createdAt: z.iso.datetime(),
  /** Ending a silence early moves this to that moment. */
  expiresAt: z.iso.datetime(),
  /** Who ended it early. */
  endedBy: z.string().optional(),
  extensions: z
    .array(z.object({ by: z.string(), at: z.iso.datetime(), from: z.iso.datetime(), to: z.iso.datetime() }))
    .optional()
    .describe(`Who moved its end, oldest first: the last ${MAX_KEPT_EXTENSIONS}.`),
});

export type Matchers = z.infer<typeof matchersSchema>;
export type Silence = z.infer<typeof silenceSchema>;

export const isActive = (silence: Silence, now: number): boolean => now < Date.parse(silence.expiresAt);
