import { setImmediate } from 'node:timers/promises';

/** Lets waiting webhooks be answered between two steps. Awaiting the store does not, as SQLite is synchronous. */
export const giveWay = (): Promise<void> => setImmediate();
