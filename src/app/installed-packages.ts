import { lstatSync, realpathSync } from 'node:fs';
import path from 'node:path';
import type { FileTree } from '../dbt/index.js';
import { type Entry, listFolder, type Listing, openTree, type Repository } from '../git/index.js';
import { declaredPackages, findProjects, isInside, isProjectFile, isRelevantFile } from './projects.js';

type Root = Pick<Repository, 'root' | 'objectFormat'>;

function listInstalled({ root }: Root, installPath: string): Listing {
  const dir = path.join(root, installPath);
  const isRealFolder = lstatSync(dir, { throwIfNoEntry: false })?.isDirectory() && realpathSync.native(dir) === dir;
  return isRealFolder && installPath !== '.' ? listFolder(root, installPath) : new Map<string, Entry>();
}

/** Lays what `dbt deps` installed over a listing. A package that the listing holds itself stays as it is. */
function overlay(listing: Map<string, Entry>, installPath: string, installed: Listing): void {
  const packageOf = (file: string) => file.slice(installPath.length + 1).split('/', 1)[0];
  const committed = new Set<string | undefined>();
  for (const [file, entry] of listing) {
    if (!isInside(file, installPath)) continue;
    // dbt installs a local package as a link. It is read where it lies, at the revision being analysed.
    if (entry.kind === 'link' && path.posix.dirname(file) === installPath) listing.delete(file);
    else committed.add(packageOf(file));
  }
  for (const [file, entry] of installed) {
    if (entry.kind !== 'link' && !committed.has(packageOf(file))) listing.set(file, entry);
  }
}

/** Opens revisions for analysis. In a work tree, its installed packages serve every one of them. */
export function treeOpener(
  root: Root & { readonly bare?: boolean },
  dirs: readonly string[],
): (listing: Listing) => Promise<FileTree> {
  const installed = new Map<string, Listing>();
  return async (listing) => {
    if (root.bare) return openTree(root, listing, isRelevantFile);
    const declarations = openTree(root, listing, isProjectFile);
    const whole = new Map(listing);
    for (const project of findProjects(declarations, dirs)) {
      const { installPath } = await declaredPackages(declarations, project);
      const packages = installed.get(installPath) ?? listInstalled(root, installPath);
      installed.set(installPath, packages);
      overlay(whole, installPath, packages);
    }
    return openTree(root, whole, isRelevantFile);
  };
}
