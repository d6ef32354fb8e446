import type { IncomingMessage, ServerResponse } from 'node:http';
import { readiness } from '../../maintenance/readiness.js';
import type { Workspace } from '../../project/workspace.js';
import { bearerIn, isSameSecret } from '../access/secrets.js';
import { send } from '../http.js';
import type { Metrics } from './metrics.js';

type Answer = (request: IncomingMessage, response: ServerResponse) => Promise<void> | void;

/** Health, readiness and metrics. The result says whether the request was for one of them. */
export function operationRoutes(workspace: Workspace, { registry }: Metrics, metricsToken: string | undefined) {
  const findProblems = readiness(workspace);
  const token = metricsToken?.trim();
  const answers: Record<string, Answer> = {
    '/healthz': (_, response) => send(response, { status: 200, body: { status: 'ok' } }),
    '/readyz': async (_, response) => {
      const problems = await findProblems();
      if (problems.length === 0) return send(response, { status: 200, body: { status: 'ready' } });
      send(response, { status: 503, body: { status: 'not ready', problems } });
    },
    '/metrics': async (request, response) => {
      if (token && !isSameSecret(bearerIn(request.headers.authorization) ?? '', token)) {
        const body = { error: 'Send CALLISTO_METRICS_TOKEN as a bearer token.' };
        return send(response, { status: 401, body, headers: { 'www-authenticate': 'Bearer' } });
      }
      const text = await registry.metrics();
      response.writeHead(200, { 'content-type': registry.contentType }).end(text);
    },
  };

  return async (request: IncomingMessage, response: ServerResponse): Promise<boolean> => {
    const path = request.url?.split('?')[0]?.replace(/\/$/, '') ?? '';
    if (!Object.hasOwn(answers, path) || !['GET', 'HEAD'].includes(request.method ?? '')) return false;
    response.setHeader('cache-control', 'no-store');
    await answers[path]?.(request, response);
    return true;
  };
}
