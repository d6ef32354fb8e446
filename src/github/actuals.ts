/** Adds production's figures to a merged pull request's report, beside those that it foresaw. */
import { ACTUALS_EXPIRE_MS, actualsOf } from '../history/runs/index.js';
import type { Queue } from '../jobs/queue.js';
import type { Workspace } from '../project/workspace.js';
import { type Notice, withActuals } from '../report/index.js';
import { RecordedPulls } from '../review/pulls/index.js';
import type { Review } from '../review/review.js';
import { Predictions } from '../store/index.js';
import { ensureComment, findOwnComment } from './comment.js';
import { pullRequestJob, REPOSITORY } from './jobs.js';
import { isPublic, type Target } from './pull-request.js';

type Store = Workspace['store'];

export const ACTUALS_INTERVAL_MS = 15 * 60_000;

export async function rememberPredictions(store: Store, target: Target, review: Review | Notice): Promise<void> {
  const table = new Predictions(store);
  if (review.kind !== 'reviewed' || review.predictions.length === 0) return table.remove(target);
  const { predictions, settings } = review;
  // Parsing drops the token and the client.
  const address = REPOSITORY.parse(target);
  await table.save(target, { predictions, address, onPublic: settings.report.warehouseOnPublic });
}

/** For a closed pull request. Its predictions are kept only while it is merged and production has yet to run. */
export async function addActuals(store: Store, target: Target, ownLogin: () => Promise<string>): Promise<void> {
  const table = new Predictions(store);
  if (!(await table.has(target))) return;
  const { octokit, owner, repo, number } = target;
  const { data } = await octokit.rest.pulls.get({ owner, repo, pull_number: number });
  const mergedAt = Date.parse(data.merged_at ?? '');
  const waiting = Number.isNaN(mergedAt) ? undefined : await table.markMerged(target, mergedAt);
  if (waiting) {
    const actuals = await actualsOf(store, waiting.predictions, mergedAt);
    if (actuals.length === 0) return;
    await new RecordedPulls(store, target.repositoryId).recordActuals(number, actuals);
    const mayPost = waiting.onPublic || !isPublic(data);
    const comment = mayPost ? await findOwnComment(target, await ownLogin()) : undefined;
    const body = withActuals(comment?.body ?? '', actuals);
    if (body !== undefined) await ensureComment(target, comment, body);
  }
  await table.remove(target);
}

/** Queues each merged pull request whose jobs have now run. It asks nothing of GitHub. */
export async function queueActuals(store: Store, queue: Pick<Queue, 'add'>, now = Date.now()): Promise<void> {
  const table = new Predictions(store);
  for (const pull of await table.merged()) {
    const { number, repositoryId, predictions, mergedAt, address } = pull;
    const delivery = `actuals ${repositoryId}#${number} ${new Date(now).toISOString().slice(0, 10)}`;
    if (now - mergedAt > ACTUALS_EXPIRE_MS) await table.remove(pull);
    else if ((await actualsOf(store, predictions, mergedAt, now)).length > 0)
      await queue.add(pullRequestJob(REPOSITORY.parse(address), number, delivery));
  }
}
