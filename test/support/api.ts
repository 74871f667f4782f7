import { Logger } from '@aws-lambda-powertools/logger';
import { Ajv2020 } from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
import pLimit from 'p-limit';
import { expect } from 'vitest';
import { createHandler } from '../../functions/api/handler.js';
import { localGateway } from '../../functions/cli/dashboard/gateway.js';
import { apiClient } from '../../shared/api/client.js';
import { openApiDocument } from '../../shared/api/openapi.js';
import { DAY_MS, iso, MINUTE_MS } from '../../shared/model/time.js';
import { steppedClock } from '../../shared/replay/clock.js';
import { getFindingItem, saveFinding } from '../../shared/store/findings.js';
import { addScope, markServed } from '../../shared/store/scopes.js';
import { aFinding, aScope, minutesAgo, NOW } from './builders.js';
import { openQuickTable, tableThrough } from './quick-table.js';

export const CALLER = 'arn:aws:sts::111122223333:assumed-role/OnCall/session-1';

/** Closes every object, so that a field that the document lacks fails too. */
const document = JSON.parse(JSON.stringify(openApiDocument()), (_, value) =>
  value?.type === 'object' && value.properties ? { additionalProperties: false, ...value } : value,
);
const ajv = addFormats(new Ajv2020({ strict: false })).addSchema(document, 'api');

export function expectDocumented({ method, path }, { status, contentType, body }) {
  const template = document.paths[path] ? path : path.replace(/^(\/\w+)\/[^/]+/, '$1/{id}');
  const steps = ['paths', template, method.toLowerCase(), 'responses', status, 'content', contentType, 'schema'];
  const pointer = steps.map((step) => encodeURIComponent(String(step).replaceAll('/', '~1'))).join('/');
  const validate = ajv.getSchema(`api#/${pointer}`);
  expect(validate, `${method} ${template} documents ${status} as ${contentType}`).toBeDefined();
  validate(JSON.parse(body));
  expect(validate.errors).toBeNull();
}

/** A finding that was first seen, and opened, so many minutes ago. */
export const aFindingFrom = (minutes, overrides = {}) =>
  aFinding({
    id: `f-${minutes}`,
    firstSeenAt: iso(minutesAgo(minutes)),
    openedAt: iso(minutesAgo(minutes)),
    history: [{ at: iso(minutesAgo(minutes)), event: 'opened', text: 'Opened' }],
    ...overrides,
  });

export const resolved = (finding, minutes = 0) => ({
  ...finding,
  status: 'resolved',
  resolution: 'joined',
  resolvedAt: iso(minutesAgo(minutes)),
  history: [...finding.history, { at: iso(minutesAgo(minutes)), event: 'resolved', text: 'Nodes joined' }],
});

export const reopened = (finding, minutes = 0, overrides = {}) => ({
  ...finding,
  status: 'open',
  resolution: undefined,
  resolvedAt: undefined,
  episode: finding.episode + 1,
  openedAt: iso(minutesAgo(minutes)),
  history: [...finding.history, { at: iso(minutesAgo(minutes)), event: 'reopened', text: 'Opened again' }],
  ...overrides,
});

/** The real handler on a table in memory. Every answer through `send` is held against the OpenAPI document. */
export async function startApi() {
  const clock = steppedClock(NOW);
  const watch = { itemsRead: 0, before: async (_command, _input) => {} };
  const quick = openQuickTable(clock);
  const table = tableThrough(quick, async (command) => {
    await watch.before(command.constructor.name, command.input);
    const output = await quick.documents.send(command);
    if (command.input.IndexName) watch.itemsRead += output.ScannedCount;
    return output;
  });
  const logger = new Logger({ logLevel: 'SILENT' });
  const handler = createHandler({ table, logger });
  const gateway = localGateway(handler, CALLER);

  async function send(request) {
    const response = await gateway(request);
    expectDocumented(request, response);
    return response;
  }
  const saveOne = async (finding) =>
    saveFinding(table, finding, await getFindingItem(table, finding.id), { sweepDueAt: NOW, retentionDays: 90 });

  return {
    ...apiClient(send),
    clock,
    table,
    logger,
    handler,
    gateway,
    watch,
    /** `call('GET /findings?limit=1')`, whatever the status. */
    async call(line, body?) {
      const [method, target] = line.split(' ');
      const { pathname: path, searchParams: query } = new URL(target, 'http://localhost');
      const response = await send({
        method,
        path,
        query,
        body: typeof body === 'object' ? JSON.stringify(body) : body,
      });
      return { status: response.status, body: JSON.parse(response.body) };
    },
    /** In turn, so one finding's episodes can follow each other. */
    async save(...findings) {
      for (const finding of findings) await saveOne(finding);
    },
    saveNew: (findings) =>
      pLimit(8).map(findings, (finding) =>
        saveFinding(table, finding, undefined, { sweepDueAt: NOW, retentionDays: 90 }),
      ),
    /** Records a sweep that ended now, of a scope that was added two days ago. */
    async swept(coverage, place = {}) {
      const scope = aScope(place);
      const now = clock.now();
      await addScope({ ...table, clock: steppedClock(now - 2 * DAY_MS) }, scope);
      await markServed(table, scope, { servedDueAt: now, sweptAt: now, nextDueAt: now + 5 * MINUTE_MS, coverage });
    },
  };
}

/** The API's real handler on a table that a pipeline writes. */
export function apiOn(table) {
  const gateway = localGateway(createHandler({ table, logger: new Logger({ logLevel: 'SILENT' }) }), CALLER);
  return apiClient(async (request) => {
    const response = await gateway(request);
    expectDocumented(request, response);
    return response;
  });
}

/** The gateway of a deployment from before these routes. */
export const withoutRoutes = (send, paths: RegExp) => async (request) =>
  paths.test(`${request.method} ${request.path}`)
    ? { status: 404, contentType: 'application/json', body: '{"message":"Not Found"}' }
    : send(request);

export type TestApi = Awaited<ReturnType<typeof startApi>>;
