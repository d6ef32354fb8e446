import type { ProbotOctokit } from 'probot';
import type { ReviewJob } from './jobs.js';

/** A client that acts as the installation, in one repository. */
export interface Connection {
  readonly octokit: ProbotOctokit;
  readonly token: string;
}

export type Target = ReviewJob & Connection;

export interface Revision {
  readonly headSha: string;
  readonly baseBranch: string;
  readonly labels: readonly string[];
  readonly isPublic: boolean;
}

export const isPublic = ({ base }: { readonly base: { readonly repo: { readonly private?: boolean } } }): boolean =>
  base.repo.private === false;

/** Absent once the pull request is closed. A merge group has a head of its own, and its pull request's labels. */
export async function currentRevision({ octokit, owner, repo, number, group }: Target): Promise<Revision | undefined> {
  const { data } = await octokit.rest.pulls.get({ owner, repo, pull_number: number });
  if (data.state === 'closed') return undefined;
  const { labels = [] } = data;
  return {
    headSha: group?.headSha ?? data.head.sha,
    baseBranch: data.base.ref,
    isPublic: isPublic(data),
    labels: labels.map(({ name }) => name),
  };
}
