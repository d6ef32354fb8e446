/** GitHub never sends a failed delivery again unless it is asked to. */
import type { ProbotOctokit } from 'probot';
import { z } from 'zod';
import type { Cursors } from '../jobs/recurring.js';
import { DAY, MINUTE } from '../runtime/durations.js';
import { statusOf } from './errors.js';

const CURSOR = 'deliveries';
const KEPT_BY_GITHUB_MS = 3 * DAY;
/** A delivery can enter the log after a later one. */
const LOG_LAG_MS = 10 * MINUTE;
const MOST_TRIES = 10;
/** Under GitHub's secondary limit of 180 writes a minute. */
const MOST_PER_TURN = 150;

const HANDLED =
  /^(pull_request|push|installation|installation_repositories|merge_group)\.|^check_(run|suite)\.rerequested$|^(issue_comment|pull_request_review_comment)\.created$/;

const DELIVERY = z.object({
  id: z.union([z.bigint(), z.number()]),
  guid: z.string(),
  delivered_at: z.string().transform(Date.parse),
  redelivery: z.boolean(),
  status_code: z.number(),
  event: z.string(),
  action: z.string().nullish(),
});
type Delivery = z.infer<typeof DELIVERY>;

/** Probot answers 202 when a handler is slow. That handler may still fail, so such a delivery is asked for once more. */
const wasTaken = ({ status_code: status, redelivery }: Delivery): boolean =>
  status >= 200 && status < 300 && (status !== 202 || redelivery);

/** Oldest first. */
async function deliveriesSince(app: ProbotOctokit, since: number, signal: AbortSignal): Promise<Delivery[]> {
  const found: Delivery[] = [];
  for await (const { data } of app.paginate.iterator('GET /app/hook/deliveries', { per_page: 100 })) {
    signal.throwIfAborted();
    const page = z.array(DELIVERY).parse(data);
    found.push(...page.filter(({ delivered_at }) => delivered_at >= since));
    if (page.some(({ delivered_at }) => delivered_at < since)) break;
  }
  return found.sort((a, b) => a.delivered_at - b.delivered_at);
}

/** Each delivery that we would act on and have not had, with the later tries at it. */
function missedIn(deliveries: readonly Delivery[]): { readonly first: Delivery; readonly again: Delivery[] }[] {
  const byGuid = new Map<string, { first: Delivery; again: Delivery[] }>();
  for (const delivery of deliveries) {
    const { guid, redelivery, event, action } = delivery;
    if (byGuid.has(guid)) byGuid.get(guid)?.again.push(delivery);
    else if (!redelivery && HANDLED.test(`${event}.${action}`)) byGuid.set(guid, { first: delivery, again: [] });
  }
  return [...byGuid.values()].filter(
    ({ first, again }) => again.length < MOST_TRIES && ![first, ...again].some(wasTaken),
  );
}

/** Asks for the missed deliveries again, and returns how many. Each further try at one waits twice as long. */
export async function redeliverMissed(
  app: ProbotOctokit,
  cursors: Cursors,
  { intervalMs, signal }: { readonly intervalMs: number; readonly signal: AbortSignal },
): Promise<number> {
  const since = Math.max((await cursors.get(CURSOR)) ?? 0, Date.now() - KEPT_BY_GITHUB_MS);
  const deliveries = await deliveriesSince(app, since, signal);
  const missed = missedIn(deliveries);
  const due = missed.filter(
    ({ again }) => Date.now() >= (again.at(-1)?.delivered_at ?? 0) + intervalMs * 2 ** (again.length - 1),
  );
  let asked = 0;
  for (const { first } of due.slice(0, MOST_PER_TURN)) {
    signal.throwIfAborted();
    try {
      await app.request(`POST /app/hook/deliveries/${first.id}/attempts`);
      asked++;
    } catch (error) {
      // One that GitHub will not send, or fails to, must not hold up those after it.
      if ([401, 403, 429].includes(statusOf(error) ?? 401)) throw error;
    }
  }
  const settled = Math.min(
    missed[0]?.first.delivered_at ?? Infinity,
    (deliveries.at(-1)?.delivered_at ?? 0) - LOG_LAG_MS,
  );
  if (settled > since) await cursors.set(CURSOR, settled);
  return asked;
}
