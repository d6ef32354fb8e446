import path from 'node:path';
import Sqlite from 'better-sqlite3';
import type { Kysely, Migration } from 'kysely';
import { isDamage } from './damage.js';
import type { Schema } from './schema.js';

/** Durable state, shared by the CLI and the server. Close it with `destroy()`. */
export type Store = Kysely<Schema>;

/** The database cannot be used as it is. The message names the cause and the fix. */
export class StoreError extends Error {
  override readonly name = 'StoreError';
}

const BUSY_TIMEOUT_MS = 10_000;

type Migrations = Readonly<Record<string, Migration>>;

function refuseNewerRelease(sqlite: Sqlite.Database, migrations: Migrations): void {
  if (!sqlite.prepare("select 1 from sqlite_master where name = 'kysely_migration'").get()) return;
  const applied = sqlite.prepare<[], string>('select name from kysely_migration').pluck().all();
  const unknown = applied.find((name) => !(name in migrations));
  if (unknown === undefined) return;
  throw new StoreError(
    `${sqlite.name} was written by a newer release of Callisto (migration ${unknown}). Upgrade Callisto, or use another data folder.`,
  );
}

/** Opens callisto.sqlite in an existing folder, and brings it up to date. */
export const openStore = (dataDir: string, only?: Migrations): Promise<Store> =>
  openDatabase(path.join(dataDir, 'callisto.sqlite'), only);

/** A store that knows nothing, and lasts until it is closed. */
export const openEmptyStore = (): Promise<Store> => openDatabase(':memory:');

async function openDatabase(file: string, only?: Migrations): Promise<Store> {
  // Loaded late: the CLI and the analysis process import this folder, and seldom need more than the cache.
  const { Kysely, Migrator, SqliteDialect } = await import('kysely');
  const migrations = only ?? (await import('./migrations/index.js')).MIGRATIONS;
  const sqlite = new Sqlite(file, { timeout: BUSY_TIMEOUT_MS });
  try {
    sqlite.pragma('journal_mode = WAL');
    // A webhook is acknowledged once its row is written, so a commit must survive a power cut.
    sqlite.pragma('synchronous = FULL');
    const store = new Kysely<Schema>({ dialect: new SqliteDialect({ database: sqlite }) });
    // Kysely neither locks nor rolls back on SQLite. This makes an upgrade atomic, and one process's alone.
    sqlite.exec('begin immediate');
    refuseNewerRelease(sqlite, migrations);
    const provider = { getMigrations: () => Promise.resolve(migrations) };
    const { error } = await new Migrator({ db: store, provider }).migrateToLatest();
    if (error) throw new Error(`Could not migrate ${file}`, { cause: error });
    sqlite.exec('commit');
    return store;
  } catch (error) {
    sqlite.close();
    if (!isDamage(error)) throw error;
    throw new StoreError(`${file} is damaged. Restore it from a backup, or move it away to start afresh.`);
  }
}
