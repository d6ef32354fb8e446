import type { Attempt } from '../jobs/queue.js';
import { groupLane, pullRequestJob, type RerunJob } from './jobs.js';
import type { Connection } from './pull-request.js';

/** A check's payload lists no pull request from a fork, so they are found by their head. */
export async function requestReviews(target: RerunJob & Connection, { queue, delivery }: Attempt): Promise<void> {
  const { octokit, owner, repo, rerun: headSha } = target;
  await queue.repeat(groupLane(target, headSha), `${delivery} group`);
  const open = await octokit.paginate(octokit.rest.pulls.list, { owner, repo, state: 'open', per_page: 100 });
  for (const { number } of open.filter(({ head }) => head.sha === headSha)) {
    await queue.add(pullRequestJob(target, number, `${delivery} #${number}`));
  }
}
