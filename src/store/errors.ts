import { InputError } from '../errors/index.js';

/** The database cannot be used as it is. The message names the cause and the fix. */
export class StoreError extends InputError {
  override readonly name = 'StoreError';
}

const AFTER_DAMAGE = 'Put a backup in its place with `callisto restore`, or move it away to start afresh.';

export const damaged = (file: string): StoreError => new StoreError(`${file} is damaged. ${AFTER_DAMAGE}`);

const fieldOf = (error: unknown, name: string): unknown =>
  typeof error === 'object' && error !== null ? Reflect.get(error, name) : undefined;

/** SQLite's result code, such as `SQLITE_BUSY`, if the error came from SQLite. */
export function sqliteCode(error: unknown): string | undefined {
  const code = fieldOf(error, 'code');
  return typeof code === 'string' && code.startsWith('SQLITE_') ? code : undefined;
}

/** Whether SQLite blames the file's content, rather than a lock, a permission or a full disk. */
export const isDamage = (error: unknown): boolean => /^SQLITE_(CORRUPT|NOTADB)/.test(sqliteCode(error) ?? '');

export const isBusy = (error: unknown): boolean => sqliteCode(error)?.startsWith('SQLITE_BUSY') === true;

/** SQLite reports a quota, a limit on file size, and no room for the WAL's index as plain I/O errors. */
const FULL_CODE = /^(SQLITE_FULL|SQLITE_IOERR_(WRITE|SHMOPEN|SHMSIZE)|ENOSPC|EDQUOT|EFBIG)$/;
/** Git has only words, and an error that crossed from another process has lost its code. */
const FULL_WORDS =
  /no space left on device|dis[ck] quota exceeded|\b(EDQUOT|EFBIG)\b|: file too large|out of diskspace|database or disk is full/i;

/** Whether a write failed for lack of room, by the word of SQLite, Node or git, in the error or any of its causes. */
export function isDiskFull(error: unknown): boolean {
  // A set visits what is added to it on the way, and nothing twice.
  const chain = new Set([error]);
  for (const each of chain) {
    if (FULL_CODE.test(String(fieldOf(each, 'code'))) || FULL_WORDS.test(String(fieldOf(each, 'message')))) return true;
    chain.add(fieldOf(each, 'cause'));
  }
  return false;
}

/** The cause and the fix, when an error is the disk's or the database file's and no fault of the code. */
export function storageTrouble(error: unknown): string | undefined {
  if (error instanceof StoreError) return error.message;
  if (isDiskFull(error))
    return 'The disk is full, or a quota is reached. What was stored before is intact. Free some space, then try again.';
  if (isDamage(error)) return `The data folder's callisto.sqlite is damaged. ${AFTER_DAMAGE}`;
  if (sqliteCode(error)?.startsWith('SQLITE_IOERR'))
    return `The disk failed to read or write (${sqliteCode(error)}). Check that it is sound, local and not full.`;
  if (isBusy(error)) return 'Another process keeps the database locked. Let it finish or stop it, then try again.';
  return undefined;
}
