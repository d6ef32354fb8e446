import { InputError, TransientError } from '../../errors/index.js';
import { retry } from '../../errors/retry.js';
import { isOutage, rateLimitWait } from '../errors.js';

export interface RetryOptions {
  /** The wait before a first retry. */
  readonly retryMs: number;
  readonly say: (line: string) => void;
}

/** A runner is paid for while it waits. */
const LONGEST_RATE_LIMIT_MS = 300_000;

const inSeconds = (ms: number): string => `${Math.ceil(ms / 1000)} s`;

function causeOf(error: unknown): string {
  if (rateLimitWait(error) !== undefined) return "GitHub's rate limit is reached";
  return error instanceof TransientError ? 'The analysis could not be completed' : 'A request to GitHub failed';
}

/** Does all of `work` again after an outage or a rate limit, so it must read before it writes. */
export function withRetries<T>(
  { retryMs, say }: RetryOptions,
  work: () => Promise<T>,
  isRetryable: (error: unknown) => boolean = isOutage,
): Promise<T> {
  return retry(work, {
    retries: 4,
    firstWaitMs: retryMs,
    factor: 3,
    askedWaitMs: rateLimitWait,
    shouldRetry(error) {
      const askedMs = rateLimitWait(error);
      return askedMs === undefined ? isRetryable(error) : askedMs <= LONGEST_RATE_LIMIT_MS;
    },
    onRetry: (error, waitMs) => say(`${causeOf(error)}. Trying again in ${inSeconds(waitMs)}.`),
  }).catch((error: unknown) => {
    const askedMs = rateLimitWait(error);
    if (askedMs === undefined) throw error;
    throw new InputError(`GitHub's rate limit holds for another ${inSeconds(askedMs)}. Re-run the job after that.`);
  });
}
