import { retry } from '../../errors/retry.js';
import { ConnectorError, unreachable } from '../connector.js';
import type { DatadogConfig } from './config.js';

export interface PageRequest {
  readonly filter: {
    readonly query: string;
    readonly from: string;
    readonly to: string;
    readonly storage_tier: string;
  };
  readonly sort: '-timestamp';
  readonly page: { readonly limit: number; readonly cursor?: string };
}

/** Gives the JSON of one page of a log search, or throws a `ConnectorError`. */
export type FetchPage = (request: PageRequest) => Promise<unknown>;

function refusal(status: number): ConnectorError {
  const because = (what: string, fix = '') => new ConnectorError(`Datadog ${what} (HTTP ${status}). ${fix}`.trim());
  if (status === 401 || status === 403)
    return because('refused the keys', 'Check CALLISTO_DATADOG_SITE, and that the application key may read logs.');
  if (status === 400) return because('rejected the search', 'Check CALLISTO_DATADOG_QUERY.');
  if (status === 429) return because('is limiting requests', 'Ask again later.');
  return status >= 500 ? because('failed') : because('did not answer as expected', 'Check CALLISTO_DATADOG_URL.');
}

class RateLimit extends ConnectorError {
  readonly waitMs: number;

  constructor({ status, headers }: Response) {
    super(refusal(status).message);
    // The header counts seconds from now.
    const seconds = Number.parseFloat(headers.get('x-ratelimit-reset') ?? '');
    this.waitMs = seconds >= 0 ? seconds * 1000 : 1000;
  }
}

/** All its requests share `budget` milliseconds, from the first. Its errors quote neither a request nor an answer. */
export function datadogClient({ apiUrl, apiKey, appKey }: DatadogConfig, budget: number): FetchPage {
  let deadline: number | undefined;
  const timeLeft = () => Math.max(0, (deadline ??= Date.now() + budget) - Date.now());
  const outOfTime = () => new ConnectorError(`The ${budget / 1000} s allowed for searching Datadog ran out.`);

  async function post(request: PageRequest, signal: AbortSignal): Promise<unknown> {
    const response = await fetch(`${apiUrl}/api/v2/logs/events/search`, {
      method: 'POST',
      headers: { 'content-type': 'application/json', 'dd-api-key': apiKey, 'dd-application-key': appKey },
      body: JSON.stringify(request),
      // A redirect would take the keys elsewhere.
      redirect: 'manual',
      signal,
    });
    if (response.ok) return JSON.parse(await response.text());
    await response.body?.cancel();
    throw response.status === 429 ? new RateLimit(response) : refusal(response.status);
  }

  return async (request) => {
    if (timeLeft() === 0) throw outOfTime();
    const signal = AbortSignal.timeout(timeLeft());
    try {
      return await retry(() => post(request, signal), {
        retries: 3,
        firstWaitMs: 0,
        shouldRetry: (error) => error instanceof RateLimit && error.waitMs < timeLeft(),
        askedWaitMs: (error) => (error instanceof RateLimit ? error.waitMs : undefined),
      });
    } catch (error) {
      if (error instanceof ConnectorError) throw error;
      if (signal.aborted) throw outOfTime();
      if (error instanceof SyntaxError)
        throw new ConnectorError("Datadog's answer was not JSON. Check CALLISTO_DATADOG_URL.");
      throw new ConnectorError(unreachable('Datadog', error));
    }
  };
}
