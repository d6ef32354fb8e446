import { once } from 'node:events';
import { openWorkspace } from '../../app/index.js';
import { readServerConfig, startServer } from '../../github/index.js';

/** Runs the GitHub App until SIGINT or SIGTERM. */
export async function serve(options: { dataDir?: string; format?: string }): Promise<void> {
  const config = readServerConfig(process.env);
  // Git and the analysis inherit the environment, and need neither.
  delete process.env.PRIVATE_KEY;
  delete process.env.WEBHOOK_SECRET;

  const workspace = await openWorkspace({ dataDir: options.dataDir });
  try {
    const server = await startServer(config, workspace);
    const signalled = Promise.race([once(process, 'SIGINT'), once(process, 'SIGTERM')]);
    const { url } = server;
    process.stdout.write(
      `${options.format === 'json' ? JSON.stringify({ url }) : `Callisto is listening on ${url}`}\n`,
    );
    await signalled;
    await server.stop();
  } finally {
    await workspace.close();
  }
}
