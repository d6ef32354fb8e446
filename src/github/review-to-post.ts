import { type ProjectHost, type MirrorOptions, Project } from '../project/project.js';
import { review, type Review } from '../review/review.js';

export async function reviewToPost(
  host: ProjectHost,
  { head, showWarehouse, ...mirror }: MirrorOptions & { readonly head: string; readonly showWarehouse?: boolean },
): Promise<Review> {
  const options = { showWarehouse, onlyDbtChanges: true, failOnOutage: true };
  return review(await Project.inMirror(host, mirror), mirror.base, head, options);
}
