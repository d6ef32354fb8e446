import type { ProbotOctokit } from 'probot';
import { z } from 'zod';

/** A review job's payload. It names no commit: a job reviews the head that it finds, so deliveries may come in any order. */
export const PULL_REQUEST = z.object({
  installationId: z.int(),
  repositoryId: z.int(),
  owner: z.string(),
  repo: z.string(),
  cloneUrl: z.string(),
  repositoryUrl: z.string().optional(),
  number: z.int(),
});
export type PullRequest = z.infer<typeof PULL_REQUEST>;

/** A pull request, and a client that acts as its installation. */
export interface Target extends PullRequest {
  readonly octokit: ProbotOctokit;
  readonly token: string;
}

export interface Revision {
  readonly headSha: string;
  readonly baseBranch: string;
}

/** Absent once the pull request is closed. */
export async function currentRevision({ octokit, owner, repo, number }: Target): Promise<Revision | undefined> {
  const { data } = await octokit.rest.pulls.get({ owner, repo, pull_number: number });
  return data.state === 'closed' ? undefined : { headSha: data.head.sha, baseBranch: data.base.ref };
}
