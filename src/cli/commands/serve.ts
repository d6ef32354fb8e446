import { once } from 'node:events';
import { type Environment, readTogether, readVariables, VARIABLES } from '../../environment/index.js';
import { readServerConfig } from '../../github/index.js';
import { startServer } from '../../server/server.js';
import { planSync } from '../../ingest/sync-plan.js';
import { holdDataDir, readRetention } from '../../maintenance/index.js';
import { prepareDataDir } from '../../project/data-dir.js';
import { openWorkspace } from '../../project/workspace.js';
import { readQuestionLimit } from '../../questions/conversations/index.js';
import { operatorEnvironment, withdrawSecrets } from '../../secrets/index.js';
import { readSlackConfig } from '../../slack/index.js';
import { readWebConfig } from '../../web/index.js';
import { exitOnceFlushed } from '../exit.js';

function readConfig(env: Environment) {
  const config = readTogether(env, {
    github: readServerConfig,
    web: readWebConfig,
    plan: planSync,
    slack: readSlackConfig,
    questionLimit: readQuestionLimit,
    retention: readRetention,
  });
  const tokens = readVariables(VARIABLES.tokens, env);
  return { ...config, ingestToken: tokens.CALLISTO_INGEST_TOKEN, metricsToken: tokens.CALLISTO_METRICS_TOKEN };
}

/** Runs the GitHub App until SIGINT or SIGTERM. */
export async function serve(options: { dataDir?: string; format?: string }): Promise<void> {
  const config = readConfig(operatorEnvironment());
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
