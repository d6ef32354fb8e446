import { destination, type Logger, pino } from 'pino';
import { withoutTokens } from './redact.js';

/** JSON lines on standard error. */
export function createLog(level: string): Logger {
  return pino(
    { level, serializers: { err: describe }, hooks: { streamWrite: withoutTokens } },
    destination({ dest: 2, sync: true }),
  );
}

/** Octokit's errors carry the whole request or webhook, which has no place in a log. */
function describe(error: unknown): object {
  if (!(error instanceof Error)) return { message: String(error) };
  const { name, message, stack, cause } = error;
  return { name, message, stack, cause: cause instanceof Error ? cause.message : undefined };
}
