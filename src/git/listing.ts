import { readBlobs } from './blobs.js';
import type { Content } from './content.js';
import type { Repository } from './repository.js';
import { records, runGit } from './run.js';

/** Where a file's content is to be had. */
export type Entry =
  | { readonly kind: 'blob'; readonly id: string }
  | { readonly kind: 'disk'; readonly file: string }
  | { readonly kind: 'held'; readonly id: string; readonly content: Content }
  | { readonly kind: 'link'; readonly target: string }
  | { readonly kind: 'unreadable'; readonly reason: string };

/** Entries by path from the root, with forward slashes. Nothing has been read or hashed yet. */
export type Listing = ReadonlyMap<string, Entry>;

interface GitObject {
  readonly path: string;
  readonly mode: string;
  readonly id: string;
}

const LINK_MODE = '120000';
const SUBMODULE_MODE = '160000';

export async function listObjects({ root }: Repository, objects: readonly GitObject[]): Promise<Map<string, Entry>> {
  const targets = await readBlobs(
    root,
    objects.filter(({ mode }) => mode === LINK_MODE).map(({ id }) => id),
  );
  const listing = new Map<string, Entry>();
  for (const { path, mode, id } of objects) {
    if (mode === SUBMODULE_MODE) continue;
    const target = mode === LINK_MODE ? targets.get(id) : undefined;
    listing.set(path, typeof target === 'string' ? { kind: 'link', target } : { kind: 'blob', id });
  }
  return listing;
}

/** Splits `field field field<TAB>path`, the record of both `ls-tree` and `ls-files --stage`. */
export function splitRecord(record: string): { readonly fields: readonly string[]; readonly path: string } {
  const tab = record.indexOf('\t');
  return { fields: record.slice(0, tab).split(' '), path: record.slice(tab + 1) };
}

export async function listCommit(repository: Repository, commit: string): Promise<Listing> {
  const output = await runGit(repository.root, ['ls-tree', '-r', '-z', '--full-tree', '--end-of-options', commit]);
  const objects = records(output)
    .map(splitRecord)
    .map(({ fields: [mode = '', , id = ''], path }) => ({ path, mode, id }));
  return listObjects(repository, objects);
}
