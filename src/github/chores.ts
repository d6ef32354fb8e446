/** What the server does on a timer. These are no jobs, as they must not wait behind a backlog. */
import type { Logger } from 'probot';
import type { Queue } from '../jobs/queue.js';
import { recur, type Recurring } from '../jobs/recurring.js';
import type { Workspace } from '../project/workspace.js';
import { MINUTE } from '../runtime/durations.js';
import { Marks } from '../store/index.js';
import { ACTUALS_INTERVAL_MS, queueActuals } from './actuals.js';
import type { AppClient } from './client.js';
import { rateLimitWait } from './rate-limit.js';
import { redeliverMissed } from './redelivery.js';
import { Sweep } from './sweep.js';

/** Five minutes, unless retries have been made quicker. */
const recoveryInterval = (retryMs: number): number => Math.min(300 * retryMs, 5 * MINUTE);

export function startChores(
  client: AppClient,
  { store }: Workspace,
  queue: Queue,
  { log, retryMs }: { readonly log: Logger; readonly retryMs: number },
): Recurring {
  const intervalMs = recoveryInterval(retryMs);
  const sweep = new Sweep(client, store, queue, log);
  client.probot.on(['installation.created', 'installation.unsuspend', 'installation_repositories.added'], () =>
    sweep.ask(),
  );
  const redeliver = async (signal: AbortSignal): Promise<void> => {
    const deliveries = await redeliverMissed(await client.asApp(), new Marks(store), { intervalMs, signal });
    if (deliveries > 0) log.info({ deliveries }, 'Asked for missed deliveries');
  };
  const chore = (everyMs: number, sought: string, task: (signal: AbortSignal) => Promise<void>): Recurring => {
    let notBefore = 0;
    return recur(
      everyMs,
      async (signal) => Date.now() >= notBefore && task(signal),
      (err) => {
        notBefore = Date.now() + (rateLimitWait(err) ?? 0);
        log.warn({ err }, `Could not look for ${sought}`);
      },
    );
  };
  const chores = [
    chore(intervalMs, 'missed deliveries', redeliver),
    chore(intervalMs, 'missed work', (signal) => sweep.run(signal)),
    chore(ACTUALS_INTERVAL_MS, 'actual costs', () => queueActuals(store, queue)),
  ];
  return { stop: async () => void (await Promise.all(chores.map((each) => each.stop()))) };
}
