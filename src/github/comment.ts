import type { ProbotOctokit } from 'probot';
import { COMMENT_MARKER } from '../report/index.js';
import { statusOf } from './patience.js';

export interface CommentedPull {
  readonly octokit: Pick<ProbotOctokit, 'rest' | 'paginate'>;
  readonly owner: string;
  readonly repo: string;
  readonly number: number;
}

export interface OwnComment {
  readonly id: number;
  readonly body?: string;
  /** Later comments of ours. GitHub can carry out a request after it has timed out and been sent again. */
  readonly duplicates?: readonly number[];
}

/** A login, or a test of one. */
export type Author = string | ((login: string) => boolean);

/** Anyone can type the marker; only we can be the author. */
export async function findOwnComment(pull: CommentedPull, author: Author): Promise<OwnComment | undefined> {
  const { octokit, owner, repo, number } = pull;
  const isOwn = typeof author === 'string' ? (login: string) => login === author : author;
  const query = { owner, repo, issue_number: number, per_page: 100 };
  const [first, ...later] = await octokit.paginate(octokit.rest.issues.listComments, query, ({ data }) =>
    data.filter(({ user, body }) => user && isOwn(user.login) && body?.startsWith(COMMENT_MARKER)),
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
