import { Hono } from 'hono';
import { readiness } from '../maintenance/readiness.js';
import type { Workspace } from '../project/workspace.js';
import { bearerIn, isSameSecret } from '../web/index.js';
import type { ServerMetrics } from './metrics.js';

const NO_STORE = { 'cache-control': 'no-store' };

/** Health, readiness and metrics. Without a token, metrics are open. */
export function healthRoutes(
  workspace: Workspace,
  { registry }: ServerMetrics,
  metricsToken: string | undefined,
): Hono {
  const findProblems = readiness(workspace);
  const token = metricsToken?.trim();
  return new Hono()
    .get('/healthz', ({ json }) => json({ status: 'ok' }, 200, NO_STORE))
    .get('/readyz', async ({ json }) => {
      const problems = await findProblems();
      if (problems.length === 0) return json({ status: 'ready' }, 200, NO_STORE);
      return json({ status: 'not ready', problems }, 503, NO_STORE);
    })
    .get('/metrics', async ({ req, json, body }) => {
      if (token && !isSameSecret(bearerIn(req.header('authorization')) ?? '', token)) {
        const error = 'Send CALLISTO_METRICS_TOKEN as a bearer token.';
        return json({ error }, 401, { ...NO_STORE, 'www-authenticate': 'Bearer' });
      }
      return body(await registry.metrics(), 200, { ...NO_STORE, 'content-type': registry.contentType });
    });
}
