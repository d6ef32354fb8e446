import Sqlite from 'better-sqlite3';

/** Whether SQLite blames the file's content, rather than a lock, a permission or a full disk. */
export const isDamage = (error: unknown): boolean =>
  error instanceof Sqlite.SqliteError && /^SQLITE_(CORRUPT|NOTADB)/.test(error.code);
