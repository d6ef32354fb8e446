/** The one place where a log search and a language model are plugged in, for every surface. */
import type { Findings, LogSearch, Operation, Thread } from '../../ask/index.js';
import type { Settings } from '../settings/schema.js';

export interface Conversation {
  readonly question: string;
  readonly now: number;
  readonly timezone: string;
  readonly thread?: Thread;
  readonly subject?: string;
  perform(operation: Operation): Promise<Findings>;
}

/** Chooses operations, and returns the findings to show, the main one last. With none, the built-in reader answers. */
export type Interpreter = (conversation: Conversation) => Promise<readonly Findings[]>;

export interface Plugins {
  readonly logs?: LogSearch;
  readonly interpreter?: Interpreter;
}

/** Each gives what the operator's environment turns on. */
const PROVIDERS: readonly ((env: NodeJS.ProcessEnv, settings: Settings) => Plugins | Promise<Plugins>)[] = [];

export async function configuredPlugins(settings: Settings, env = process.env): Promise<Plugins> {
  let plugins: Plugins = {};
  for (const provide of PROVIDERS) plugins = { ...plugins, ...(await provide(env, settings)) };
  return plugins;
}
