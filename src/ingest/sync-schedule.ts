import { recur, type Recurring } from '../jobs/recurring.js';
import type { Store } from '../store/index.js';
import type { SyncPlan } from './sync-plan.js';
import { syncOnce } from './sync.js';

interface SyncLog {
  warn(fields: object, message: string): void;
  error(fields: object, message: string): void;
}

/** Syncs now, and then one interval after each sync ends. */
export function scheduleSync(store: Store, plan: SyncPlan, log: SyncLog): Recurring {
  const onFault = (feed: string, err: unknown): void => log.error({ feed, err }, 'A feed failed unexpectedly');
  async function sync(stop: AbortSignal): Promise<void> {
    const states = await syncOnce(store, await plan.connectors(), { deadlineMs: plan.deadlineMs, stop, onFault });
    for (const { feed, problem } of states) if (problem) log.warn({ feed, problem }, 'A feed has a gap');
  }
  return recur(plan.intervalMs, sync, (err) => log.error({ err }, 'Could not sync'));
}
