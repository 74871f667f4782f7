import { createRoute } from '@hono/zod-openapi';
import * as z from 'zod';
import { matchersSchema } from '../model/silence.js';
import * as launchAnswers from '../rollouts/answers.js';
import * as answers from './answers.js';
import * as launchRequests from './launch-requests.js';
import { MAX_ACTIVE_SILENCES, MAX_BODY_BYTES } from './limits.js';
import { PROBLEM_TYPE } from './problem.js';
import * as requests from './requests.js';
import { searchPageSchema } from './search/answers.js';

const json = <S extends z.ZodType>(description: string, schema: S) => ({
  description,
  content: { 'application/json': { schema } },
});
const body = <S extends z.ZodType>(schema: S) => ({ required: true, content: { 'application/json': { schema } } });
const problem = (description: string) => ({
  description,
  content: { [PROBLEM_TYPE]: { schema: answers.problemSchema } },
});
const gatewayErrorSchema = z.object({ message: z.string() }).meta({ id: 'GatewayError' });

const errors = {
  400: problem('A parameter, cursor or field is wrong.'),
  403: json('From the gateway: the request is not signed, or IAM does not allow it.', gatewayErrorSchema),
  429: json('From the gateway: too many requests.', gatewayErrorSchema),
  500: problem('The request failed.'),
  503: problem('The table is throttled or did not answer.'),
};
const writeErrors = { ...errors, 401: problem('API Gateway did not identify the caller.') };
const bodyErrors = {
  ...writeErrors,
  413: problem(`The body is over ${MAX_BODY_BYTES} bytes.`),
  415: problem('The body is not application/json.'),
};

export const listFindings = createRoute({
  method: 'get',
  path: '/findings',
  operationId: 'listFindings',
  summary: 'List findings, newest first or worst first',
  request: { query: requests.findingsQuerySchema },
  responses: { 200: json('A page of findings.', answers.findingsPageSchema), ...errors },
});

export const getFinding = createRoute({
  method: 'get',
  path: '/findings/{id}',
  operationId: 'getFinding',
  summary: 'Get a finding with its evidence, history and earlier episodes',
  request: { params: requests.idParamsSchema, query: requests.findingQuerySchema },
  responses: {
    200: json('The finding.', answers.findingDetailSchema),
    404: problem('There is no such finding or episode.'),
    ...errors,
  },
});

export const search = createRoute({
  method: 'get',
  path: '/search',
  operationId: 'search',
  summary: 'Search findings of any episode, instances, clusters, accounts, risks and coverage gaps',
  request: { query: requests.searchQuerySchema },
  responses: { 200: json('A page of results, each with why it matched.', searchPageSchema), ...errors },
});

export const listCoverage = createRoute({
  method: 'get',
  path: '/coverage',
  operationId: 'listCoverage',
  summary: 'List what Rollcall can see of each cluster, and the scopes that have no recent sweep',
  request: { query: requests.coverageQuerySchema },
  responses: { 200: json('A page of coverage rows.', answers.pageSchema(answers.coverageRowSchema)), ...errors },
});

export const listRisks = createRoute({
  method: 'get',
  path: '/risks',
  operationId: 'listRisks',
  summary: 'List the groups whose next node may fail, and what preflight has not judged',
  request: { query: requests.risksQuerySchema },
  responses: { 200: json('A page of risks.', answers.pageSchema(answers.riskRowSchema)), ...errors },
});

export const getSummary = createRoute({
  method: 'get',
  path: '/summary',
  operationId: 'getSummary',
  summary: 'Count open findings and coverage, and findings over time',
  request: { query: requests.summaryQuerySchema },
  responses: { 200: json('The fleet at a glance.', answers.summarySchema), ...errors },
});

export const getJoins = createRoute({
  method: 'get',
  path: '/joins',
  operationId: 'getJoins',
  summary: 'Count launches by outcome, with their times to Ready',
  request: { query: launchRequests.joinsQuerySchema },
  responses: { 200: json('The rows, worst first.', launchAnswers.joinsSchema), ...errors },
});

export const getInventory = createRoute({
  method: 'get',
  path: '/inventory',
  operationId: 'getInventory',
  summary: 'Count the instances that run now, with their ages',
  request: { query: launchRequests.inventoryQuerySchema },
  responses: { 200: json('The rows, commonest first.', launchAnswers.inventorySchema), ...errors },
});

