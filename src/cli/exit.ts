const LINGER_MS = 1000;

/** Snowflake's driver keeps waiting for a request that we gave up on, and has no way to drop it. */
export function exitOnceFlushed(): void {
  process.stdout.write('', () => setTimeout(() => process.exit(), LINGER_MS).unref());
}
