import { RepositoryError } from './errors.js';
import type { Entry, Listing } from './listing.js';

export type FileEntry = Exclude<Entry, { kind: 'link' }>;

const MAX_HOPS = 40;
const MAX_LINKED_FILES = 200_000;

/** The path that a link leads to in the end, or undefined when it leaves the listing or loops. */
function destination(listing: Listing, link: string): string | undefined {
  const reached: string[] = [];
  const ahead = link.split('/');
  let hops = 0;
  for (let part = ahead.shift(); part !== undefined; part = ahead.shift()) {
    if (part === '' || part === '.') continue;
    if (part === '..') {
      if (reached.pop() === undefined) return undefined;
      continue;
    }
    const entry = listing.get([...reached, part].join('/'));
    if (entry?.kind !== 'link') reached.push(part);
    else if (entry.target.startsWith('/') || ++hops > MAX_HOPS) return undefined;
    else ahead.unshift(...entry.target.split('/'));
  }
  return reached.join('/');
}

/** The paths that start with `prefix`. */
function* pathsUnder(sorted: readonly string[], prefix: string): Generator<string> {
  let low = 0;
  for (let high = sorted.length; low < high;) {
    const middle = (low + high) >>> 1;
    if ((sorted[middle] ?? '') < prefix) low = middle + 1;
    else high = middle;
  }
  for (let path = sorted[low]; path?.startsWith(prefix); path = sorted[++low]) yield path;
}

/** Puts in each link's place the file or folder that it leads to. Only the listing is consulted, never the disk. */
export function resolveLinks(listing: Listing): Map<string, FileEntry> {
  const files = new Map<string, FileEntry>();
  let sorted: readonly string[] | undefined;
  let linked = 0;

  function place(path: string, source: string, through: readonly string[]): void {
    const entry = listing.get(source);
    if (entry && entry.kind !== 'link') return void files.set(path, entry);
    const target = destination(listing, source);
    if (target === undefined) {
      files.set(path, { kind: 'unreadable', reason: 'it is a symbolic link that loops or leaves the repository' });
      return;
    }
    if (listing.has(target)) return place(path, target, through);
    const prefix = target === '' ? '' : `${target}/`;
    const links = [...through, source];
    // A link to a folder that holds the link would repeat without end.
    if (links.some((link) => link.startsWith(prefix))) return;
    sorted ??= [...listing.keys()].sort();
    const before = linked;
    for (const inner of pathsUnder(sorted, prefix)) {
      if (++linked > MAX_LINKED_FILES || links.length > MAX_HOPS) {
        throw new RepositoryError(`The symbolic link ${links[0]} leads to too many files or links. Remove it.`);
      }
      place(`${path}/${inner.slice(prefix.length)}`, inner, links);
    }
    if (linked === before)
      files.set(path, { kind: 'unreadable', reason: 'it is a symbolic link to nothing that git holds' });
  }

  for (const path of listing.keys()) place(path, path, []);
  return files;
}
