import type { IncomingMessage, ServerResponse } from 'node:http';
import { InputError } from '../errors/input.js';
import { ingestArtifact, ingestEvents, MAX_EVENT_BYTES } from '../ingest/index.js';
import type { Workspace } from '../project/workspace.js';
import { bearerIn, isSameSecret } from './access/secrets.js';
import { readJson, Refusal, type Reply, send } from './http.js';

type Store = Workspace['store'];
type Route = (store: Store, request: IncomingMessage, query: URLSearchParams) => Promise<Reply>;

const MAX_ARTIFACT_BYTES = 128 * 2 ** 20;

const oneEvent: Route = async (store, request) => {
  const event = await readJson(request, MAX_EVENT_BYTES);
  if (Array.isArray(event)) throw new Refusal(400, 'Send one event here, or an array to /api/v1/lineage/batch.');
  const [fault] = await ingestEvents(store, [event]);
  if (!fault) return { status: 200, body: { status: 'success' } };
  return { status: 400, body: { error: `${fault.field} ${fault.message}.`, field: fault.field } };
};

const eventBatch: Route = async (store, request) => {
  const events = await readJson(request, MAX_EVENT_BYTES);
  if (!Array.isArray(events)) throw new Refusal(400, 'Send an array here, or one event to /api/v1/lineage.');
  const faults = await ingestEvents(store, events);
  const body = {
    status: faults.length > 0 ? 'partial_success' : 'success',
    summary: { received: events.length, successful: events.length - faults.length, failed: faults.length },
    failed_events: faults.map(({ index, field, message }) => ({
      index,
      reason: `${field} ${message}.`,
      retriable: false,
    })),
  };
  return { status: 200, body };
};

const dbtArtifact: Route = async (store, request, query) => {
  const artifact = await readJson(request, MAX_ARTIFACT_BYTES);
  return { status: 200, body: await ingestArtifact(store, artifact, query.get('commit') ?? undefined) };
};

const ROUTES = new Map([
  ['/api/v1/lineage', oneEvent],
  ['/api/v1/lineage/batch', eventBatch],
  ['/api/v1/dbt', dbtArtifact],
]);

function requireToken({ headers }: IncomingMessage, token: string): void {
  const given = bearerIn(headers.authorization);
  if (given !== undefined && isSameSecret(given, token)) return;
  const message = token
    ? "Send the server's CALLISTO_INGEST_TOKEN as a bearer token."
    : 'Ingestion is off. Start the server with CALLISTO_INGEST_TOKEN set.';
  throw new Refusal(401, message, { 'www-authenticate': 'Bearer' });
}

/** The function that it returns says whether the request was for one of these routes. Without a token all are refused. */
export function ingestRoutes(
  store: Store,
  token: string | undefined,
): (request: IncomingMessage, response: ServerResponse) => Promise<boolean> {
  return async (request, response) => {
    const [path = '', query] = (request.url ?? '').split('?');
    const route = ROUTES.get(path.replace(/\/$/, ''));
    if (!route) return false;
    try {
      requireToken(request, token?.trim() ?? '');
      if (request.method !== 'POST') throw new Refusal(405, 'Use POST.', { allow: 'POST' });
      send(response, await route(store, request, new URLSearchParams(query)));
    } catch (error) {
      if (error instanceof Refusal) send(response, { ...error, body: { error: error.message } });
      else if (error instanceof InputError) send(response, { status: 400, body: { error: error.message } });
      else throw error;
    }
    return true;
  };
}
