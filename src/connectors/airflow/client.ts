import { z } from 'zod';
import { retry } from '../../errors/retry.js';
import { MINUTE } from '../../runtime/durations.js';
import { ConnectorError, unreachable } from '../connector.js';
import type { AirflowConfig } from './config.js';

/** In milliseconds. */
export interface Timing {
  readonly timeout: number;
  readonly firstWait: number;
}

const TRANSIENT = new Set([429, 502, 503, 504]);
/** Airflow 3 answers 401 to an expired token, and 403 to one signed before a restart. */
const REFUSED = new Set([401, 403]);

interface Answer {
  readonly status: number;
  readonly text: string;
  readonly retryAfter: string | null;
}

function failureOf({ status }: Answer, version: 2 | 3 | undefined): ConnectorError {
  if (REFUSED.has(status)) {
    const backend = version === 2 ? ' A password needs basic_auth among `[api] auth_backends`.' : '';
    return new ConnectorError(
      `Airflow refused the credentials (HTTP ${status}). Check the CALLISTO_AIRFLOW_ variables, and give the user the Viewer role.${backend}`,
    );
  }
  if (status === 429)
    return new ConnectorError('Airflow is limiting requests (HTTP 429). The next sync will catch up.');
  if (status >= 500) return new ConnectorError(`Airflow failed (HTTP ${status}). The next sync will catch up.`);
  return new ConnectorError(`Airflow's API did not answer as expected (HTTP ${status}). Check CALLISTO_AIRFLOW_URL.`);
}

/** No answer, or one that says to come back later. */
class Outage extends ConnectorError {
  constructor(
    message: string,
    readonly askedWaitMs?: number,
  ) {
    super(message);
  }
}

/** Retry-After is a number of seconds, or a date. */
const waitOf = (retryAfter: string): number => Number(retryAfter) * 1000 || Date.parse(retryAfter) - Date.now() || 0;

function jsonOf(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Reads from either version's API. Its errors quote neither the address nor an answer. */
export class AirflowClient {
  private version?: 2 | 3;
  private issued?: string;

  constructor(
    private readonly config: AirflowConfig,
    private readonly timing: Timing,
  ) {}

  /** Asked at each sync, so that an upgrade needs no restart. */
  async detectVersion(signal: AbortSignal): Promise<2 | 3> {
    const { credentials } = this.config;
    const headers = 'token' in credentials ? { authorization: `Bearer ${credentials.token}` } : undefined;
    const answer = await this.request('/api/v2/version', { headers }, signal);
    if (answer.status !== 404) this.parse(answer, z.object({ version: z.string() }));
    return (this.version = answer.status === 404 ? 2 : 3);
  }

  /** `path` is below the API's prefix. */
  async get<T>(path: string, schema: z.ZodType<T>, signal: AbortSignal): Promise<T> {
    const ask = async (): Promise<Answer> => {
      const headers = { authorization: await this.authorization(signal) };
      return this.request(`/api/${this.version === 2 ? 'v1' : 'v2'}${path}`, { headers }, signal);
    };
    const answer = await ask();
    if (!REFUSED.has(answer.status) || this.issued === undefined) return this.parse(answer, schema);
    this.issued = undefined;
    return this.parse(await ask(), schema);
  }

  private async authorization(signal: AbortSignal): Promise<string> {
    const { credentials } = this.config;
    if ('token' in credentials) return `Bearer ${credentials.token}`;
    if (this.version === 2)
      return `Basic ${Buffer.from(`${credentials.username}:${credentials.password}`).toString('base64')}`;
    if (this.issued === undefined) {
      const login = {
        method: 'POST',
        headers: { 'content-type': 'application/json' },
        body: JSON.stringify(credentials),
      };
      const answer = await this.request('/auth/token', login, signal);
      this.issued = this.parse(answer, z.object({ access_token: z.string() })).access_token;
    }
    return `Bearer ${this.issued}`;
  }

  private parse<T>(answer: Answer, schema: z.ZodType<T>): T {
    const data = answer.status < 300 ? schema.safeParse(jsonOf(answer.text)).data : undefined;
    if (data === undefined) throw failureOf(answer, this.version);
    return data;
  }

  private request(path: string, init: RequestInit, signal: AbortSignal): Promise<Answer> {
    const attempt = async (): Promise<Answer> => {
      const answer = await this.requestOnce(path, init, signal);
      if (!TRANSIENT.has(answer.status)) return answer;
      throw new Outage(failureOf(answer, this.version).message, waitOf(answer.retryAfter ?? ''));
    };
    return retry(attempt, {
      retries: 3,
      firstWaitMs: this.timing.firstWait,
      shouldRetry: (error) => error instanceof Outage,
      askedWaitMs: (error) => (error instanceof Outage ? error.askedWaitMs : undefined),
      longestWaitMs: MINUTE,
      signal,
    });
  }

  private async requestOnce(path: string, init: RequestInit, signal: AbortSignal): Promise<Answer> {
    const deadline = AbortSignal.timeout(this.timing.timeout);
    try {
      // A redirect could take the password elsewhere.
      const options: RequestInit = { ...init, redirect: 'manual', signal: AbortSignal.any([signal, deadline]) };
      const response = await fetch(this.config.url + path, options);
      return { status: response.status, text: await response.text(), retryAfter: response.headers.get('retry-after') };
    } catch (error) {
      signal.throwIfAborted();
      if (deadline.aborted)
        throw new Outage(`Airflow did not answer in ${this.timing.timeout / 1000} s. The next sync will catch up.`);
      throw new Outage(`${unreachable('Airflow', error)} Check CALLISTO_AIRFLOW_URL.`);
    }
  }
}
