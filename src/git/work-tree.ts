import { diskEntry } from './disk.js';
import { type Listing, listObjects, splitRecord } from './listing.js';
import type { Repository } from './repository.js';
import { records, runGit, tryGit } from './run.js';

/** Git passes a recently saved file through its clean filter to compare it, and a filter is any command. */
async function configWithoutFilters(root: string): Promise<Record<string, string>> {
  const { stdout } = await tryGit(root, ['config', '-z', '--name-only', '--get-regexp', '^filter\\.']);
  return Object.fromEntries(records(stdout).map((key) => [key, '']));
}

async function listTouched(root: string): Promise<string> {
  const config = await configWithoutFilters(root);
  return runGit(root, ['diff-files', '-z', '--name-only', '--ignore-submodules=all'], { config });
}

/** Tracked and untracked files as they are now. Files that match the index take its ids, and are not opened. */
export async function listWorkTree(repository: Repository): Promise<Listing> {
  const { root } = repository;
  const [staged, touched, untracked] = await Promise.all([
    runGit(root, ['ls-files', '-z', '--stage']),
    listTouched(root),
    runGit(root, ['ls-files', '-z', '--others', '--exclude-standard']),
  ]);
  const objects = records(staged)
    .map(splitRecord)
    .map(({ fields: [mode = '', id = ''], path }) => ({ path, mode, id }));
  const listing = await listObjects(repository, objects);
  const dirty = new Map([...records(touched), ...records(untracked)].map((name) => [name, diskEntry(root, name)]));
  for (const [name, entry] of dirty) {
    // A tracked folder that has become a link must not be read through it.
    const behindLink = foldersOf(name).some((folder) => dirty.get(folder)?.kind === 'link');
    if (entry && !behindLink) listing.set(name, entry);
    else listing.delete(name);
  }
  return listing;
}

const foldersOf = (name: string): string[] => [...name.matchAll(/\//g)].map(({ index }) => name.slice(0, index));
