import * as z from 'zod';
import { causeSchema, impactSchema, predictionSchema, RESOLUTIONS, SEVERITIES, setApartBySchema } from './finding.js';
import { RISK_ENDINGS } from './risk.js';
import { ALERT_KINDS, GAP_KIND, RISK_KIND } from './silence.js';

export const ALERT_VERSION = 1;
/** As JSON these go to a topic of their own, so that the alert topic's subscribers get no type that they do not know. */
const RISK_TYPES = ['risk', 'risk-ended'] as const;
export const ALERT_TYPES = [
  'opened',
  'added',
  'cause',
  'worse',
  'reminder',
  'resolved',
  'summary',
  'test',
  ...RISK_TYPES,
] as const;

export const isRiskType = (type: unknown): boolean => RISK_TYPES.some((each) => each === type);

const time = z.iso.datetime();

/** What an alert is about: a finding or a coverage gap, with the fields that routes, silences and messages need. */
const subjectSchema = z.object({
  id: z.string(),
  kind: z.enum(ALERT_KINDS),
  severity: z.enum(SEVERITIES),
  account: z.string(),
  accountName: z.string().optional(),
  region: z.string(),
  cluster: z.string().optional(),
  group: z.string().optional(),
  team: z.string().optional(),
  /** Those of the cluster's tags that routes match. */
  tags: z.record(z.string(), z.string()).optional(),
  summary: z.string(),
  impact: impactSchema.optional(),
  instanceCount: z.number().optional(),
  /** The first cause. */
  cause: causeSchema.pick({ rule: true, confidence: true, signature: true }).optional(),
  amis: z.array(z.string()),
  amiNames: z.record(z.string(), z.string()).optional(),
  setApartBy: setApartBySchema.optional(),
  predicted: predictionSchema.optional(),
  /** When the failure began. With `firstSeen`, it is only a bound. */
  since: time,
  /** When Rollcall first saw a failure whose start is not known. */
  firstSeen: time.optional(),
  resolvedAt: time.optional(),
  resolution: z.enum([...RESOLUTIONS, 'restored', 'removed']).optional(),
});

/** A group whose next node will fail. Its `summary` is its first cause's, and `since` is when it was first predicted. */
const riskSubjectSchema = subjectSchema
  .omit({
    impact: true,
    instanceCount: true,
    setApartBy: true,
    predicted: true,
    firstSeen: true,
    resolvedAt: true,
    resolution: true,
  })
  .extend({
    kind: z.literal(RISK_KIND),
    cluster: z.string(),
    group: z.string(),
    /** Set when it fails in some of its subnets only. */
    failingSubnets: z.array(z.string()).optional(),
    endedAt: time.optional(),
    ending: z.enum(RISK_ENDINGS).optional(),
  });

/** The cause, evidence and fix of a message's first finding. */
const detailSchema = z.object({
  criticalBecause: z.string().optional(),
  cause: causeSchema.pick({ rule: true, confidence: true, summary: true }).optional(),
  /** For a cause that is not known, what was checked; for a coverage gap, what happened. */
  explanation: z.string().optional(),
  evidence: z.array(z.string()),
  /** The grace that applied, unless it was the default. */
  grace: z.string().optional(),
  lastChange: z.string().optional(),
  /** Prose, and commands on lines of their own that start with two spaces. */
  fix: z.string().optional(),
  /** With no firm cause: what is known, as labels and texts, and where to look next, in the form of `fix`. */
  nextStep: z.object({ facts: z.array(z.tuple([z.string(), z.string()])), fix: z.string() }).optional(),
});

/** One of an incident's pages. The first has the incident's id, and no id is used again once its page has resolved. */
const pageStateSchema = z.object({
  id: z.string(),
  /** Absent for a page that stays open. `update` brings a cause, for a pager that can add one and page nobody. */
  action: z.enum(['trigger', 'update', 'resolve']).optional(),
  /** The ids of the findings that keep it open. */
  findings: z.array(z.string()),
});

