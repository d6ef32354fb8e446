import { COMMENT_MARKER } from '../report/index.js';
import type { Target } from './pull-request.js';

export interface OwnComment {
  readonly id: number;
  readonly body?: string;
}

/** Anyone can type the marker; only the App can be the author. */
export async function findOwnComment(target: Target, login: string): Promise<OwnComment | undefined> {
  const { octokit, owner, repo, number } = target;
  const query = { owner, repo, issue_number: number, per_page: 100 };
  for await (const { data } of octokit.paginate.iterator(octokit.rest.issues.listComments, query)) {
    const own = data.find(({ user, body }) => user?.login === login && body?.startsWith(COMMENT_MARKER));
    if (own !== undefined) return own;
  }
  return undefined;
}

export async function ensureComment(target: Target, existing: OwnComment | undefined, body: string): Promise<void> {
  const { octokit, owner, repo, number } = target;
  if (existing === undefined) {
    await octokit.rest.issues.createComment({ owner, repo, issue_number: number, body });
  } else if (existing.body?.trim() !== body.trim()) {
    await octokit.rest.issues.updateComment({ owner, repo, comment_id: existing.id, body });
  }
}
