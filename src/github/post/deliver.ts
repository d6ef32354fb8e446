import { InputError } from '../../errors/input.js';
import { ensureComment, findOwnComment } from '../comment.js';
import type { Outcome } from '../outcome.js';
import { statusOf } from '../patience.js';
import { ifOpen } from '../pull-request.js';
import { findAuthor, signed } from './author.js';
import { type Connected, type Pull, readPull } from './pull.js';
import { type Patience, patiently } from './retry.js';

export type Comment = Pick<Outcome, 'comment' | 'startsComment'>;

export type Delivery = 'posted' | 'unneeded' | 'superseded' | 'read-only';

/** `reviewed` is the pull request as it was analysed. */
async function write(run: Connected, reviewed: Pull, { comment, startsComment }: Comment): Promise<Delivery> {
  const author = await findAuthor(run);
  const existing = author === undefined ? undefined : await findOwnComment(run, author);
  // Asked last, to leave a push the least time to slip in.
  const now = ifOpen(await readPull(run));
  if (now?.headSha !== reviewed.headSha || now.baseBranch !== reviewed.baseBranch) return 'superseded';
  if (existing === undefined && !startsComment) return 'unneeded';
  await ensureComment(run, existing, signed(comment));
  return 'posted';
}

/** Keeps one comment, and never lets a run for an earlier commit write over a later one's. */
export async function deliver(run: Connected, reviewed: Pull, comment: Comment, patience: Patience): Promise<Delivery> {
  try {
    return await patiently(patience, () => write(run, reviewed, comment));
  } catch (error) {
    if (statusOf(error) !== 403) throw error;
    if (reviewed.isFromFork) return 'read-only';
    throw new InputError(
      'GITHUB_TOKEN may not comment here. Give the job `permissions: { contents: read, pull-requests: write }`, and see that the conversation is not locked.',
    );
  }
}
