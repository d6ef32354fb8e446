/** A comment that asks something, and what can be done to it. */
import { z } from 'zod';
import { statusOf } from './errors.js';
import { REPOSITORY } from './jobs.js';
import type { Connection } from './pull-request.js';

export const QUESTION = REPOSITORY.extend({
  number: z.int(),
  question: z.object({
    commentId: z.int(),
    login: z.string(),
    text: z.string(),
    /** Set in a review thread. `rootId` is the thread's first comment. */
    review: z
      .object({
        rootId: z.int(),
        file: z.string(),
        line: z.int().optional(),
        commit: z.string().regex(/^[\da-f]{40,64}$/),
        isRemoved: z.boolean(),
      })
      .optional(),
  }),
});
export type Question = z.infer<typeof QUESTION>;
export type ConnectedQuestion = Question & Connection;

/** A comment's `author_association` will not do: a member or collaborator may have only read access. */
export async function askerCanWrite({ octokit, owner, repo, question }: ConnectedQuestion): Promise<boolean> {
  try {
    const { data } = await octokit.rest.repos.getCollaboratorPermissionLevel({ owner, repo, username: question.login });
    return data.permission === 'admin' || data.permission === 'write';
  } catch (error) {
    if (statusOf(error) === 404) return false;
    throw error;
  }
}

export async function react({ octokit, owner, repo, question }: ConnectedQuestion): Promise<void> {
  const reaction = { owner, repo, comment_id: question.commentId, content: 'eyes' } as const;
  if (question.review) await octokit.rest.reactions.createForPullRequestReviewComment(reaction);
  else await octokit.rest.reactions.createForIssueComment(reaction);
}

const markerOf = ({ question }: Question): string => `<!-- callisto:answer ${question.commentId} -->`;

/** Anyone can type the marker; only the App can be the author. */
export async function hasReply(target: ConnectedQuestion, login: string): Promise<boolean> {
  const { octokit, owner, repo, number, question } = target;
  const query = { owner, repo, per_page: 100 };
  const comments = question.review
    ? await octokit.paginate(octokit.rest.pulls.listReviewComments, { ...query, pull_number: number })
    : await octokit.paginate(octokit.rest.issues.listComments, { ...query, issue_number: number });
  return comments.some(({ user, body }) => user?.login === login && body?.startsWith(markerOf(target)));
}

export async function postReply(target: ConnectedQuestion, markdown: string): Promise<void> {
  const { octokit, owner, repo, number, question } = target;
  const reply = { owner, repo, body: `${markerOf(target)}\n${markdown}` };
  if (question.review) {
    const thread = { pull_number: number, comment_id: question.review.rootId };
    await octokit.rest.pulls.createReplyForReviewComment({ ...reply, ...thread });
  } else {
    await octokit.rest.issues.createComment({ ...reply, issue_number: number });
  }
}
