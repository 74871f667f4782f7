import { OpenAPIHono, type RouteConfig } from '@hono/zod-openapi';
import * as operations from './operations.js';
import { ROUTES } from './routes.js';

/** The API's description, from the schemas that validate its requests. */
export function openApiDocument() {
  const app = new OpenAPIHono();
  app.openAPIRegistry.registerComponent('securitySchemes', 'iam', {
    type: 'apiKey',
    in: 'header',
    name: 'Authorization',
    description: 'AWS Signature Version 4, for the service `execute-api`.',
  });
  const all: RouteConfig[] = Object.values(operations);
  for (const { method, path, access } of ROUTES) {
    const operation = all.find((each) => each.path === path && each.method === method.toLowerCase());
    if (!operation) throw new Error(`No operation describes ${method} ${path}.`);
    app.openAPIRegistry.registerPath({ ...operation, tags: [access] });
  }
  return app.getOpenAPI31Document({
    openapi: '3.1.0',
    info: { title: 'Rollcall findings API', version: '1' },
    security: [{ iam: [] }],
    tags: [
      { name: 'reader', description: 'Allowed by the reader policy and the operator policy.' },
      { name: 'operator', description: 'Allowed by the operator policy.' },
    ],
  });
}
