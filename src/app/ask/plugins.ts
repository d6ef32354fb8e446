/** The one place where a log search and a language model are plugged in, for every surface. */
import type { LogSearch } from '../../ask/index.js';
import { datadogLogs } from '../../connectors/datadog/index.js';
import { type Conversation, type Interpreter, modelInterpreter } from '../../connectors/model/index.js';
import type { Settings } from '../settings/schema.js';

export type { Conversation, Interpreter };

export interface Plugins {
  readonly logs?: LogSearch;
  readonly interpreter?: Interpreter;
}

/** Each gives what the operator's environment turns on. */
const PROVIDERS: readonly ((env: NodeJS.ProcessEnv, settings: Settings) => Plugins | Promise<Plugins>)[] = [
  (env) => ({ logs: datadogLogs(env) }),
  (env) => ({ interpreter: modelInterpreter(env, (message) => process.stderr.write(`warning: ${message}\n`)) }),
];

export async function configuredPlugins(settings: Settings, env = process.env): Promise<Plugins> {
  let plugins: Plugins = {};
  for (const provide of PROVIDERS) plugins = { ...plugins, ...(await provide(env, settings)) };
  return plugins;
}
