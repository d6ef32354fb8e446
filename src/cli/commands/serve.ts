import { once } from 'node:events';
import { readServerConfig } from '../../github/index.js';
import { startServer } from '../../server/server.js';
import { planSync } from '../../ingest/sync-plan.js';
import { holdDataDir, readRetention } from '../../maintenance/index.js';
import { prepareDataDir } from '../../project/data-dir.js';
import { openWorkspace } from '../../project/workspace.js';
import { readQuestionLimit } from '../../questions/conversations/index.js';
import { withdrawSecrets } from '../../secrets/index.js';
import { readSlackConfig } from '../../slack/index.js';
import { readWebConfig } from '../../web/index.js';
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
    const server = await startServer(config, opened);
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
