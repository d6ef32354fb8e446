import type { Descriptor } from '../connector.js';
import { readConfig, VARIABLES } from './config.js';
import { type ReaderRule, Readers } from './readers.js';

export const snowflake: Descriptor<{ readonly snowflake: { readonly readers: readonly ReaderRule[] } }> = {
  name: 'Snowflake',
  variables: VARIABLES,
  feeds: {
    origin: 'snowflake',
    adds: 'Bytes scanned and credits for each run, and who reads each column.',
    setUp: 'Run `callisto setup snowflake`, then set `CALLISTO_SNOWFLAKE_ACCOUNT` and its credentials.',
  },
  prepare(env, settings) {
    const config = readConfig(env);
    if (!config) return undefined;
    const readers = new Readers(settings.snowflake.readers);
    return async () => {
      const { feedsOf } = await import('./feeds.js');
      const { SnowflakeSession } = await import('./session.js');
      const session = new SnowflakeSession(config);
      return { feeds: feedsOf({ session, readers, historyDays: config.historyDays }), close: () => session.close() };
    };
  },
  check: async (env) => (await import('./doctor.js')).checkSnowflake(env),
};
