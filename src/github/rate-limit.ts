import { z } from 'zod';

const REFUSAL = z.object({
  status: z.literal([403, 429]),
  response: z.object({
    headers: z.object({
      'retry-after': z.coerce.number().optional(),
      'x-ratelimit-remaining': z.coerce.number().optional(),
      'x-ratelimit-reset': z.coerce.number().optional(),
    }),
  }),
});

/** How many milliseconds GitHub asked us to wait, when the error is a primary or secondary rate limit. */
export function rateLimitWait(error: unknown, now = Date.now()): number | undefined {
  const headers = REFUSAL.safeParse(error).data?.response.headers;
  if (headers === undefined) return undefined;
  const { 'retry-after': seconds, 'x-ratelimit-remaining': remaining, 'x-ratelimit-reset': reset } = headers;
  if (seconds !== undefined) return seconds * 1000;
  return remaining === 0 && reset !== undefined ? Math.max(0, reset * 1000 - now) : undefined;
}
