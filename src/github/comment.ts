import type { ProbotOctokit } from 'probot';
import { COMMENT_MARKER } from '../report/index.js';
import { statusOf } from './errors.js';

interface CommentedPull {
  readonly octokit: Pick<ProbotOctokit, 'rest' | 'paginate'>;
  readonly owner: string;
  readonly repo: string;
  readonly number: number;
}

interface OwnComment {
  readonly id: number;
  readonly body?: string;
  /** Later comments of ours. GitHub can carry out a request after it has timed out and been sent again. */
  readonly duplicates?: readonly number[];
}

export interface Comment {
  readonly comment: string;
  /** False for a notice, which only replaces an earlier report. */
  readonly startsComment: boolean;
}

export type CommentResult = 'posted' | 'unneeded' | 'superseded';

/**
 * Keeps the one report comment, for the App and for `impact --post`. A review of an earlier commit or base never
 * overwrites a later one. `author` is absent for a bot that has not commented here yet.
 */
export async function writeComment(
  pull: CommentedPull,
  author: string | undefined,
  reviewed: { readonly headSha: string; readonly baseBranch: string },
  { comment, startsComment }: Comment,
): Promise<CommentResult> {
  const { octokit, owner, repo, number } = pull;
  const existing = author === undefined ? undefined : await findOwnComment(pull, author);
  // Read last, to leave a push the least time to slip in. If one does, its own review follows this one.
  const { state, head, base } = (await octokit.rest.pulls.get({ owner, repo, pull_number: number })).data;
  if (state === 'closed' || head.sha !== reviewed.headSha || base.ref !== reviewed.baseBranch) return 'superseded';
  if (existing === undefined && !startsComment) return 'unneeded';
  await ensureComment(pull, existing, comment);
  return 'posted';
}

/** Anyone can type the marker; only we can be the author. */
export async function findOwnComment(pull: CommentedPull, author: string): Promise<OwnComment | undefined> {
  const { octokit, owner, repo, number } = pull;
  const query = { owner, repo, issue_number: number, per_page: 100 };
  const [first, ...later] = await octokit.paginate(octokit.rest.issues.listComments, query, ({ data }) =>
    data.filter(({ user, body }) => user?.login === author && body?.startsWith(COMMENT_MARKER)),
  );
  return first && { id: first.id, body: first.body, duplicates: later.map(({ id }) => id) };
}

export async function ensureComment(pull: CommentedPull, existing: OwnComment | undefined, body: string) {
  const { octokit, owner, repo, number } = pull;
  const { issues } = octokit.rest;
  for (const id of existing?.duplicates ?? []) await wasThere(issues.deleteComment({ owner, repo, comment_id: id }));
  if (existing?.body?.trim() === body.trim()) return;
  if (existing && (await wasThere(issues.updateComment({ owner, repo, comment_id: existing.id, body })))) return;
  await issues.createComment({ owner, repo, issue_number: number, body });
}

/** Someone may delete a comment after we have listed it. */
async function wasThere(write: Promise<unknown>): Promise<boolean> {
  try {
    await write;
    return true;
  } catch (error) {
    if (statusOf(error) === 404) return false;
    throw error;
  }
}
