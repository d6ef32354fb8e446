import { finished } from 'node:stream/promises';
import { type Context, type Handler, Hono } from 'hono';
import { ingestEvents, ingestUpload, MAX_EVENT_BYTES } from '../ingest/index.js';
import type { Workspace } from '../project/workspace.js';
import type { Env } from './access/gate.js';
import { bearerIn, isSameSecret } from './access/secrets.js';
import { readBody, readJson } from './body.js';
import { errorHandler, type Log, HttpError } from './errors.js';

const MAX_ARTIFACT_BYTES = 128 * 2 ** 20;

function refusalOf({ req }: Context, token: string): HttpError | undefined {
  const given = bearerIn(req.header('authorization'));
  if (given !== undefined && isSameSecret(given, token))
    return req.method === 'POST' ? undefined : new HttpError(405, 'Use POST.', { allow: 'POST' });
  const message = token
    ? "Send the server's CALLISTO_INGEST_TOKEN as a bearer token."
    : 'Ingestion is off. Start the server with CALLISTO_INGEST_TOKEN set.';
  return new HttpError(401, message, { 'www-authenticate': 'Bearer' });
}

/** Without a token, every request is refused. */
export function ingestRoutes(store: Workspace['store'], token: string | undefined, log: Log): Hono<Env> {
  const authorise: Handler<Env> = async (context, next) => {
    const refusal = refusalOf(context, token?.trim() ?? '');
    if (!refusal) return next();
    // A client that is still sending would not see the refusal.
    await finished(context.env.incoming.resume()).catch(() => undefined);
    throw refusal;
  };
  return new Hono<Env>()
    .all('/api/v1/lineage', authorise, async ({ env, json }) => {
      const event = await readJson(env.incoming, MAX_EVENT_BYTES);
      if (Array.isArray(event)) throw new HttpError(400, 'Send one event here, or an array to /api/v1/lineage/batch.');
      const [fault] = await ingestEvents(store, [event]);
      if (!fault) return json({ status: 'success' });
      return json({ error: `${fault.field} ${fault.message}.`, field: fault.field }, 400);
    })
    .all('/api/v1/lineage/batch', authorise, async ({ env, json }) => {
      const events = await readJson(env.incoming, MAX_EVENT_BYTES);
      if (!Array.isArray(events)) throw new HttpError(400, 'Send an array here, or one event to /api/v1/lineage.');
      const faults = await ingestEvents(store, events);
      return json({
        status: faults.length > 0 ? 'partial_success' : 'success',
        summary: { received: events.length, successful: events.length - faults.length, failed: faults.length },
        failed_events: faults.map(({ index, field, message }) => ({
          index,
          reason: `${field} ${message}.`,
          retriable: false,
        })),
      });
    })
    .all('/api/v1/dbt', authorise, async ({ env, req, json }) => {
      const body = await readBody(env.incoming, MAX_ARTIFACT_BYTES);
      return json(await ingestUpload(store, { body, commit: req.query('commit') }));
    })
    .onError(errorHandler(log));
}
