import { lstatSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { type Entry, listFolder, type Listing } from '../git/index.js';
import { isInside } from './files.js';

/** What `dbt deps` installed in a work tree. */
export function listInstalled(root: string, installPath: string): Listing {
  const dir = path.join(root, installPath);
  const isRealFolder = lstatSync(dir, { throwIfNoEntry: false })?.isDirectory() && realpathSync.native(dir) === dir;
  return isRealFolder && installPath !== '.' ? listFolder(root, installPath) : new Map<string, Entry>();
}

/** Lays packages over a listing. A package that the listing holds already stays as it is. */
export function overlay(listing: Map<string, Entry>, installPath: string, installed: Listing): void {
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
