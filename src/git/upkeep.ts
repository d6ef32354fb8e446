import { randomUUID } from 'node:crypto';
import { existsSync, renameSync } from 'node:fs';
import { readdir, rm, stat } from 'node:fs/promises';
import path from 'node:path';
import { lastUsed, markUsed, mirrorsIn } from './mirror-use.js';
import { tryGit } from './run.js';

export interface PrunedMirrors {
  /** By the repository's id. */
  readonly removed: readonly number[];
  /** How many pull requests were dropped from the mirrors that stay. */
  readonly pullRequests: number;
}

/** Longer than making or removing a mirror takes. */
const ABANDONED_MS = 3_600_000;

const MIRROR = /^(\d+)\.git$/;
/** What a process was making or removing when it was killed. */
const LEFTOVER = /^\d+\.git\..+/;

/** Git's own upkeep, which a later fetch starts, then frees their objects. */
async function dropOldPulls(mirror: string, cutoff: number, dryRun: boolean): Promise<number> {
  const format = '--format=%(refname) %(committerdate:unix)';
  // A mirror that is damaged or locked is left as it is, and must not stop the rest of the pruning.
  const { ok, stdout } = await tryGit(mirror, ['for-each-ref', format, 'refs/pull']);
  const refs = [...stdout.matchAll(/^(refs\/pull\/(\d+)\/\w+) (\d+)$/gm)];
  const recent = new Set(refs.filter(([, , , time]) => Number(time) * 1000 >= cutoff).map(([, , pull]) => pull));
  const old = refs.filter(([, , pull]) => !recent.has(pull));
  if (!ok || old.length === 0) return 0;
  const input = old.map(([, ref]) => `delete ${ref}\n`).join('');
  if (!dryRun && !(await tryGit(mirror, ['update-ref', '--stdin'], { input })).ok) return 0;
  return new Set(old.map(([, , pull]) => pull)).size;
}

/** Removes the mirrors that were last used before `cutoff`. A pull request's job fetches again what it needs. */
export async function pruneMirrors(
  dataDir: string,
  cutoff: number,
  { dryRun = false, signal }: { readonly dryRun?: boolean; readonly signal?: AbortSignal },
): Promise<PrunedMirrors> {
  const folder = mirrorsIn(dataDir);
  const removed: number[] = [];
  let pullRequests = 0;
  for (const name of existsSync(folder) ? await readdir(folder) : []) {
    const dir = path.join(folder, name);
    if (signal?.aborted || !existsSync(dir)) continue;
    if (LEFTOVER.test(name) && !dryRun && (await stat(dir)).ctimeMs < Date.now() - ABANDONED_MS)
      await rm(dir, { recursive: true, force: true });
    const id = MIRROR.exec(name)?.[1];
    if (id === undefined) continue;
    const used = lastUsed(dir);
    if (used === undefined) {
      if (!dryRun) markUsed(dir);
    } else if (used >= cutoff) {
      pullRequests += await dropOldPulls(dir, cutoff, dryRun);
    } else {
      removed.push(Number(id));
      if (dryRun) continue;
      // In the tick that read its age, and all at once: a job finds the whole mirror or none.
      const doomed = `${dir}.old-${randomUUID()}`;
      renameSync(dir, doomed);
      await rm(doomed, { recursive: true, force: true });
    }
  }
  return { removed, pullRequests };
}
