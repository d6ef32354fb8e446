/** The one place where a log search and a language model are plugged in, for every surface. */
import type { LogSearch } from '../ask/index.js';
import { datadogLogs } from '../connectors/datadog/index.js';
import { type Conversation, type Interpreter, modelInterpreter } from '../connectors/model/index.js';
import type { Settings } from '../project/settings/schema.js';
import { operatorEnvironment } from '../secrets/index.js';

export type { Conversation, Interpreter };

export interface Plugins {
  readonly logs?: LogSearch;
  readonly interpreter?: Interpreter;
}

type Warn = (message: string) => void;

const onStandardError: Warn = (message) => process.stderr.write(`warning: ${message}\n`);

/** Those that the operator's environment turns on. No repository's settings have a say. */
export function configuredPlugins(
  _settings: Settings,
  env = operatorEnvironment(),
  warn = onStandardError,
): Promise<Plugins> {
  return Promise.resolve({ logs: datadogLogs(env), interpreter: modelInterpreter(env, warn) });
}
