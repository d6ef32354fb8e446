const LINGER_MS = 1000;

/** Snowflake's driver goes on retrying a request that we gave up on, and has no way to be stopped. */
export function exitOnceFlushed(): void {
  process.stdout.write('', () => setTimeout(() => process.exit(), LINGER_MS).unref());
}
