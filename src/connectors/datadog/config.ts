import { z } from 'zod';
import { anySet, type Environment, readVariables, secret } from '../../environment/index.js';
import { ConnectorError } from '../connector.js';
import { QUERY_TEMPLATE } from './query.js';

const SITES = [
  'datadoghq.com',
  'us3.datadoghq.com',
  'us5.datadoghq.com',
  'ap1.datadoghq.com',
  'ap2.datadoghq.com',
  'uk1.datadoghq.com',
  'datadoghq.eu',
  'ddog-gov.com',
  'us2.ddog-gov.com',
];

const TIERS = ['indexes', 'flex', 'online-archives'] as const;

export interface DatadogConfig {
  /** Both are without a slash at the end. */
  readonly apiUrl: string;
  readonly appUrl: string;
  readonly apiKey: string;
  readonly appKey: string;
  readonly query: string;
  readonly tier: (typeof TIERS)[number];
}

const NO_KEYS = 'Set both CALLISTO_DATADOG_API_KEY and CALLISTO_DATADOG_APP_KEY.';

export const VARIABLES = z.object({
  CALLISTO_DATADOG_API_KEY: secret(z.string(NO_KEYS)),
  CALLISTO_DATADOG_APP_KEY: secret(z.string(NO_KEYS)),
  CALLISTO_DATADOG_SITE: z
    .string()
    // Also takes the address of the web app, which is what people copy.
    .transform((text) => text.toLowerCase().replace(/^(https?:\/\/)?((app|api)\.)?|\/.*$/g, ''))
    .pipe(z.enum(SITES, `must be one of ${SITES.join(', ')}.`))
    .default('datadoghq.com'),
  CALLISTO_DATADOG_URL: z
    .url({ protocol: /^https?$/, error: 'must be an address from http:// or https://.' })
    .optional(),
  CALLISTO_DATADOG_STORAGE_TIER: z
    .string()
    .toLowerCase()
    .pipe(z.enum(TIERS, `must be one of ${TIERS.join(', ')}.`))
    .default('indexes'),
  CALLISTO_DATADOG_QUERY: QUERY_TEMPLATE,
});

export const isSetUp = (env: Environment): boolean =>
  anySet(env, ['CALLISTO_DATADOG_API_KEY', 'CALLISTO_DATADOG_APP_KEY']);

export function readDatadogConfig(env: Environment): DatadogConfig {
  const given = readVariables(VARIABLES, env, ConnectorError);
  const site = given.CALLISTO_DATADOG_SITE;
  return {
    apiUrl: given.CALLISTO_DATADOG_URL?.replace(/\/+$/, '') ?? `https://api.${site}`,
    // A regional site is its own web address.
    appUrl: `https://${site.split('.').length > 2 ? '' : 'app.'}${site}`,
    apiKey: given.CALLISTO_DATADOG_API_KEY,
    appKey: given.CALLISTO_DATADOG_APP_KEY,
    query: given.CALLISTO_DATADOG_QUERY,
    tier: given.CALLISTO_DATADOG_STORAGE_TIER,
  };
}
