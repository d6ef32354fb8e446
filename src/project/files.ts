import path from 'node:path';
import type { FileTree } from '../dbt/index.js';
// Past dbt's index, which would load the whole compiler into the calling process.
import { codePaths, declaredPackages } from '../dbt/project/declarations.js';
import {
  analysedAmong,
  findProjects,
  isCodeFile,
  isInside,
  isProse,
  isRelevantFile,
  joinPath,
  PROJECT_FILE,
} from '../dbt/project/find.js';
import { InputError } from '../errors/input.js';

export {
  analysedAmong,
  codePaths,
  declaredPackages,
  findProjects,
  isCodeFile,
  isInside,
  isProse,
  isRelevantFile,
  PROJECT_FILE,
};

export const isProjectFile = (file: string): boolean => path.posix.basename(file) === PROJECT_FILE;

/** The projects' folders and those of their local packages, at any depth. One outside the tree starts with `..`. */
export async function foldersRead(tree: FileTree, projects: readonly string[]): Promise<string[]> {
  const folders = new Set(projects);
  for (const folder of folders) {
    const { packages, locked = [] } = await declaredPackages(tree, folder);
    for (const { kind, source } of [...packages, ...locked])
      if (kind === 'local') folders.add(joinPath(folder, source));
  }
  return [...folders];
}

/** Those of `dirs` that hold no dbt project in any of the trees. */
export function withoutProject(trees: readonly FileTree[], dirs: readonly string[]): string[] {
  return dirs.filter((dir) => trees.every((tree) => findProjects(tree, [dir]).length === 0));
}

export function noProjectError(root: string, dirs: readonly string[]): InputError {
  const where = dirs.map((dir) => path.join(root, dir)).join(' or ');
  return new InputError(
    `No dbt project in ${where}: found no ${PROJECT_FILE}. Name the project's folder with --project, or \`projects\` in the settings.`,
  );
}
