/** Adds production's figures to a merged pull request's report, beside its estimates. */
import type { JobQueue } from '../jobs/handler.js';
import type { Workspace } from '../project/workspace.js';
import { withActuals } from '../report/index.js';
import { pullsWithActuals, settlePredictions } from '../review/predictions.js';
import { ensureComment, findOwnComment } from './comment.js';
import { pullRequestJob, REPOSITORY } from './jobs.js';
import type { Revision, ConnectedPull } from './pull-request.js';

type Store = Workspace['store'];

/** For a closed pull request. */
export async function addActuals(
  store: Store,
  target: ConnectedPull,
  { pull, isPublic }: Revision,
  ownLogin: () => Promise<string>,
): Promise<void> {
  await settlePredictions(store, target, pull.mergedAt, async (actuals, onPublic) => {
    const comment = onPublic || !isPublic ? await findOwnComment(target, await ownLogin()) : undefined;
    const body = withActuals(comment?.body ?? '', actuals);
    if (body !== undefined) await ensureComment(target, comment, body);
  });
}

/** Queues each merged pull request whose jobs have now run. It asks nothing of GitHub. */
export async function queueActuals(store: Store, queue: Pick<JobQueue, 'add'>, now = Date.now()): Promise<void> {
  for (const { repositoryId, number, address } of await pullsWithActuals(store, now)) {
    const delivery = `actuals ${repositoryId}#${number} ${new Date(now).toISOString().slice(0, 10)}`;
    await queue.add(pullRequestJob(REPOSITORY.parse(address), number, delivery));
  }
}
