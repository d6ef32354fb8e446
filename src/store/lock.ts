import { truncateSync } from 'node:fs';
import Sqlite from 'better-sqlite3';
import { isBusy, isDamage } from './errors.js';

/** Collecting a connection would close it, and so lift its lock. */
const held = new Set<Sqlite.Database>();

/**
 * Locks an empty file, unless someone else still has it after `waitMs`. Node has no file locks, so this borrows
 * SQLite's, which the system lifts when the process ends, however it ends.
 */
export function takeLock(file: string, waitMs: number): { release(): void } | undefined {
  const sqlite = new Sqlite(file, { timeout: waitMs });
  try {
    sqlite.exec('pragma journal_mode = memory; begin exclusive');
    held.add(sqlite);
    return { release: () => void held.delete(sqlite.close()) };
  } catch (error) {
    sqlite.close();
    if (isBusy(error)) return undefined;
    if (!isDamage(error)) throw error;
    // It could be read, so nobody has it.
    truncateSync(file);
    return takeLock(file, waitMs);
  }
}
