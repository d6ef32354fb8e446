import { z } from 'zod';
import type { Descriptor } from '../connector.js';
import { examine, outcome } from '../finding.js';
import { isSetUp, readDatadogConfig, VARIABLES } from './config.js';

export const datadog: Descriptor = {
  name: 'Datadog',
  variables: VARIABLES,
  check: (env) =>
    examine(datadog.name, 'See docs/connectors.md.', async () => {
      if (!isSetUp(env))
        return outcome.notSetUp(
          "It adds a run's logs to a root cause.",
          'Set CALLISTO_DATADOG_API_KEY and CALLISTO_DATADOG_APP_KEY.',
        );
      const config = readDatadogConfig(env);
      const { datadogClient } = await import('./client.js');
      const filter = { query: '*', from: 'now-15m', to: 'now', storage_tier: config.tier };
      const page = await datadogClient(config, 10_000)({ filter, sort: '-timestamp', page: { limit: 1 } });
      return z.object({ data: z.array(z.unknown()) }).safeParse(page).success
        ? outcome.ok('Its logs can be searched.')
        : outcome.problem('Its answer was no page of logs.', 'Check CALLISTO_DATADOG_URL.');
    }),
};
