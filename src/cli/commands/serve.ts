import { once } from 'node:events';
import { openWorkspace, planSync, readQuestionLimit, scheduleSync, Turns } from '../../app/index.js';
import { createLog, readServerConfig, startServer, UserAccess } from '../../github/index.js';
import { openSlack, readSlackConfig } from '../../slack/index.js';
import { ingestRoutes, readWebConfig, serverSite, WEB_SECRETS } from '../../web/index.js';
import { exitOnceFlushed } from '../exit.js';

/** Runs the GitHub App until SIGINT or SIGTERM. */
export async function serve(options: { dataDir?: string; format?: string }): Promise<void> {
  const config = readServerConfig(process.env);
  const ingestToken = process.env.CALLISTO_INGEST_TOKEN;
  const web = readWebConfig(process.env);
  const plan = planSync(process.env);
  const slack = readSlackConfig(process.env);
  const questionLimit = readQuestionLimit(process.env);
  // Git and the analysis inherit the environment, and need none of these.
  delete process.env.CALLISTO_INGEST_TOKEN;
  delete process.env.PRIVATE_KEY;
  delete process.env.WEBHOOK_SECRET;
  for (const name of WEB_SECRETS) delete process.env[name];
  for (const name of Object.keys(process.env))
    if (/^CALLISTO_(SNOWFLAKE|AIRFLOW|SLACK)_/.test(name)) delete process.env[name];

  const workspace = await openWorkspace({ dataDir: options.dataDir });
  try {
    const turns = new Turns(workspace.store, questionLimit);
    const log = createLog(config.logLevel);
    const guest = slack && (await openSlack(slack, { workspace, turns, log, retryMs: config.retryMs }));
    const authority = web.client && new UserAccess(config, web.client);
    const site = serverSite(web, { workspace, authority, log });
    const extras = { turns, guest, site, publicUrl: web.publicUrl };
    const server = await startServer(config, workspace, ingestRoutes(workspace.store, ingestToken), extras);
    const signalled = Promise.race([once(process, 'SIGINT'), once(process, 'SIGTERM')]);
    const schedule = plan && scheduleSync(workspace.store, plan, log);
    const { url } = server;
    process.stdout.write(
      `${options.format === 'json' ? JSON.stringify({ url }) : `Callisto is listening on ${url}`}\n`,
    );
    await signalled;
    await Promise.all([server.stop(), schedule?.stop()]);
  } finally {
    await workspace.close();
    if (plan) exitOnceFlushed();
  }
}
