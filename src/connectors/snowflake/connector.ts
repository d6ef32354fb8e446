import type { Connector } from '../connector.js';
import { readConfig } from './config.js';
import { feedsOf } from './feeds.js';
import { type ReaderRule, Readers } from './readers.js';
import { Session } from './session.js';

/** Undefined when the environment does not set Snowflake up. Nothing is loaded or contacted until a feed is read. */
export function snowflakeConnector(env: NodeJS.ProcessEnv, rules: readonly ReaderRule[]): Connector | undefined {
  const config = readConfig(env);
  if (!config) return undefined;
  const session = new Session(config);
  return {
    feeds: feedsOf({ session, readers: new Readers(rules), historyDays: config.historyDays }),
    close: () => session.close(),
  };
}
