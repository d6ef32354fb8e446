import type { LogSearch } from '../../ask/index.js';
import type { Environment } from '../../environment/index.js';
import { ConnectorError } from '../connector.js';
import { datadogClient, type FetchPage } from './client.js';
import { isSetUp, readDatadogConfig } from './config.js';
import { logSearch, SOURCE } from './search.js';

const BUDGET = 20_000;

/**
 * Undefined without Datadog's keys. A mistake in the variables shows in the answer, as logs that were not checked.
 * Make one for each question: its searches share `budget` milliseconds.
 */
export function datadogLogs(env: Environment, budget = BUDGET): LogSearch | undefined {
  if (!isSetUp(env)) return undefined;
  try {
    const config = readDatadogConfig(env);
    return logSearch(config, datadogClient(config, budget));
  } catch (error) {
    if (!(error instanceof ConnectorError)) throw error;
    return () => Promise.resolve({ source: SOURCE, state: 'not-checked', reason: error.message });
  }
}

/** Reads pages that come from somewhere other than Datadog, as the default settings would read its own. */
export function replayedLogs(fetchPage: FetchPage): LogSearch {
  const keys = { CALLISTO_DATADOG_API_KEY: 'example-api-key', CALLISTO_DATADOG_APP_KEY: 'example-app-key' };
  return logSearch({ ...readDatadogConfig(keys), appUrl: 'https://datadog.example.com' }, fetchPage);
}
