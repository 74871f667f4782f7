import { OpenAPIHono } from '@hono/zod-openapi';
import type { Context } from 'hono';
import { endSilence } from '../store/silences.js';
import { listCoverage } from './coverage.js';
import { getInventory, getJoins, getRollout, type LaunchPorts } from './launches.js';
import { listFindings } from './list-findings.js';
import { listRisks } from './list-risks.js';
import * as operations from './operations.js';
import { ApiError, invalid, limitBody, problem, problemOf } from './problem.js';
import { getReport } from './report.js';
import { ROUTES } from './routes.js';
import { listRules } from './rules.js';
import { search } from './search/search.js';
import { showFinding } from './show-finding.js';
import { pageCovers, previewSilence } from './silence-covers.js';
import { createSilence, extendSilence, pageSilences } from './silences.js';
import { summarise } from './summary.js';
import { getSweeps, requestSweeps } from './sweeps.js';

export interface ApiPorts extends LaunchPorts {
  /** The setting, so that a list of risks can say why it has none. */
  preflight?: boolean;
  log: { info(message: string, details: Record<string, unknown>): void; error(message: string, error: Error): void };
}

interface Gateway {
  Bindings: { requestContext?: { authorizer?: { iam?: { userArn?: string } } } };
}

/** Who signed the request, as the gateway verified it. Nothing that the caller sends can stand in for it. */
function callerOf(c: Context<Gateway>): string {
  const arn = c.env?.requestContext?.authorizer?.iam?.userArn;
  if (!arn) throw new ApiError(401, 'API Gateway did not identify the caller. This route needs IAM authorization.');
  return arn;
}

function noSuchRoute({ req }: Context): Response {
  const fits = (path: string) => new RegExp(`^${path.replace('{id}', '[^/]+')}$`).test(req.path);
  const allow = ROUTES.flatMap(({ method, path }) => (fits(path) ? method : [])).join(', ');
  return allow ? problem(405, `This path takes ${allow}.`, { allow }) : problem(404, 'There is no such route.');
}

export function createApp(ports: ApiPorts) {
  const { table, log, preflight = true } = ports;
  const app = new OpenAPIHono<Gateway>({
    defaultHook(result, c) {
      if (!result.success) throw invalid(result.error.issues, result.target === 'query' ? c.req.queries() : undefined);
    },
  });
  app.use(limitBody);
  app.notFound(noSuchRoute);
  app.onError((error) => {
    const response = problemOf(error);
    if (response.status >= 500) log.error('The request failed', error);
    return response;
  });

  app.openapi(operations.listFindings, async (c) => c.json(await listFindings(table, c.req.valid('query')), 200));
  app.openapi(operations.getFinding, async (c) =>
    c.json(await showFinding(table, c.req.valid('param').id, c.req.valid('query').episode), 200),
  );
  app.openapi(operations.search, async (c) => c.json(await search(table, c.req.valid('query')), 200));
  app.openapi(operations.listCoverage, async (c) => c.json(await listCoverage(table, c.req.valid('query')), 200));
  app.openapi(operations.listRisks, async (c) => c.json(await listRisks(table, c.req.valid('query'), preflight), 200));
  app.openapi(operations.getSummary, async (c) => c.json(await summarise(table, c.req.valid('query').hours), 200));
  app.openapi(operations.getJoins, async (c) => c.json(await getJoins(ports, c.req.valid('query')), 200));
  app.openapi(operations.getInventory, async (c) => c.json(await getInventory(ports, c.req.valid('query')), 200));
  app.openapi(operations.getRollout, async (c) => c.json(await getRollout(ports, c.req.valid('query')), 200));
  app.openapi(operations.getReport, async (c) => c.json(await getReport(ports, c.req.valid('query')), 200));
  app.openapi(operations.listRules, (c) => c.json({ items: listRules(), cursor: null }, 200));
  app.openapi(operations.listSilences, async (c) => c.json(await pageSilences(table, c.req.valid('query')), 200));
  app.openapi(operations.createSilence, async (c) => {
    const silence = await createSilence(table, c.req.valid('json'), callerOf(c));
    log.info('Silence made', { silence });
    return c.json(silence, 201);
  });
  app.openapi(operations.listSilenceCovers, async (c) => c.json(await pageCovers(table, c.req.valid('query')), 200));
  app.openapi(operations.previewSilence, async (c) => c.json(await previewSilence(table, c.req.valid('query')), 200));
  app.openapi(operations.extendSilence, async (c) => {
    const { id } = c.req.valid('param');
    const silence = await extendSilence(table, id, c.req.valid('json'), callerOf(c));
    if (!silence) throw new ApiError(404, `There is no silence ${id}.`);
    log.info('Silence extended', { silence });
    return c.json(silence, 200);
  });
  app.openapi(operations.endSilence, async (c) => {
    const { id } = c.req.valid('param');
    const silence = await endSilence(table, id, callerOf(c));
    if (!silence) throw new ApiError(404, `There is no silence ${id}.`);
    log.info('Silence ended', { silence });
    return c.json(silence, 200);
  });
  app.openapi(operations.getSweeps, async (c) => c.json(await getSweeps(table, c.req.valid('query')), 200));
  app.openapi(operations.requestSweeps, async (c) => {
    const caller = callerOf(c);
    const answer = await requestSweeps(table, c.req.valid('json'));
    log.info('Sweeps requested', { caller, ...answer });
    return c.json(answer, 202);
  });
  return app;
}
