import { type FolderOptions, type ProjectHost, Project } from '../../src/project/project.js';
import { comparedImpact, review } from '../../src/review/review.js';

/** Reviews commits of a repository as the App does, with the settings of `base`. */
export async function reviewChange(host: ProjectHost, { head, showWarehouse = true, ...mirror }) {
  return review(await Project.inMirror(host, mirror), mirror.base, head, { onlyDbtChanges: true, showWarehouse });
}

/** What `callisto impact` prints. */
export async function checkoutImpact(host: ProjectHost, { base, head, ...folder }: FolderOptions & { base?; head? }) {
  return comparedImpact(await review(await Project.inFolder(host, folder), base, head));
}

export async function checkoutLineage(host: ProjectHost, options: FolderOptions & { sql?: boolean }) {
  return (await Project.inFolder(host, options)).estate(options);
}
