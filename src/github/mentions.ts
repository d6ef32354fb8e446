import type { Context, Logger } from 'probot';
import type { JobQueue } from '../jobs/handler.js';
import type { Turns } from '../questions/conversations/index.js';
import type { AppClient } from './client.js';
import { questionIn } from './mention.js';
import { askerCanWrite, type Question, react } from './question.js';
import { repositoryOf } from './webhooks.js';

type Commented = Context<'issue_comment.created' | 'pull_request_review_comment.created'>['payload'];
type ReviewComment = Context<'pull_request_review_comment.created'>['payload']['comment'];

/** The original line and commit always go together. GitHub moves `line` with each push, and clears it when outdated. */
const threadOf = (comment: ReviewComment): Question['question']['review'] => ({
  rootId: comment.in_reply_to_id ?? comment.id,
  file: comment.path,
  line: comment.subject_type === 'file' ? undefined : (comment.original_line ?? undefined),
  commit: comment.original_commit_id,
  isRemoved: comment.side === 'LEFT',
});

/** Only a new comment is a question, so an edit never asks again. */
export function subscribeToMentions(client: AppClient, queue: JobQueue, turns: Turns, log: Logger): void {
  const acknowledge = async (job: Question): Promise<void> => {
    const target = await client.connect(job);
    if (await askerCanWrite(target)) await react(target);
  };

  const onComment = async (
    payload: Commented,
    number: number,
    review?: Question['question']['review'],
  ): Promise<void> => {
    const { id: commentId, user, body } = payload.comment;
    if (user?.type !== 'User' || !body.includes('@')) return;
    const text = questionIn(body, 'callisto') ?? questionIn(body, (await client.ownLogin()).replace('[bot]', ''));
    if (text === undefined) return;
    const job = { ...repositoryOf(payload), number, question: { commentId, login: user.login, text, review } };
    const keys = {
      id: `github ${review ? 'review comment' : 'comment'} ${commentId}`,
      person: `github ${user.id}`,
      thread: `github ${job.repositoryId}#${number} ${review?.rootId ?? 'conversation'}`,
    };
    // Neither awaited nor queued: the delivery is acknowledged first, and reviews may fill the queue for minutes.
    if (await turns.enqueue(queue, keys, { kind: 'github-question', repositoryId: job.repositoryId, payload: job }))
      acknowledge(job).catch((err: unknown) => log.warn({ err, commentId }, 'Could not react to a question'));
  };

  client.probot.on('issue_comment.created', async ({ payload }) => {
    if (payload.issue.pull_request) await onComment(payload, payload.issue.number);
  });
  client.probot.on('pull_request_review_comment.created', ({ payload }) =>
    onComment(payload, payload.pull_request.number, threadOf(payload.comment)),
  );
}
