import type { Ending } from './queue.js';

/** Hears what a server does, to count it. */
export interface Observer {
  /** A review that was queued at this time has been posted. */
  reported(queuedAt: number): void;
  attempted(ending: Ending): void;
  answeredWebhook(status: number): void;
}
