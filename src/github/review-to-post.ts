import type { Workspace } from '../project/workspace.js';
import { type Review, reviewChange, type ReviewRequest } from '../review/review.js';

/** A posted verdict stands until the next push, so one that a package host's outage may have changed is thrown away. */
export async function reviewToPost(workspace: Workspace, request: ReviewRequest): Promise<Review> {
  const outages: Error[] = [];
  const watched = { ...request, onOutage: (outage: Error) => void outages.push(outage) };
  const review = await reviewChange(workspace, watched);
  // A change outside dbt needs no package.
  if (outages[0] && review.kind === 'reviewed') throw outages[0];
  return review;
}
