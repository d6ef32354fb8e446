import type { Context, Probot } from 'probot';
import type { Queue } from '../app/index.js';
import { PULL_REQUEST } from './pull-request.js';

/** Handlers only write a job. Probot answers when they return, so an acknowledged delivery is already on disk. */
export function subscribe(probot: Probot, queue: Queue): void {
  const review = ({ id, payload }: Pick<Context<'pull_request'>, 'id' | 'payload'>): Promise<void> => {
    const { repository, pull_request } = payload;
    const pull = PULL_REQUEST.parse({
      installationId: 'installation' in payload ? payload.installation?.id : undefined,
      repositoryId: repository.id,
      owner: repository.owner.login,
      repo: repository.name,
      cloneUrl: repository.clone_url,
      repositoryUrl: repository.html_url,
      number: pull_request.number,
    });
    return queue.add({ delivery: id, lane: `review ${pull.repositoryId}#${pull.number}`, payload: pull });
  };
  probot.on(
    ['pull_request.opened', 'pull_request.synchronize', 'pull_request.reopened', 'pull_request.ready_for_review'],
    review,
  );
  probot.on('pull_request.edited', async (context) => {
    if (context.payload.changes.base !== undefined) await review(context);
  });
}
