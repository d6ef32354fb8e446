import { airflowConnector } from '../connectors/airflow/index.js';
import { type Connector, ConnectorError } from '../connectors/connector.js';
import { type GrantNames, grantStatements, snowflakeConnector } from '../connectors/snowflake/index.js';
import { InputError } from '../errors/input.js';
import { settingsOnDisk } from '../project/settings/load.js';
import { MINUTE } from '../runtime/durations.js';

/** What the operator's environment asks to be synced, and how. */
export interface SyncPlan {
  /** Fresh ones for each sync, so that no login outlives it. */
  connectors(): Connector[];
  readonly intervalMs: number;
  readonly deadlineMs: number;
}

const WEEK_MINUTES = 7 * 24 * 60;

function minutes(env: NodeJS.ProcessEnv, name: string, fallback: number): number {
  const value = Number(env[name]?.trim() || fallback);
  if (value > 0 && value <= WEEK_MINUTES) return value * MINUTE;
  throw new InputError(`${name} must be a number of minutes above 0 and at most ${WEEK_MINUTES}, such as ${fallback}.`);
}

function blamingSetUp<T>(work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw error instanceof ConnectorError ? new InputError(error.message, { cause: error }) : error;
  }
}

/** Undefined when no connector is set up. A mistake in the set-up is found now, before anything is contacted. */
export function planSync(environment: NodeJS.ProcessEnv, config?: string): SyncPlan | undefined {
  const env = { ...environment };
  const settings = settingsOnDisk(config ?? (env.CALLISTO_SYNC_CONFIG || undefined), ['.']);
  const connectors = (): Connector[] =>
    [snowflakeConnector(env, settings.snowflake.readers), airflowConnector(env, settings)].filter(
      (connector) => connector !== undefined,
    );
  if (blamingSetUp(connectors).length === 0) return undefined;
  return {
    connectors,
    intervalMs: minutes(env, 'CALLISTO_SYNC_MINUTES', 60),
    deadlineMs: minutes(env, 'CALLISTO_SYNC_DEADLINE_MINUTES', 20),
  };
}

export const snowflakeGrants = (names: GrantNames): string[] => blamingSetUp(() => grantStatements(names));
