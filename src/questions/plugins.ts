/** The one place where a log search and a language model are plugged in, for every surface. */
import type { LogSearch } from '../ask/index.js';
import { datadogLogs } from '../connectors/datadog/index.js';
import { type Interpreter, modelInterpreter } from '../connectors/model/index.js';
import { operatorEnvironment } from '../secrets/index.js';

export type { Interpreter };

export interface Plugins {
  readonly logs?: LogSearch;
  readonly interpreter?: Interpreter;
}

type Warn = (message: string) => void;

const onStandardError: Warn = (message) => process.stderr.write(`warning: ${message}\n`);

/** Those that the operator's environment turns on. No repository's settings have a say. */
export function configuredPlugins(env = operatorEnvironment(), warn = onStandardError): Plugins {
  return { logs: datadogLogs(env), interpreter: modelInterpreter(env, warn) };
}
