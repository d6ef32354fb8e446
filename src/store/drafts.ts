/** Files that are being written, and what a killed process leaves of them. */
import { randomUUID } from 'node:crypto';
import { lstat, readdir, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { DAY } from '../runtime/durations.js';
import { takeLock } from './lock.js';
import { SIDE_FILES } from './side-files.js';

/** It holds private repositories' SQL. */
export const OWNER_ONLY = 0o600;

/** Beside each draft is an empty file with this ending, locked for as long as its writer lives. */
const LOCK = '-lock';
/** Long enough for another process to finish looking at the lock. */
const LOCK_WAIT_MS = 2000;
const DRAFT = /^.+\.draft-[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}(?=(?:-[a-z]+)?$)/;
const OUR_OWN_NAME = /^callisto(?:-\d{8}T\d{9}Z)?\.sqlite\.draft-/;

async function remove(draft: string, lock?: { release(): void }): Promise<void> {
  try {
    for (const suffix of ['', ...SIDE_FILES]) await rm(draft + suffix, { force: true });
  } finally {
    lock?.release();
  }
  await rm(draft + LOCK, { force: true });
}

async function removeIfAbandoned(draft: string): Promise<void> {
  const marker = await lstat(draft + LOCK).catch(() => undefined);
  if (marker) {
    const lock = marker.isFile() && marker.size === 0 ? takeLock(draft + LOCK, 0) : undefined;
    if (lock) await remove(draft, lock);
  } else if (OUR_OWN_NAME.test(path.basename(draft)) && (await lstat(draft)).mtimeMs < Date.now() - DAY) {
    // With no lock, only its name says that it is ours, and only its age that nobody is writing it.
    await remove(draft);
  }
}

/** Removes the drafts whose writers were killed. One that cannot be removed, such as another user's, is left. */
export async function removeAbandonedDrafts(folder: string): Promise<void> {
  const names = await readdir(folder).catch(() => []);
  for (const name of new Set(names.flatMap((each) => DRAFT.exec(each)?.[0] ?? [])))
    await removeIfAbandoned(path.join(folder, name)).catch(() => undefined);
}

/** Lends an empty file beside `target`, so that `target` appears whole or not at all. */
export async function withDraft<T>(target: string, use: (draft: string) => Promise<T>): Promise<T> {
  await removeAbandonedDrafts(path.dirname(target));
  const draft = `${target}.draft-${randomUUID()}`;
  await writeFile(draft + LOCK, '', { mode: OWNER_ONLY });
  let lock: ReturnType<typeof takeLock>;
  try {
    lock = takeLock(draft + LOCK, LOCK_WAIT_MS);
    await writeFile(draft, '', { mode: OWNER_ONLY });
    return await use(draft);
  } finally {
    await remove(draft, lock);
  }
}
