import { examine, type Finding, outcome } from '../../connectors/finding.js';
import { CONNECTORS } from '../../connectors/index.js';
import { type Environment, readVariables, VARIABLES } from '../../environment/index.js';
import { Network } from '../../packages/network.js';
import { readPolicy } from '../../packages/policy.js';
import { checkDatabase, checkDataFolder, checkGit } from './machine.js';
import { checkEvents, checkIngestToken, checkServer } from './server.js';

export { examine, type Finding, type Outcome, outcome } from '../../connectors/finding.js';
export { checkProjects } from './projects.js';

interface Host {
  readonly dataDir?: string;
  readonly publicUrl?: string;
}

/** This machine, the server, and what is sent to it. */
export async function checkHost(env: Environment, { dataDir, publicUrl }: Host): Promise<Finding[]> {
  const [git, folder, server] = await Promise.all([checkGit(), checkDataFolder(dataDir), checkServer(publicUrl)]);
  const { finding: database, feeds } = await checkDatabase(dataDir);
  const token = readVariables(VARIABLES.tokens, env).CALLISTO_INGEST_TOKEN;
  const accepted = await checkIngestToken(token, server.state === 'ok' ? publicUrl : undefined);
  return [git, folder, database, server, accepted, await checkEvents(token, feeds)];
}

function checkPackageHub(env: Environment): Promise<Finding> {
  const fix = 'Let this machine reach it, or set CALLISTO_HUB_URL to a mirror. See docs/dbt.md.';
  return examine('dbt package hub', fix, async () => {
    const policy = readPolicy(env);
    if (policy.offline)
      return outcome.notSetUp(
        'CALLISTO_OFFLINE forbids downloads.',
        'Unset it if a project uses packages that are not cached.',
      );
    const { url } = await new Network(policy).download(`${policy.hub}/api/v1/dbt-labs/dbt_utils.json`);
    return outcome.ok(`${url.host} lists dbt_utils.`);
  });
}

/** The systems that Callisto reads from. */
export async function checkSources(env: Environment): Promise<Finding[]> {
  const checks = [checkPackageHub, ...CONNECTORS.flatMap(({ check }) => check ?? [])];
  return (await Promise.all(checks.map(async (check) => check(env)))).flat();
}
