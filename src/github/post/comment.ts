import { InputError } from '../../errors/index.js';
import { type Comment, type CommentResult, writeComment } from '../comment.js';
import { rateLimitWait, statusOf } from '../errors.js';
import type { Connected, WorkflowPull } from './pull.js';
import { type RetryOptions, withRetries } from './retry.js';

/** Tells a comment that was posted with a token from the App's, and from other bots'. */
const SIGNATURE = '<!-- callisto:posted-with-token -->';

/** The login that the token comments as. Absent for a bot that has not commented here yet. */
async function findAuthor({ octokit, owner, repo, number }: Connected): Promise<string | undefined> {
  try {
    return (await octokit.rest.users.getAuthenticated()).data.login;
  } catch (error) {
    // Only a person's token may ask. A workflow's or an App's is known by what it signed.
    const isDenied = [401, 403, 404].includes(statusOf(error) ?? 0) && rateLimitWait(error) === undefined;
    if (!isDenied) throw error;
  }
  const query = { owner, repo, issue_number: number, per_page: 100 };
  const comments = await octokit.paginate(octokit.rest.issues.listComments, query);
  return comments.find(({ user, body }) => user?.login.endsWith('[bot]') && body?.trimEnd().endsWith(SIGNATURE))?.user
    ?.login;
}

/** `reviewed` is the pull request as it was analysed. */
export async function postComment(
  run: Connected,
  reviewed: WorkflowPull,
  { comment, startsComment }: Comment,
  retrying: RetryOptions,
): Promise<CommentResult | 'read-only'> {
  const signed = { comment: `${comment.trimEnd()}\n\n${SIGNATURE}\n`, startsComment };
  try {
    return await withRetries(retrying, async () => writeComment(run, await findAuthor(run), reviewed, signed));
  } catch (error) {
    if (statusOf(error) !== 403) throw error;
    if (reviewed.isFromFork) return 'read-only';
    throw new InputError(
      'GITHUB_TOKEN may not comment here. Give the job `permissions: { contents: read, pull-requests: write }`, and see that the conversation is not locked.',
    );
  }
}
