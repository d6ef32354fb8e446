import { z } from 'zod';

/** What GitHub advises for a secondary limit that names no time. */
const SECONDARY_WAIT_MS = 60_000;

const REFUSAL = z.object({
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
  const refusal = REFUSAL.safeParse(error).data;
  if (refusal === undefined) return undefined;
  const { status, message, response } = refusal;
  const { 'retry-after': seconds, 'x-ratelimit-remaining': remaining, 'x-ratelimit-reset': reset } = response.headers;
  if (seconds !== undefined) return seconds * 1000;
  if (remaining === 0 && reset !== undefined) return Math.max(0, reset * 1000 - now);
  // Only its words tell such a 403 from a missing permission.
  return status === 429 || /secondary rate limit|abuse detection/i.test(message) ? SECONDARY_WAIT_MS : undefined;
}
