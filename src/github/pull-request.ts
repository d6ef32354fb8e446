import type { ProbotOctokit } from 'probot';
import { z } from 'zod';
import type { PullDetails } from '../review/pulls/index.js';
import type { ReviewJob } from './jobs.js';

/** A client that acts as the installation, in one repository. */
export interface Connection {
  readonly octokit: ProbotOctokit;
  readonly token: string;
}

export type ConnectedPull = ReviewJob & Connection;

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
export async function readRevision({ octokit, owner, repo, number, group }: ConnectedPull): Promise<Revision> {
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

export const isOpen = ({ pull }: Revision): boolean => pull.state === 'open' || pull.state === 'draft';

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
