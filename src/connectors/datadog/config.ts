import { z } from 'zod';
import { ConnectorError } from '../connector.js';
import { checkQuery, DEFAULT_QUERY } from './query.js';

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

const Tier = z.enum(['indexes', 'flex', 'online-archives']);

export interface DatadogConfig {
  /** Both are without a slash at the end. */
  readonly apiUrl: string;
  readonly appUrl: string;
  readonly apiKey: string;
  readonly appKey: string;
  readonly query: string;
  readonly tier: z.infer<typeof Tier>;
}

/** Also takes the address of the web app, which is what people copy. */
function siteOf(written: string): string {
  const site = written.toLowerCase().replace(/^(https?:\/\/)?((app|api)\.)?|\/.*$/g, '');
  if (!SITES.includes(site)) throw new ConnectorError(`CALLISTO_DATADOG_SITE must be one of ${SITES.join(', ')}.`);
  return site;
}

export function readDatadogConfig(env: NodeJS.ProcessEnv): DatadogConfig {
  const variable = (name: string) => env[`CALLISTO_DATADOG_${name}`]?.trim() || undefined;
  const [apiKey, appKey] = [variable('API_KEY'), variable('APP_KEY')];
  if (!apiKey || !appKey) throw new ConnectorError('Set both CALLISTO_DATADOG_API_KEY and CALLISTO_DATADOG_APP_KEY.');
  const site = siteOf(variable('SITE') ?? 'datadoghq.com');
  const apiUrl = z.url({ protocol: /^https?$/ }).safeParse(variable('URL') ?? `https://api.${site}`).data;
  if (!apiUrl) throw new ConnectorError('CALLISTO_DATADOG_URL must be an address from http:// or https://.');
  const tier = Tier.safeParse(variable('STORAGE_TIER')?.toLowerCase() ?? 'indexes').data;
  if (!tier) throw new ConnectorError(`CALLISTO_DATADOG_STORAGE_TIER must be one of ${Tier.options.join(', ')}.`);
  const query = variable('QUERY') ?? DEFAULT_QUERY;
  checkQuery(query);
  // A regional site is its own web address.
  const appUrl = `https://${site.split('.').length > 2 ? '' : 'app.'}${site}`;
  return { apiUrl: apiUrl.replace(/\/+$/, ''), appUrl, apiKey, appKey, query, tier };
}
