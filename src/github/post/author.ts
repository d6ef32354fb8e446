import { statusOf } from '../patience.js';
import { rateLimitWait } from '../rate-limit.js';
import type { Connected } from './pull.js';

/** Tells a comment that was posted with a token from the App's, and from other bots'. */
const SIGNATURE = '<!-- callisto:posted-with-token -->';

export const signed = (comment: string): string => `${comment.trimEnd()}\n\n${SIGNATURE}\n`;

/** The login that the token comments as. Absent for a bot that has not commented here yet. */
export async function findAuthor({ octokit, owner, repo, number }: Connected): Promise<string | undefined> {
  try {
    return (await octokit.rest.users.getAuthenticated()).data.login;
  } catch (error) {
    // Only a person's token may ask. A workflow's or an App's is known by what it signed.
    const isRefusal = [401, 403, 404].includes(statusOf(error) ?? 0) && rateLimitWait(error) === undefined;
    if (!isRefusal) throw error;
  }
  const query = { owner, repo, issue_number: number, per_page: 100 };
  const comments = await octokit.paginate(octokit.rest.issues.listComments, query);
  return comments.find(({ user, body }) => user?.login.endsWith('[bot]') && body?.trimEnd().endsWith(SIGNATURE))?.user
    ?.login;
}
