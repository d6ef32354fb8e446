import { z } from 'zod';
import type { PullDetails } from '../review/pulls/index.js';

const time = z
  .string()
  .nullish()
  .transform((text) => (text ? Date.parse(text) : undefined));

/** What the API and the webhooks both say of a pull request. */
const PULL = z.object({
  number: z.int(),
  title: z.string().default(''),
  state: z.string(),
  draft: z.boolean().nullish(),
  html_url: z.string().optional(),
  user: z.object({ login: z.string() }).nullish(),
  merged_at: time,
  closed_at: time,
  base: z.object({ ref: z.string() }),
  head: z.object({ ref: z.string() }),
});

export function detailsOf(pull: unknown): PullDetails {
  const { number, title, state, draft, html_url, user, merged_at, closed_at, base, head } = PULL.parse(pull);
  const [whenOpen, whenClosed] = [draft ? 'draft' : 'open', merged_at === undefined ? 'closed' : 'merged'] as const;
  return {
    id: String(number),
    number,
    title,
    author: user?.login,
    state: state === 'closed' ? whenClosed : whenOpen,
    url: html_url,
    base: base.ref,
    branch: head.ref,
    mergedAt: merged_at,
    closedAt: closed_at,
  };
}
