import { once } from 'node:events';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { readServerConfig, UserAccess } from '../../github/index.js';
import { createLog } from '../../server/log.js';
import { startServer } from '../../server/server.js';
import { planSync } from '../../ingest/sync-plan.js';
import { scheduleSync } from '../../ingest/sync-schedule.js';
import { recur } from '../../jobs/recurring.js';
import { holdDataDir, prune, readRetention } from '../../maintenance/index.js';
import { prepareDataDir } from '../../project/data-dir.js';
import { openWorkspace, type Workspace } from '../../project/workspace.js';
import { readQuestionLimit, Turns } from '../../questions/conversations/index.js';
import { DAY } from '../../runtime/durations.js';
import { withdrawSecrets } from '../../secrets/index.js';
import { openSlack, readSlackConfig } from '../../slack/index.js';
import { ingestRoutes, readWebConfig, serverSite } from '../../web/index.js';
import { Metrics, operationRoutes } from '../../web/operation/index.js';
import { exitOnceFlushed } from '../exit.js';

const readConfig = (env: NodeJS.ProcessEnv) => ({
  github: readServerConfig(env),
  web: readWebConfig(env),
  plan: planSync(env),
  slack: readSlackConfig(env),
  questionLimit: readQuestionLimit(env),
  retention: readRetention(env),
  ingestToken: env.CALLISTO_INGEST_TOKEN,
  metricsToken: env.CALLISTO_METRICS_TOKEN,
});

/** Runs the GitHub App until SIGINT or SIGTERM. */
export async function serve(options: { dataDir?: string; format?: string }): Promise<void> {
  const config = readConfig(process.env);
  withdrawSecrets();
  const hold = holdDataDir(prepareDataDir(options.dataDir));
  const opened = await openWorkspace({ dataDir: options.dataDir });
  try {
    const server = await start(config, opened);
    const signalled = Promise.race([once(process, 'SIGINT'), once(process, 'SIGTERM')]);
    const { url } = server;
    process.stdout.write(
      `${options.format === 'json' ? JSON.stringify({ url }) : `Callisto is listening on ${url}`}\n`,
    );
    await signalled;
    await server.stop();
  } finally {
    await opened.close();
    hold.release();
    exitOnceFlushed();
  }
}

async function start(config: ReturnType<typeof readConfig>, opened: Workspace) {
  const { github, web, slack, plan } = config;
  const log = createLog(github.logLevel);
  const workspace = { ...opened, log };
  const turns = new Turns(workspace.store, config.questionLimit);
  const guest = slack && (await openSlack(slack, { workspace, turns, log, retryMs: github.retryMs }));
  const site = serverSite(web, { workspace, authority: web.client && new UserAccess(github, web.client), log });
  const observer = new Metrics(workspace);
  const operation = operationRoutes(workspace, observer, config.metricsToken);
  const ingest = ingestRoutes(workspace.store, config.ingestToken);
  const routes = async (request: IncomingMessage, response: ServerResponse) =>
    (await operation(request, response)) || ingest(request, response);
  const extras = { turns, guest, site, publicUrl: web.publicUrl, observer };
  const server = await startServer(github, workspace, routes, extras);
  const syncing = plan && scheduleSync(workspace.store, plan, log);
  const pruning = recur(
    DAY,
    async (signal) => log.info(await prune(workspace, config.retention, { signal }), 'Pruned old data'),
    (err) => log.error({ err }, 'Could not prune old data'),
  );
  return { url: server.url, stop: () => Promise.all([server.stop(), syncing?.stop(), pruning.stop()]) };
}
