import * as z from 'zod';
import { graceSchema } from './grace.js';

export const KINDS = [
  'never-registered',
  'left-cluster',
  'not-ready',
  'not-usable',
  'degraded',
  'stale-node',
  'cannot-launch',
] as const;
/** Worst first. */
export const SEVERITIES = ['critical', 'warning', 'info'] as const;
/** Firmest first. */
export const CONFIDENCES = ['confirmed', 'likely', 'possible'] as const;
/** In boot order. */
export const STAGES = ['launch', 'credentials', 'user-data', 'aws-calls', 'api-path', 'authenticate', 'ready'] as const;
/** Which of a group's launches a cause stops: all, those in some subnets, or perhaps no other. */
const REACHES = ['group', 'subnet', 'machine'] as const;
export const RESOLUTIONS = ['joined', 'recovered', 'cluster-deleted', 'terminated', 'not-audited'] as const;

export type Kind = (typeof KINDS)[number];
export type Severity = (typeof SEVERITIES)[number];
export type Confidence = (typeof CONFIDENCES)[number];
export type Stage = (typeof STAGES)[number];
export type Reach = (typeof REACHES)[number];
export type Resolution = (typeof RESOLUTIONS)[number];

/** A finding lists at most this many instances; `instanceCount` says how many there are. */
export const MAX_LISTED_INSTANCES = 200;
export const MAX_TIMELINE_ENTRIES = 60;

const time = z.iso.datetime();

export const causeSchema = z.object({
  rule: z.string(),
  confidence: z.enum(CONFIDENCES),
  stage: z.enum(STAGES),
  summary: z.string(),
  evidence: z.array(z.string()),
  /** Prose, and commands on lines of their own that start with two spaces. */
  fix: z.string(),
  /** The diagnosed instances that it was found on. */
  instances: z.array(z.string()),
  /** The kinds of evidence that it rests on. It is checked again only when all of them can be read. */
  basis: z.array(z.string()).optional(),
  /** Where one rule covers many faults, tells them apart. It is the same for one fault in any cluster. */
  signature: z.string().optional(),
  /** It says what fails, and not why. */
  symptom: z.literal(true).optional(),
  /** Of a firm cause. */
  reach: z.enum(REACHES).optional(),
  /** With the reach `subnet`, those that it is known to hold in. */
  subnets: z.array(z.string()).optional(),
});

/** "9 of 12 joined". The difference is how many machines the group goes without for this finding. */
export const impactSchema = z.object({
  /** The group's working nodes. For a group that cannot launch, its instances that have not failed. */
  joined: z.number(),
  expected: z.number(),
  /** Of the finding's instances, those that a launch loop has ended. */
  terminated: z.number().optional(),
  /** The group's machines that are in neither number: starting, unverified or in another finding. */
  others: z.number().optional(),
});

/** What an instance was launched with. Kept, since EC2 forgets it. */
const launchSettingsSchema = z.object({
  ami: z.string().optional(),
  type: z.string().optional(),
  launchTemplate: z.string().optional(),
  vpc: z.string().optional(),
  subnet: z.string().optional(),
  securityGroups: z.array(z.string()).optional(),
  profile: z.string().optional(),
});

export const findingInstanceSchema = launchSettingsSchema.extend({
  id: z.string(),
  /** EC2's state, or `gone` once EC2 no longer knows the instance. */
  state: z.string(),
  launchedAt: time.optional(),
  endedAt: time.optional(),
  node: z.string().optional(),
  privateIp: z.string().optional(),
  publicIp: z.string().optional(),
});

const timelineEntrySchema = z.object({
  at: time,
  source: z.enum(['ec2', 'cloudtrail', 'audit-log', 'authenticator-log', 'kubernetes', 'autoscaling']),
  text: z.string(),
  instance: z.string().optional(),
});

export const uncheckedSchema = z.object({
  call: z.string(),
  reason: z.string(),
  /** The rules that could not run for want of it. */
  rules: z.array(z.string()),
});

const stageResultSchema = z.object({
  stage: z.enum(STAGES),
  status: z.enum(['passed', 'failed', 'unknown', 'not-reached']),
  detail: z.string().optional(),
});

const changesSchema = z.object({
  /** The group's last instance that joined, which `differences` compare with. */
  baseline: z.object({ instance: z.string(), launchedAt: time }).optional(),
  differences: z.array(z.object({ setting: z.string(), before: z.string(), after: z.string() })),
  /** CloudTrail's write events in the day before the first failure, newest first. */
  events: z.array(z.object({ at: time, action: z.string(), by: z.string(), resource: z.string() })),
  /** Cluster and node group updates in progress. */
  updates: z.array(z.string()),
});

/** What the failing machines share, and the working ones lack. Findings that began together and share one are one event. */
export const setApartBySchema = z.object({
  /** The AMI's name, which is the same in every region. Several images of one release read `amazon-*-v20261101`. */
  amiName: z.string().optional(),
  /** The zone's id, which is the same in every account. Where that is not known, `ACCOUNT/NAME`. */
  zoneId: z.string().optional(),
  /** These two take a comparison with machines that work in the same minutes. */
  instanceFamily: z.string().optional(),
  kernel: z.string().optional(),
  /** The cluster's name, when several of its groups fail in the same way and little or nothing in it works. */
  cluster: z.string().optional(),
});

