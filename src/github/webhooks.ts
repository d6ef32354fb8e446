import type { Context, Probot } from 'probot';
import type { JobQueue } from '../jobs/handler.js';
import { githubJob, groupLane, pullRequestJob, type GitHubRepository, REPOSITORY } from './jobs.js';

type Payload = Context<
  'pull_request' | 'check_run' | 'check_suite' | 'merge_group' | 'issue_comment' | 'pull_request_review_comment'
>['payload'];

/** A queue's branch is the only place where GitHub names the pull request: `gh-readonly-queue/main/pr-12-SHA`. */
const QUEUED_PULL = /\/pr-(\d+)-[\da-f]+$/;

export function repositoryOf(payload: Payload): GitHubRepository {
  const { repository } = payload;
  return REPOSITORY.parse({
    installationId: 'installation' in payload ? payload.installation?.id : undefined,
    repositoryId: repository?.id,
    owner: repository?.owner.login,
    repo: repository?.name,
    cloneUrl: repository?.clone_url,
    repositoryUrl: repository?.html_url,
  });
}

/** Handlers only write a job. Probot answers when they return, so an acknowledged delivery is already on disk. */
export function subscribeToReviews(probot: Probot, queue: JobQueue): void {
  const review = ({ id, payload }: Pick<Context<'pull_request'>, 'id' | 'payload'>): Promise<void> => {
    const { number, state, head } = payload.pull_request;
    return queue.add(pullRequestJob(repositoryOf(payload), number, id, state === 'closed' ? undefined : head.sha));
  };
  probot.on(
    [
      'pull_request.opened',
      'pull_request.synchronize',
      'pull_request.reopened',
      'pull_request.ready_for_review',
      'pull_request.closed',
      // Which label matters is a setting, and only a review reads those.
      'pull_request.labeled',
      'pull_request.unlabeled',
    ],
    review,
  );
  probot.on('pull_request.edited', async (context) => {
    if (context.payload.changes.base !== undefined) await review(context);
  });

  probot.on(['check_run.rerequested', 'check_suite.rerequested'], ({ id, payload }) => {
    const repository = repositoryOf(payload);
    const rerun = 'check_run' in payload ? payload.check_run.head_sha : payload.check_suite.head_sha;
    return queue.add(githubJob('rerun', { ...repository, rerun }, id, `rerun ${repository.repositoryId}@${rerun}`));
  });

  probot.on('merge_group.checks_requested', ({ id, payload }) => {
    const { head_ref, head_sha: headSha, base_sha: baseSha } = payload.merge_group;
    const number = QUEUED_PULL.exec(head_ref)?.[1];
    if (number === undefined) throw new Error(`The merge queue's branch ${head_ref} names no pull request`);
    const repository = repositoryOf(payload);
    const group = { branch: head_ref.replace(/^refs\/heads\//, ''), headSha, baseSha };
    const job = { ...repository, number: Number(number), group };
    return queue.add(githubJob('review', job, id, groupLane(repository, headSha)));
  });
}
