import { statfs } from 'node:fs/promises';
import type { Workspace } from '../project/workspace.js';
import { Marks, storageTrouble } from '../store/index.js';

/** Below this, a fetch or the database's log is likely to fail part-way. */
const LEAST_FREE_BYTES = 100 * 2 ** 20;
/** Anyone may ask, so the answer is reused. */
const FRESH_MS = 1000;

export async function freeBytes(dataDir: string): Promise<number> {
  const { bavail, bsize } = await statfs(dataDir);
  return bavail * bsize;
}

async function findProblems({ store, dataDir }: Pick<Workspace, 'store' | 'dataDir'>): Promise<string[]> {
  try {
    await new Marks(store).set('ready', Date.now());
    return (await freeBytes(dataDir)) < LEAST_FREE_BYTES ? ['The data directory has under 100 MB free.'] : [];
  } catch (error) {
    return [storageTrouble(error) ?? 'The data directory cannot be written.'];
  }
}

/** Returns a function that says what keeps the server from storing a webhook. */
export function readiness(workspace: Pick<Workspace, 'store' | 'dataDir'>): () => Promise<string[]> {
  let latest: { readonly problems: Promise<string[]>; until: number } | undefined;
  return () => {
    if (latest === undefined || Date.now() >= latest.until) {
      const probe = { problems: findProblems(workspace), until: Infinity };
      void probe.problems.then(() => (probe.until = Date.now() + FRESH_MS));
      latest = probe;
    }
    return latest.problems;
  };
}