/** What is known of a failure that has no firm cause, and where to look next. */
const nextStepSchema = z.object({
  /** The machine that it is about. */
  instance: z.string().optional(),
  /** The last stage that the boot is known to have passed. */
  stage: z.string().optional(),
  /** The Node's Ready condition, when that is not True. */
  nodeMessage: z.string().optional(),
  /** How the failing machines differ from working ones. They prove nothing. */
  leads: z.array(z.string()),
  /** Who will delete the machine, and when. */
  deletion: z.string().optional(),
  /** Prose, and commands on lines of their own that start with two spaces. */
  fix: z.string(),
});

/** Preflight said beforehand that the group's next node would fail. */
export const predictionSchema = z.object({ risk: z.string(), rule: z.string(), since: time });

const historyEntrySchema = z.object({
  at: time,
  event: z.enum(['opened', 'reopened', 'cause', 'severity', 'resolved']),
  text: z.string(),
});

export const findingSchema = z.object({
  /** Stable for a cluster, group and kind. */
  id: z.string(),
  kind: z.enum(KINDS),
  severity: z.enum(SEVERITIES),
  /** Why it is critical: "the group has no working node". */
  criticalBecause: z.string().optional(),
  status: z.enum(['open', 'resolved']),
  partition: z.string(),
  account: z.string(),
  accountName: z.string().optional(),
  region: z.string(),
  cluster: z.string(),
  group: z.string(),
  /** The value of the group's owner tag, or else of the cluster's. */
  team: z.string().optional(),
  /** Those of the cluster's tags that routes match. */
  tags: z.record(z.string(), z.string()).optional(),
  /** What is wrong, in one line: "3 instances never became nodes". */
  summary: z.string(),
  impact: impactSchema,
  /** The longest that one of its instances was given, for the kinds that wait for it. */
  grace: graceSchema.optional(),
  instances: z.array(findingInstanceSchema),
  instanceCount: z.number(),
  /** Best first. */
  causes: z.array(causeSchema),
  /** The rules that ran and found nothing. */
  checked: z.array(z.string()),
  unchecked: z.array(uncheckedSchema),
  /** How far each diagnosed instance got. */
  boots: z.array(z.object({ instance: z.string(), stages: z.array(stageResultSchema) })),
  timeline: z.array(timelineEntrySchema),
  changes: changesSchema,
  setApartBy: setApartBySchema.optional(),
  /** By id, for the AMIs that the finding speaks of. */
  amiNames: z.record(z.string(), z.string()).optional(),
  nextStep: nextStepSchema.optional(),
  predicted: predictionSchema.optional(),
  /** Counts from 1, and rises each time that the finding reopens. */
  episode: z.number(),
  /** When its first episode opened. Never changes. */
  firstSeenAt: time,
  /** When this episode opened. */
  openedAt: time,
  /** When this episode's failure began: the first launch, or the condition's start. */
  failingSince: time,
  /** Nothing records when it began, so `failingSince` is only a bound. */
  startUnknown: z.literal(true).optional(),
  updatedAt: time,
  resolvedAt: time.optional(),
  resolution: z.enum(RESOLUTIONS).optional(),
  /** It was there when Rollcall first saw the scope, so it belongs in the account's summary and pages nobody. */
  preexisting: z.boolean(),
  /** How many sweeps have seen this episode. Counts no further than 2. */
  sightings: z.number(),
  /** Over all episodes, oldest first. */
  history: z.array(historyEntrySchema),
});

export type Cause = z.infer<typeof causeSchema>;
export type LaunchSettings = z.infer<typeof launchSettingsSchema>;
export type FindingInstance = z.infer<typeof findingInstanceSchema>;
export type TimelineEntry = z.infer<typeof timelineEntrySchema>;
export type Unchecked = z.infer<typeof uncheckedSchema>;
export type StageResult = z.infer<typeof stageResultSchema>;
export type Changes = z.infer<typeof changesSchema>;
export type SetApartBy = z.infer<typeof setApartBySchema>;
export type NextStep = z.infer<typeof nextStepSchema>;
export type Prediction = z.infer<typeof predictionSchema>;
export type AmiNames = Readonly<Record<string, string>>;
export type HistoryEntry = z.infer<typeof historyEntrySchema>;
export type Finding = z.infer<typeof findingSchema>;

export const isFirm = (cause: Pick<Cause, 'confidence'>): boolean => cause.confidence !== 'possible';

/** The best cause, if it is `confirmed` or `likely`. */
export const firmCause = (finding: Pick<Finding, 'causes'>): Cause | undefined => finding.causes.find(isFirm);

/** Sorts worst first. */
export const bySeverity = (a: { severity: Severity }, b: { severity: Severity }): number =>
  SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity);

export const STAGE_TITLES: Record<Stage, string> = {
  launch: 'Launch',
  credentials: 'Credentials',
  'user-data': 'User data',
  'aws-calls': 'AWS calls',
  'api-path': 'Path to the API',
  authenticate: 'Authenticate and register',
  ready: 'Ready',
};

export const RESOLUTION_TEXTS: Record<Resolution, string> = {
  joined: 'nodes joined',
  recovered: 'recovered',
  'cluster-deleted': 'cluster deleted',
  terminated: 'instances gone, fix unverified',
  'not-audited': 'no longer audited, fix unverified',
};
