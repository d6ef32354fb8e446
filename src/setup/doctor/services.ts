/** Each sends the smallest request of the kind that Callisto depends on, through the client that it really uses. */
import { z } from 'zod';
import { AirflowClient } from '../../connectors/airflow/client.js';
import { readAirflowConfig } from '../../connectors/airflow/config.js';
import { datadogClient } from '../../connectors/datadog/client.js';
import { readDatadogConfig } from '../../connectors/datadog/config.js';
import { datadogLogs } from '../../connectors/datadog/index.js';
import { readModelConfig } from '../../connectors/model/config.js';
import { modelInterpreter } from '../../connectors/model/index.js';
import { Network } from '../../packages/network.js';
import { readPolicy } from '../../packages/policy.js';
import { examine, type Finding, outcome } from './finding.js';

const WAIT_MS = 10_000;

export function checkAirflow(env: NodeJS.ProcessEnv): Promise<Finding> {
  return examine('Airflow', 'See docs/connectors.md.', async (signal) => {
    if (!env.CALLISTO_AIRFLOW_URL?.trim())
      return outcome.notSetUp(
        'It adds which tasks ran, failed or ran late.',
        'Set CALLISTO_AIRFLOW_URL and its credentials.',
      );
    const client = new AirflowClient(readAirflowConfig(env), { timeout: WAIT_MS, firstWait: 100 });
    const version = await client.detectVersion(signal);
    const path = '/dags/~/dagRuns/~/taskInstances?limit=1';
    const { total_entries } = await client.get(path, z.object({ total_entries: z.number() }), signal);
    return total_entries > 0
      ? outcome.ok(`Airflow ${version} lists its task instances.`)
      : outcome.warning(
          `Airflow ${version} lists no task instances.`,
          'If any have run, give the user the Viewer role.',
        );
  });
}

export function checkDatadog(env: NodeJS.ProcessEnv): Promise<Finding> {
  return examine('Datadog', 'See docs/connectors.md.', async () => {
    if (!datadogLogs(env))
      return outcome.notSetUp(
        "It adds a run's logs to a root cause.",
        'Set CALLISTO_DATADOG_API_KEY and CALLISTO_DATADOG_APP_KEY.',
      );
    const config = readDatadogConfig(env);
    const filter = { query: '*', from: 'now-15m', to: 'now', storage_tier: config.tier };
    const page = await datadogClient(config, WAIT_MS)({ filter, sort: '-timestamp', page: { limit: 1 } });
    return z.object({ data: z.array(z.unknown()) }).safeParse(page).success
      ? outcome.ok('Its logs can be searched.')
      : outcome.problem('Its answer was no page of logs.', 'Check CALLISTO_DATADOG_URL.');
  });
}

export function checkModel(env: NodeJS.ProcessEnv): Promise<Finding> {
  return examine('Language model', 'See docs/questions.md.', async () => {
    if (!modelInterpreter(env, () => undefined))
      return outcome.notSetUp('Questions are read without one.', 'Set CALLISTO_MODEL_PROVIDER and CALLISTO_MODEL.');
    const config = readModelConfig(env);
    const { Exchange } = await import('../../connectors/model/client.js');
    const calls = await new Exchange(
      config,
      'Answer by calling one tool.',
      'Which systems are not mapped?',
    ).nextCalls();
    return calls?.length
      ? outcome.ok(`${config.model} answered with a tool call.`)
      : outcome.warning(
          `${config.model} answered without a valid tool call.`,
          'Choose a model that supports tool calls.',
        );
  });
}

export function checkPackageHub(env: NodeJS.ProcessEnv): Promise<Finding> {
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
