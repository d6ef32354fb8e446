import type { IncomingMessage, ServerResponse } from 'node:http';
import { fileURLToPath } from 'node:url';
import { getRequestListener } from '@hono/node-server';
import { serveStatic } from '@hono/node-server/serve-static';
import { Hono, type MiddlewareHandler } from 'hono';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import type { Env } from './access/gate.js';
import { apiRoutes } from './api/index.js';
import { dataRoutes, type Site } from './data-routes.js';
import { refusalFor } from './failure.js';
import { limitBody, refuseForgery, securityHeaders } from './protections.js';

export type Listener = (request: IncomingMessage, response: ServerResponse) => Promise<void>;

const PUBLIC = fileURLToPath(new URL('../../dist/web/public', import.meta.url));
/** A model's id has dots, so under `/r/` an extension does not mean a file. */
const PAGE = /^\/(r\/.*|(?!api\/|auth\/)[^.]*)$/;

const cacheRule: MiddlewareHandler = (context, next) => {
  context.header('cache-control', /^\/(api|auth)\//.test(context.req.path) ? 'no-store' : 'no-cache');
  return next();
};

/** The library would otherwise replace the global `Request` and `Response`, which Octokit uses too. */
const listenerOf = (app: Hono<Env>): Listener => getRequestListener(app.fetch, { overrideGlobalObjects: false });

/** The pages, which hold no data and need no sign-in, and the routes behind them. */
export function siteListener(site: Site, routes = apiRoutes, root = PUBLIC): Listener {
  const page = serveStatic({ root, path: 'index.html' });
  const app = new Hono<Env>()
    .use(securityHeaders, cacheRule, refuseForgery(site.gate.origin), limitBody)
    .route('/', site.gate.routes)
    .route('/', dataRoutes(site, routes))
    .use(serveStatic({ root }), (context, next) => (PAGE.test(context.req.path) ? page(context, next) : next()))
    .notFound((context) => context.json({ error: 'There is nothing at this address.' }, 404))
    .onError((error, context) => {
      const { status, message, headers } = refusalFor(error, site.log);
      return context.json({ error: message }, status as ContentfulStatusCode, headers);
    });
  return listenerOf(app);
}
