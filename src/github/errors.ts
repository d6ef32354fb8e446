/** Classifies the errors of requests to GitHub, and words them for a repository's readers. */
import { z } from 'zod';
import { messageOf } from '../errors/index.js';
import { PermanentError } from '../jobs/handler.js';
import { isTransientFault } from '../project/workspace.js';
import { withoutSecrets } from '../secrets/index.js';

/** The App has been uninstalled, or has lost this repository. */
export class UninstalledError extends PermanentError {}

/** Git and the API disagree for a moment after a push. */
export class HeadMovedError extends Error {
  override readonly name = 'HeadMovedError';
}

const FAILED_REQUEST = z.object({ status: z.number() });

/** The HTTP status of a request that failed. Octokit gives 500 to one that got no answer. */
export const statusOf = (error: unknown): number | undefined => FAILED_REQUEST.safeParse(error).data?.status;

export const isOutage = (error: unknown): boolean => (statusOf(error) ?? 0) >= 500;

/** A 401 is a token that expired or was revoked. Each attempt has a new one. */
export const isTransient = (error: unknown): boolean =>
  isOutage(error) ||
  statusOf(error) === 401 ||
  rateLimitWait(error) !== undefined ||
  error instanceof HeadMovedError ||
  isTransientFault(error);

/** GitHub rejected the request itself, so waiting will not help. */
export const isRefusal = (error: unknown): boolean => (statusOf(error) ?? 0) >= 400 && !isTransient(error);

/** What GitHub advises for a secondary limit that names no time. */
const SECONDARY_WAIT_MS = 60_000;

const RATE_LIMIT = z.object({
  status: z.literal([403, 429]),
  message: z.string().default(''),
  response: z.object({
    headers: z.object({
      'retry-after': z.coerce.number().optional(),
      'x-ratelimit-remaining': z.coerce.number().optional(),
      'x-ratelimit-reset': z.coerce.number().optional(),
    }),
  }),
});

/** A request that was not sent, as an earlier one met a rate limit that still holds. */
export class StillLimited extends Error {
  override readonly name = 'StillLimited';

  constructor(readonly until: number) {
    super(`GitHub's rate limit holds until ${new Date(until).toISOString()}`);
  }
}

/** How many milliseconds GitHub asked us to wait, when the error is a primary or secondary rate limit. */
export function rateLimitWait(error: unknown, now = Date.now()): number | undefined {
  if (error instanceof StillLimited) return Math.max(0, error.until - now);
  const refusal = RATE_LIMIT.safeParse(error).data;
  if (refusal === undefined) return undefined;
  const { status, message, response } = refusal;
  const { 'retry-after': seconds, 'x-ratelimit-remaining': remaining, 'x-ratelimit-reset': reset } = response.headers;
  if (seconds !== undefined) return seconds * 1000;
  if (remaining === 0 && reset !== undefined) return Math.max(0, reset * 1000 - now);
  // Only its words tell such a 403 from a missing permission.
  return status === 429 || /secondary rate limit|abuse detection/i.test(message) ? SECONDARY_WAIT_MS : undefined;
}

const ADDRESSES = /\b[a-z][a-z\d+]*:\/\/[^\s'"]+/gi;
/** A quoted path may hold spaces. */
const ABSOLUTE_PATHS = /(?<=['"])\/[^\n'"]+(?=['"])|(?<![\w.*>/-])(?:[A-Z]:\\|\/)[\w.][^\s'")]*/g;

/** What a repository's readers may see of an error: nothing about the machine that Callisto runs on. */
export function publicMessage(error: unknown, dataDir: string): string {
  return withoutSecrets(messageOf(error))
    .replace(ADDRESSES, '<address>')
    .replaceAll(dataDir, '/data')
    .replace(ABSOLUTE_PATHS, '<path>');
}
