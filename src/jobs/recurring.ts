import { setTimeout as sleep } from 'node:timers/promises';

export interface Recurring {
  /** Resolves once the turn in progress has ended. */
  stop(): Promise<void>;
}

/** Runs a task now, and again `intervalMs` after each turn ends, so that two never overlap. */
export function recur(
  intervalMs: number,
  task: (signal: AbortSignal) => Promise<unknown>,
  onError: (error: unknown) => void,
): Recurring {
  const stopping = new AbortController();
  const { signal } = stopping;

  async function run(): Promise<void> {
    while (!signal.aborted) {
      await task(signal).catch((error: unknown) => signal.aborted || onError(error));
      await sleep(intervalMs, undefined, { signal }).catch(() => undefined);
    }
  }

  const running = run();
  return {
    stop() {
      stopping.abort();
      return running;
    },
  };
}
