/** Mends a mirror that a crash or a bad disk has damaged. Everything in one can be fetched again. */
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readdir, rename, rm, stat } from 'node:fs/promises';
import path from 'node:path';
import { GitError, RemoteError, RepositoryError } from './errors.js';
import { mirrorPath } from './mirror-path.js';
import { tryGit } from './run.js';

type Repair = 'unlocked' | 'discarded';

/** Git holds a lock for the moment that it takes to write a ref. */
const LOCK_LIFE_MS = 60_000;

/** The latest look at each mirror. Jobs that met the same damage share one. */
const inspections = new Map<string, { readonly result: Promise<Repair | undefined>; isOver: boolean }>();

function isMirrorFault(error: unknown): boolean {
  if (error instanceof GitError) return !(error instanceof RemoteError);
  return error instanceof RepositoryError || (error instanceof Error && isMirrorFault(error.cause));
}

/** Runs work on a repository's mirror, and once more if the mirror turns out to need mending. */
export async function withSoundMirror<T>(
  dataDir: string,
  repositoryId: number,
  work: () => Promise<T>,
  onRepair?: (repair: Repair) => Promise<void>,
): Promise<T> {
  const dir = mirrorPath(dataDir, repositoryId);
  const before = inspections.get(dir);
  const stale = before?.isOver ? before : undefined;
  try {
    return await work();
  } catch (error) {
    if (!isMirrorFault(error)) throw error;
    let inspection = inspections.get(dir);
    if (inspection === undefined || inspection === stale) {
      const started = { result: repair(dir).finally(() => (started.isOver = true)), isOver: false };
      inspections.set(dir, (inspection = started));
    }
    const done = await inspection.result;
    if (done === undefined) throw error;
    await onRepair?.(done);
    return work();
  }
}

async function repair(dir: string): Promise<Repair | undefined> {
  if (!existsSync(dir)) return undefined;
  if ((await tryGit(dir, ['fsck', '--no-dangling', '--no-progress'])).ok) {
    return (await removeStaleLocks(dir)) ? 'unlocked' : undefined;
  }
  await discard(dir);
  return 'discarded';
}

async function removeStaleLocks(dir: string): Promise<boolean> {
  const cutoff = Math.max(performance.timeOrigin, Date.now() - LOCK_LIFE_MS);
  let found = false;
  for (const name of await readdir(dir, { recursive: true })) {
    const file = path.join(dir, name);
    const lock = name.endsWith('.lock') ? await stat(file).catch(() => undefined) : undefined;
    if (lock === undefined || lock.mtimeMs >= cutoff) continue;
    await rm(file, { force: true });
    found = true;
  }
  return found;
}

/** All at once, so that a job finds the whole mirror or none. */
async function discard(dir: string): Promise<void> {
  const doomed = `${dir}.old-${randomUUID()}`;
  await rename(dir, doomed);
  await rm(doomed, { recursive: true, force: true });
}

export async function removeMirror(dataDir: string, repositoryId: number): Promise<void> {
  const dir = mirrorPath(dataDir, repositoryId);
  if (existsSync(dir)) await discard(dir);
}