export const getRollout = createRoute({
  method: 'get',
  path: '/rollout',
  operationId: 'getRollout',
  summary: "Count one AMI's launches by their state now",
  request: { query: launchRequests.rolloutQuerySchema },
  responses: { 200: json('The evidence that `rollcall gate` judges.', launchAnswers.rolloutSchema), ...errors },
});

export const getReport = createRoute({
  method: 'get',
  path: '/report',
  operationId: 'getReport',
  summary: 'Sum up a window of launches, findings, pages and gaps',
  request: { query: launchRequests.reportQuerySchema },
  responses: { 200: json('What `rollcall report` prints.', launchAnswers.periodReportSchema), ...errors },
});

export const listRules = createRoute({
  method: 'get',
  path: '/rules',
  operationId: 'listRules',
  summary: 'List the causes that the deployed version can name',
  request: { query: z.strictObject({}) },
  responses: { 200: json('Every rule, in one page.', answers.pageSchema(answers.ruleSchema)), ...errors },
});

export const listSilences = createRoute({
  method: 'get',
  path: '/silences',
  operationId: 'listSilences',
  summary: 'List silences, oldest first',
  request: { query: requests.silencesQuerySchema },
  responses: { 200: json('A page of silences.', answers.pageSchema(answers.silenceAnswerSchema)), ...errors },
});

export const createSilence = createRoute({
  method: 'post',
  path: '/silences',
  operationId: 'createSilence',
  summary: "Silence matching alerts for a time. The author is the caller's IAM identity",
  request: { body: body(requests.silenceRequestSchema) },
  responses: {
    201: json('The new silence, or the one that the same request made in the last minute.', answers.madeSilenceSchema),
    409: problem(`${MAX_ACTIVE_SILENCES} silences are active already.`),
    ...bodyErrors,
  },
});

export const listSilenceCovers = createRoute({
  method: 'get',
  path: '/silences/covers',
  operationId: 'listSilenceCovers',
  summary: 'List what each active silence covers',
  request: { query: requests.coversQuerySchema },
  responses: { 200: json('A page, in order of id.', answers.pageSchema(answers.coverRowSchema)), ...errors },
});

export const previewSilence = createRoute({
  method: 'get',
  path: '/silences/preview',
  operationId: 'previewSilence',
  summary: 'Say what a silence with these matchers covers. Nothing is saved',
  request: { query: matchersSchema },
  responses: { 200: json('What it covers.', answers.coverAnswerSchema), ...errors },
});

export const extendSilence = createRoute({
  method: 'post',
  path: '/silences/{id}/extend',
  operationId: 'extendSilence',
  summary: "Move an active silence's end later. The caller's IAM identity is kept with it",
  request: { params: requests.idParamsSchema, body: body(requests.extensionRequestSchema) },
  responses: {
    200: json('The silence. One that already had this end is unchanged.', answers.silenceAnswerSchema),
    404: problem('There is no such silence.'),
    409: problem('The silence is over, or already lasts longer.'),
    ...bodyErrors,
  },
});

export const endSilence = createRoute({
  method: 'delete',
  path: '/silences/{id}',
  operationId: 'endSilence',
  summary: 'End a silence now. Alerts are then sent for findings that are still open',
  request: { params: requests.idParamsSchema },
  responses: {
    200: json('The ended silence. One that was already over is unchanged.', answers.silenceAnswerSchema),
    404: problem('There is no such silence.'),
    ...writeErrors,
  },
});

export const getSweeps = createRoute({
  method: 'get',
  path: '/sweeps',
  operationId: 'getSweeps',
  summary: 'Say whether a requested sweep has run, and what it found',
  request: { query: requests.sweepsQuerySchema },
  responses: {
    200: json("One item for each of the account's regions.", answers.sweepStatusesSchema),
    404: problem('The account or region is not audited.'),
    ...errors,
  },
});

export const requestSweeps = createRoute({
  method: 'post',
  path: '/sweeps',
  operationId: 'requestSweeps',
  summary: 'Sweep an account, or one of its regions, now',
  request: { body: body(requests.sweepRequestSchema) },
  responses: {
    202: json('The scopes that will be queued within a minute.', answers.sweepAnswerSchema),
    404: problem('The account or region is not audited.'),
    ...bodyErrors,
  },
});
