import { anySet, type Environment } from '../../environment/index.js';
import type { Descriptor } from '../connector.js';
import { examine, outcome } from '../finding.js';
import { VARIABLES } from './config.js';
import type { AirflowSettings } from './tasks.js';

const isSetUp = (env: Environment): boolean => anySet(env, ['CALLISTO_AIRFLOW_URL']);

export const airflow: Descriptor<{ readonly airflow: AirflowSettings }> = {
  name: 'Airflow',
  variables: VARIABLES,
  feeds: {
    origin: 'airflow',
    adds: 'Which tasks ran, failed or ran late.',
    setUp: 'Set `CALLISTO_AIRFLOW_URL` and its credentials.',
  },
  prepare: (env, settings) =>
    isSetUp(env) ? async () => (await import('./index.js')).airflowConnector(env, settings) : undefined,
  check: (env) =>
    examine(airflow.name, 'See docs/connectors.md.', async (signal) =>
      isSetUp(env)
        ? (await import('./index.js')).checkAirflow(env, signal)
        : outcome.notSetUp(
            'It adds which tasks ran, failed or ran late.',
            'Set CALLISTO_AIRFLOW_URL and its credentials.',
          ),
    ),
};
