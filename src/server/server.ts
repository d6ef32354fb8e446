import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { InputError } from '../errors/input.js';
import { Answerer } from '../github/answerer.js';
import { readBody } from '../github/body.js';
import { startChores } from '../github/chores.js';
import { AppClient } from '../github/client.js';
import { type ServerConfig, WEBHOOK_PATH } from '../github/config.js';
import { IndexWorker, subscribeToHistory } from '../github/history.js';
import { subscribeToMentions } from '../github/mentions.js';
import { subscribeToDetails } from '../github/record.js';
import { Reviewer } from '../github/reviewer.js';
import { subscribe } from '../github/webhooks.js';
import type { Observer } from '../jobs/observer.js';
import { Queue, queuePolicy, type Worker } from '../jobs/queue.js';
import type { Workspace } from '../project/workspace.js';
import type { Turns } from '../questions/conversations/index.js';
import { compileTemplates } from '../report/index.js';
import { createLog } from './log.js';

export interface RunningServer {
  readonly url: string;
  /** Takes no more webhooks, and gives running jobs and requests a while to end. */
  stop(): Promise<void>;
}

/** Another surface on the same port. It says whether the request was its own. */
type Routes = (request: IncomingMessage, response: ServerResponse) => Promise<boolean>;

/** Another surface on the same port and the same queue. */
interface Guest {
  route(request: IncomingMessage, response: ServerResponse): boolean;
  before(others: Worker): Worker;
  start(queue: Queue): void;
  stop(): void;
}

interface Extras {
  readonly turns: Turns;
  readonly guest?: Guest;
  /** Answers what nothing else does. */
  readonly site: (request: IncomingMessage, response: ServerResponse) => Promise<void>;
  /** Where browsers reach the site. With it, reports link to their pages. */
  readonly publicUrl?: string;
  readonly observer?: Observer;
}

/** Under the ten seconds that Docker allows before it kills a container. */
const GRACE_MS = 8000;

export async function startServer(
  config: ServerConfig,
  workspace: Workspace,
  otherRoutes: Routes | undefined,
  { turns, guest, site, publicUrl, observer }: Extras,
): Promise<RunningServer> {
  const log = createLog(config.logLevel);
  const client = new AppClient(config, log);
  const probot = await client.probot.ready();
  const reviewer = new Reviewer(client, workspace, log, publicUrl, ({ createdAt }) => observer?.reported(createdAt));
  const answerer = new Answerer(new IndexWorker(reviewer, client, workspace, log), client, workspace, turns, log);
  const worker = guest?.before(answerer) ?? answerer;
  const policy = queuePolicy(config.retryMs);
  const queue = new Queue(workspace.store, worker, log, policy, (ending) => observer?.attempted(ending));
  subscribe(probot, queue);
  subscribeToHistory(probot, queue);
  subscribeToDetails(probot, workspace.store, queue);
  subscribeToMentions(client, queue, turns, log);
  const webhooks = await probot.getNodeMiddleware();

  const route = async (request: IncomingMessage, response: ServerResponse): Promise<void> => {
    if (guest?.route(request, response) || (await otherRoutes?.(request, response))) return;
    const path = request.url?.split('?')[0]?.replace(/\/$/, '');
    if (path !== WEBHOOK_PATH && path !== '/ping') return site(request, response);
    const body = await readBody(request);
    if (body === undefined) response.writeHead(413).end();
    else if (path === '/ping') response.writeHead(200, { 'content-type': 'text/plain' }).end('PONG');
    else if (!(await webhooks(Object.assign(request, { body }), response)) && !response.headersSent)
      response.writeHead(404).end();
    if (path === WEBHOOK_PATH) observer?.answeredWebhook(response.statusCode);
  };
  const unanswered = new Set<ServerResponse>();
  // Probot's own server would add set-up pages, and cannot take port 0.
  const server = createServer((request, response) => {
    unanswered.add(response.on('close', () => unanswered.delete(response)));
    route(request, response).catch((err: unknown) => {
      log.error({ err }, 'Could not answer a request');
      response.destroy();
    });
  });
  compileTemplates();
  const url = await listen(server, config);
  guest?.start(queue);
  await queue.start();
  const chores = startChores(client, workspace, queue, { log, retryMs: config.retryMs });
  log.info({ url }, 'Listening');
  return {
    url,
    async stop() {
      log.info('Stopping');
      guest?.stop();
      server.close();
      const others = Promise.allSettled([chores.stop(), ...[...unanswered].map((each) => once(each, 'close'))]);
      await Promise.all([queue.stop(GRACE_MS), Promise.race([others, sleep(GRACE_MS, 0, { ref: false })])]);
      server.closeAllConnections();
    },
  };
}

async function listen(server: Server, { host, port }: ServerConfig): Promise<string> {
  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    const reason = error instanceof Error ? error.message : String(error);
    throw new InputError(`Cannot listen on ${host}:${port} (${reason}). Set HOST and PORT to a free address.`);
  }
  const address = server.address();
  const boundPort = typeof address === 'object' && address !== null ? address.port : port;
  return `http://${host.includes(':') ? `[${host}]` : host}:${boundPort}`;
}
