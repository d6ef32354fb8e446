import { setTimeout } from 'node:timers/promises';
import type { Store } from '../store/index.js';
import type { SyncPlan } from './sync-plan.js';
import { syncOnce } from './sync.js';

interface SyncLog {
  warn(fields: object, message: string): void;
  error(fields: object, message: string): void;
}

/** Syncs now, and then one interval after each sync ends, so that two never overlap. */
export function scheduleSync(store: Store, plan: SyncPlan, log: SyncLog): { stop(): Promise<void> } {
  const stopping = new AbortController();
  const { signal } = stopping;
  const onFault = (feed: string, err: unknown): void => log.error({ feed, err }, 'A feed failed unexpectedly');

  async function run(): Promise<void> {
    while (!signal.aborted) {
      try {
        const states = await syncOnce(store, plan.connectors(), { deadlineMs: plan.deadlineMs, stop: signal, onFault });
        for (const { feed, problem } of states) if (problem) log.warn({ feed, problem }, 'A feed has a gap');
      } catch (err) {
        log.error({ err }, 'Could not sync');
      }
      await setTimeout(plan.intervalMs, undefined, { signal }).catch(() => undefined);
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
