import { type Logger, pino } from 'pino';
import { withoutSecrets } from '../secrets/index.js';

const dropLine = (): void => undefined;

/**
 * JSON lines on standard error. A line that cannot be written, as on a full disk, is lost, and the next is tried.
 * pino's own destination would throw, or keep every such line in memory.
 */
export function createLog(level: string): Logger {
  const stream = process.stderr.off('error', dropLine).on('error', dropLine);
  return pino({ level, serializers: { err: describe }, hooks: { streamWrite: withoutSecrets } }, stream);
}

/** Octokit's errors carry the whole request or webhook, which has no place in a log. */
function describe(error: unknown): object {
  if (!(error instanceof Error)) return { message: String(error) };
  const { name, message, stack, cause } = error;
  return { name, message, stack, cause: cause instanceof Error ? cause.message : undefined };
}
