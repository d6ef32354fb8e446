import type { ProbotOctokit } from 'probot';
import type { PullDetails } from '../review/pulls/index.js';
import type { ReviewJob } from './jobs.js';
import { detailsOf } from './pull-details.js';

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
  readonly pull: PullDetails;
}

export const isPublic = ({ base }: { readonly base: { readonly repo: { readonly private?: boolean } } }): boolean =>
  base.repo.private === false;

/** A merge group has a head of its own, and its pull request's labels. */
export async function readRevision({ octokit, owner, repo, number, group }: Target): Promise<Revision> {
  const { data } = await octokit.rest.pulls.get({ owner, repo, pull_number: number });
  const { labels = [] } = data;
  return {
    headSha: group?.headSha ?? data.head.sha,
    baseBranch: data.base.ref,
    isPublic: isPublic(data),
    labels: labels.map(({ name }) => name),
    pull: detailsOf(data),
  };
}

export const ifOpen = (revision: Revision): Revision | undefined =>
  revision.pull.state === 'open' || revision.pull.state === 'draft' ? revision : undefined;
