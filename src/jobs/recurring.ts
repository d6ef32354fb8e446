import { setTimeout as sleep } from 'node:timers/promises';

export interface Recurring {
  /** Resolves once the run in progress has ended. */
  stop(): Promise<void>;
}

/** How far each recurring task has got, as a time. They outlast a restart. */
export interface Cursors {
  get(name: string): Promise<number | undefined>;
  set(name: string, at: number): Promise<void>;
}

/** Runs a task now, and again `intervalMs` after each run ends, so that two never overlap. */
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
