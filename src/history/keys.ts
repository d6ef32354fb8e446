import { openRepository, originUrl } from '../git/index.js';
import { locateFolder } from '../project/checkout.js';
import { historiesFrom, HistoryReader, type Store } from '../store/index.js';

/** The id outlasts a repository's renaming or transfer. */
export const githubKey = (repositoryId: number): string => `github:${repositoryId}`;

export const githubIdIn = (key: string): string | undefined => /^github:(\d+)$/.exec(key)?.[1];

/** By folder, not by remote: two clones may be at different commits, with different settings and packages. */
export const checkoutKey = (folder: string): string => `checkout:${folder}`;

/** `host/owner/name`, the same for every way to write a clone URL, and without its credentials. */
export function originOf(url: string): string | undefined {
  const [, host, path] =
    /^(?:[a-z+]+:\/\/)?(?:[^/]*@)?([^/:]+)(?::\d+(?=\/))?[:/]\/?(.+?)(?:\.git)?\/*$/i.exec(url) ?? [];
  return host && path ? `${host}/${path}`.toLowerCase() : undefined;
}

/** The history to read for `--project`: the folder's own, else its repository's, else the App's for the same origin. */
export async function repositoryKeyOf(store: Store, project?: string): Promise<string> {
  const folder = locateFolder(project);
  const isIndexed = async (key: string) => (await new HistoryReader(store, key).header()) !== undefined;
  if (await isIndexed(checkoutKey(folder))) return checkoutKey(folder);
  const { root } = await openRepository(folder);
  if (await isIndexed(checkoutKey(root))) return checkoutKey(root);
  const origin = originOf((await originUrl(root)) ?? '');
  const [fromApp] = origin ? await historiesFrom(store, origin) : [];
  return fromApp ?? checkoutKey(folder);
}
