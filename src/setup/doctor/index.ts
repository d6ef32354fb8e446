import type { Finding } from './finding.js';
import { checkDatabase, checkDataFolder, checkGit } from './machine.js';
import { checkEvents, checkIngestToken, checkServer } from './server.js';
import { checkAirflow, checkDatadog, checkModel, checkPackageHub } from './services.js';
import { checkSnowflake } from './snowflake.js';

export { examine, type Finding, type Outcome, outcome } from './finding.js';

interface Host {
  readonly dataDir?: string;
  readonly publicUrl?: string;
}

/** This machine, the server, and what is sent to it. */
export async function checkHost(env: NodeJS.ProcessEnv, { dataDir, publicUrl }: Host): Promise<Finding[]> {
  const [git, folder, server] = await Promise.all([checkGit(), checkDataFolder(dataDir), checkServer(publicUrl)]);
  const { finding: database, feeds } = await checkDatabase(dataDir);
  const token = await checkIngestToken(env, server.state === 'ok' ? publicUrl : undefined);
  return [git, folder, database, server, token, await checkEvents(env, feeds)];
}

/** The systems that Callisto reads from. */
export async function checkSources(env: NodeJS.ProcessEnv): Promise<Finding[]> {
  const checks = [checkPackageHub, checkSnowflake, checkAirflow, checkDatadog, checkModel];
  return (await Promise.all(checks.map(async (check) => check(env)))).flat();
}