/** The JSON that queue and HTTPS subscribers get, and from which every destination's message is built. */
export const alertSchema = z.object({
  version: z.literal(ALERT_VERSION),
  /** The same for a message that is published again after a fault. */
  dedupKey: z.string(),
  type: z.enum(ALERT_TYPES),
  route: z.string(),
  /** The same for all messages of one incident on one route. */
  incident: z.string().optional(),
  /** Orders the messages of an incident, from 1. */
  sequence: z.number().optional(),
  /** What a pager should do, under the key `incident`. It is `resolve` only when none of `pages` stays open. */
  page: z.enum(['trigger', 'resolve']).optional(),
  /** The incident's open pages, and those that this message resolves. */
  pages: z.array(pageStateSchema).optional(),
  /** On an `added` message: its findings have resolved, eased or left the route, and the incident goes on. */
  recovery: z.boolean().optional(),
  at: time,
  severity: z.enum(SEVERITIES),
  title: z.string(),
  notes: z.array(z.string()),
  /** Worst first. A very long list is cut; `findingCount` says how many there are. */
  findings: z.array(subjectSchema),
  findingCount: z.number(),
  /** On a message about risks, and on a summary. A very long list is cut. */
  risks: z.array(riskSubjectSchema).optional(),
  riskCount: z.number().optional(),
  detail: detailSchema.optional(),
  links: z.array(z.object({ text: z.string(), url: z.url({ protocol: /^https?$/ }) })),
  commands: z.array(z.string()),
});

export type AlertSubject = z.infer<typeof subjectSchema>;
export type RiskSubject = z.infer<typeof riskSubjectSchema>;
export type AlertDetail = z.infer<typeof detailSchema>;
export type Alert = z.infer<typeof alertSchema>;
export type PageState = z.infer<typeof pageStateSchema>;
export type AlertType = Alert['type'];
export type Link = Alert['links'][number];

/** What a pager knows a page by. Open pages have it, so it must not change. */
export const pageKeyOf = (pageId: string): string => `rollcall-${pageId}`;

/** The page of an alert that is about one, as `alertsByPage` makes them. */
export const pageIdOf = ({ page, pages, incident, dedupKey }: Alert): string =>
  (pages?.find(({ action }) => action === page) ?? pages?.[0])?.id ?? incident ?? dedupKey;

/** A copy of the alert for each page that it acts on. Triggers come first, so that an outage is never without a page. */
export function alertsByPage(alert: Alert): Alert[] {
  if (!alert.pages) return [alert];
  const acted = alert.pages.filter(({ action }) => action);
  const copies = acted.map((state): Alert => {
    // With `resolve`, no page stays open. Only a message that says `trigger` may page.
    const page = alert.page === 'resolve' || state.action === 'resolve' ? 'resolve' : alert.page;
    const dedupKey = state.id === alert.incident ? alert.dedupKey : `${alert.dedupKey}#${state.id}`;
    return { ...alert, dedupKey, page, pages: [state] };
  });
  return copies.sort((a, b) => Number(b.page === 'trigger') - Number(a.page === 'trigger'));
}

export const isAboutGap = ({ kind }: Pick<AlertSubject, 'kind'>): boolean => kind === GAP_KIND;

/** True if it was seen to work again, false if it only went away. */
export const isAllClear = ({ resolution }: Pick<AlertSubject, 'resolution'>): boolean =>
  resolution === 'joined' || resolution === 'recovered' || resolution === 'restored';

/** Each format has its own SNS topic. */
export type MessageFormat = 'json' | 'text';

/** One alert as SNS carries it. */
export interface TopicMessage {
  subject: string;
  /** For the email topic. */
  text: string;
  /** For the alert topic: an `Alert`. */
  json: string;
  /** For filter policies. A list becomes a `String.Array`. */
  attributes: Record<string, string | string[]>;
}
