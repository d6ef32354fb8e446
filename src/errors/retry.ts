import { setTimeout as sleep } from 'node:timers/promises';
import pRetry from 'p-retry';

export interface RetryPolicy {
  /** How many times to try again after the first attempt. */
  readonly retries: number;
  readonly firstWaitMs: number;
  /** Each wait is this many times the one before. The default is 2. */
  readonly factor?: number;
  readonly shouldRetry: (error: unknown) => boolean;
  /** The wait that the service asked for, if any. It is used when it is longer than the back-off. */
  readonly askedWaitMs?: (error: unknown) => number | undefined;
  /** Gives up rather than wait longer than this. */
  readonly longestWaitMs?: number;
  readonly onRetry?: (error: unknown, waitMs: number) => void;
  /** Ends a wait, and stops further attempts. */
  readonly signal?: AbortSignal;
}

/** p-retry replaces what is not an `Error` and never retries a `TypeError`, so failures travel inside this. */
class Failure extends Error {}

/** Runs `work` until it succeeds. On giving up, it throws the last attempt's own error. */
export async function retry<T>(work: () => T | Promise<T>, policy: RetryPolicy): Promise<T> {
  const { retries, firstWaitMs, factor = 2, longestWaitMs = Infinity, signal } = policy;
  const attempt = async (): Promise<T> => {
    try {
      return await work();
    } catch (cause) {
      throw new Failure('An attempt failed', { cause });
    }
  };
  try {
    return await pRetry(attempt, {
      retries,
      factor,
      minTimeout: firstWaitMs,
      signal,
      async shouldRetry({ error, retriesConsumed }) {
        if (!(error instanceof Failure) || !policy.shouldRetry(error.cause)) return false;
        const backOffMs = firstWaitMs * factor ** retriesConsumed;
        const waitMs = Math.max(backOffMs, policy.askedWaitMs?.(error.cause) ?? 0);
        if (waitMs > longestWaitMs) return false;
        policy.onRetry?.(error.cause, waitMs);
        // p-retry waits out the back-off itself.
        if (waitMs > backOffMs) await sleep(waitMs - backOffMs, undefined, { signal });
        return true;
      },
    });
  } catch (error) {
    throw error instanceof Failure ? error.cause : error;
  }
}
