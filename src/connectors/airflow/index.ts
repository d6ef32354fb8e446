import type { Connector, Feed } from '../connector.js';
import { AirflowClient, type Patience, USUAL_PATIENCE } from './client.js';
import { readAirflowConfig } from './config.js';
import { readTasks } from './feed.js';
import type { AirflowSettings } from './tasks.js';

/** Undefined without CALLISTO_AIRFLOW_URL. A mistake in the other variables fails its feed, and so shows as a gap. */
export function airflowConnector(
  env: NodeJS.ProcessEnv,
  settings: { readonly airflow: AirflowSettings },
  patience: Patience = USUAL_PATIENCE,
): Connector | undefined {
  if (!env.CALLISTO_AIRFLOW_URL?.trim()) return undefined;
  // `serve` takes secrets out of the environment once it has started.
  const variables = { ...env };
  let client: AirflowClient | undefined;
  const tasks: Feed = {
    name: 'airflow/tasks',
    async *read(window) {
      client ??= new AirflowClient(readAirflowConfig(variables), patience);
      yield* readTasks(client, settings.airflow, window);
    },
  };
  return { feeds: [tasks], close: () => Promise.resolve() };
}
