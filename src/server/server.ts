import { once } from 'node:events';
import { createServer, type Server, type ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { Hono } from 'hono';
import { InputError, messageOf } from '../errors/index.js';
import { openGitHub, type ServerConfig, UserAccess } from '../github/index.js';
import { scheduleSync } from '../ingest/sync.js';
import { Queue, queuePolicy } from '../jobs/queue.js';
import { recur } from '../jobs/recurring.js';
import { prune } from '../maintenance/index.js';
import type { Workspace } from '../project/workspace.js';
import { Turns } from '../questions/conversations/index.js';
import { compileTemplates } from '../report/index.js';
import { DAY } from '../runtime/durations.js';
import { openSlack, type SlackConfig } from '../slack/index.js';
import { Marks } from '../store/index.js';
import { type Env, errorHandler, ingestRoutes, listenerOf, serverSite, type WebConfig } from '../web/index.js';
import { healthRoutes } from './health.js';
import { createLog } from './log.js';
import { ServerMetrics } from './metrics.js';

interface ServeConfig {
  readonly github: ServerConfig;
  readonly web: WebConfig;
  readonly slack?: SlackConfig;
  readonly plan?: Parameters<typeof scheduleSync>[1];
  readonly questionLimit: number;
  readonly retention: Parameters<typeof prune>[1];
  readonly ingestToken?: string;
  readonly metricsToken?: string;
}

interface RunningServer {
  readonly url: string;
  /** Takes no more requests, and gives running jobs and requests a while to end. */
  stop(): Promise<void>;
}

/** Under the ten seconds that Docker allows before it kills a container. */
const GRACE_MS = 8000;

/** Mounts every surface on one port, registers their job handlers, and starts the queue and the timers. */
export async function startServer(config: ServeConfig, opened: Workspace): Promise<RunningServer> {
  const { web, plan } = config;
  const { retryMs, logLevel } = config.github;
  const log = createLog(logLevel);
  const workspace = { ...opened, log };
  const { store } = workspace;
  const metrics = new ServerMetrics(workspace);
  const queue = new Queue(store, log, queuePolicy(retryMs), (ending) => metrics.attempted(ending));
  const services = { workspace, queue, log, turns: new Turns(store, config.questionLimit) };
  const slack = config.slack && (await openSlack(config.slack, { ...services, retryMs }));
  const cursors = new Marks(store);
  const github = await openGitHub(config.github, { ...services, cursors, metrics, publicUrl: web.publicUrl });
  const site = serverSite(web, { workspace, authority: web.client && new UserAccess(config.github, web.client), log });

  // Not strict: a webhook's or a pipeline's address may end in a slash.
  const app = new Hono<Env>({ strict: false })
    .route('/', github.routes)
    .route('/', slack?.routes ?? new Hono<Env>())
    .route('/', ingestRoutes(store, config.ingestToken, log))
    .route('/', healthRoutes(workspace, metrics, config.metricsToken))
    // Last and whole, so that its checks for browsers apply to none of the routes above.
    .mount('/', site.fetch, { replaceRequest: false })
    .onError(errorHandler(log));

  const listener = listenerOf(app);
  const unanswered = new Set<ServerResponse>();
  const server = createServer((request, response) => {
    unanswered.add(response.on('close', () => unanswered.delete(response)));
    void listener(request, response);
  });
  compileTemplates();
  const url = await listen(server, config.github);
  await queue.start({ ...github.handlers, ...slack?.handlers });
  const polling = [...github.start(), ...(slack?.start() ?? [])];
  log.info({ url }, 'Listening');
  const syncing = plan && scheduleSync(store, plan, log);
  const pruning = recur(
    DAY,
    async (signal) => log.info(await prune(workspace, config.retention, { signal }), 'Pruned old data'),
    (err) => log.error({ err }, 'Could not prune old data'),
  );

  async function drain(): Promise<void> {
    const requests = [...unanswered].map((each) => once(each, 'close'));
    const others = Promise.allSettled([...polling.map((each) => each.stop()), ...requests]);
    await Promise.all([queue.stop(GRACE_MS), Promise.race([others, sleep(GRACE_MS, 0, { ref: false })])]);
    server.closeAllConnections();
  }
  return {
    url,
    async stop() {
      log.info('Stopping');
      server.close();
      await Promise.all([drain(), syncing?.stop(), pruning.stop()]);
    },
  };
}

async function listen(server: Server, { host, port }: ServerConfig): Promise<string> {
  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    throw new InputError(
      `Cannot listen on ${host}:${port} (${messageOf(error)}). Set HOST and PORT to a free address.`,
    );
  }
  const address = server.address();
  const boundPort = typeof address === 'object' && address !== null ? address.port : port;
  return `http://${host.includes(':') ? `[${host}]` : host}:${boundPort}`;
}
