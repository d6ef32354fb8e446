import { type Connector, ConnectorError } from '../connectors/connector.js';
import { CONNECTORS } from '../connectors/index.js';
import { checkVariables, type Environment, readVariables, VARIABLES } from '../environment/index.js';
import { InputError } from '../errors/index.js';
import { settingsOnDisk } from '../project/settings/load.js';
import { MINUTE } from '../runtime/durations.js';

/** What the operator's environment asks to be synced, and how. */
export interface SyncPlan {
  /** Fresh ones for each sync, so that no login outlives it. */
  connectors(): Promise<Connector[]>;
  readonly intervalMs: number;
  readonly deadlineMs: number;
}

/** Undefined when no connector is set up. A mistake in the set-up is found now, before anything is contacted. */
export function planSync(environment: Environment, config?: string): SyncPlan | undefined {
  // A copy, as `serve` withdraws the secrets once it has started.
  const env = { ...environment };
  const settings = settingsOnDisk(config ?? readVariables(VARIABLES.paths, env).CALLISTO_SYNC_CONFIG, ['.']);
  const mistakes: string[] = [];
  const openers = CONNECTORS.flatMap(({ prepare }) => {
    try {
      return prepare?.(env, settings) ?? [];
    } catch (error) {
      if (!(error instanceof ConnectorError)) throw error;
      mistakes.push(error.message);
      return [];
    }
  });
  if (openers.length + mistakes.length === 0) return undefined;
  const { data, problems } = checkVariables(VARIABLES.sync, env);
  if (!data || mistakes.length > 0) throw new InputError([...mistakes, ...problems].join('\n'));
  return {
    connectors: () => Promise.all(openers.map((open) => open())),
    intervalMs: data.CALLISTO_SYNC_MINUTES * MINUTE,
    deadlineMs: data.CALLISTO_SYNC_DEADLINE_MINUTES * MINUTE,
  };
}
