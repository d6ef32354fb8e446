export const EXIT = { done: 0, verdictReached: 1, problemFound: 1, badInput: 2, internalError: 3 } as const;

const LINGER_MS = 1000;

/** Snowflake's driver keeps waiting for a request that we gave up on, and has no way to drop it. */
export function exitOnceFlushed(): void {
  process.stdout.write('', () => setTimeout(() => process.exit(), LINGER_MS).unref());
}
