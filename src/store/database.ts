import path from 'node:path';
import Sqlite from 'better-sqlite3';
import { type Kysely, Migrator } from 'kysely';
import { storeOver, whenUnlocked } from './connection.js';
import { damaged, isDamage, sqliteCode, StoreError } from './errors.js';
import { appliedMigrations, type Migrations } from './format.js';
import { MIGRATIONS } from './migrations/index.js';
import type { Schema } from './schema.js';

/** Durable state, shared by the CLI and the server. Close it with `destroy()`. */
export type Store = Kysely<Schema>;

/** A large write leaves the WAL large. It is cut back to this. */
const WAL_BYTES_KEPT = 64 * 2 ** 20;

export const databaseIn = (dataDir: string): string => path.join(dataDir, 'callisto.sqlite');

/** Opens the database in an existing folder, and brings it up to date. */
export const openStore = (dataDir: string, migrations?: Migrations): Promise<Store> =>
  openDatabase(databaseIn(dataDir), migrations);

/** A store that knows nothing, and lasts until it is closed. */
export const openEmptyStore = (): Promise<Store> => openDatabase(':memory:');

/** Creates and migrates nothing, so the tables may be an older release's. */
export function openStoreToRead(dataDir: string): Promise<Store> {
  return opening(databaseIn(dataDir), { readonly: true }, MIGRATIONS);
}

export function openDatabase(file: string, migrations = MIGRATIONS): Promise<Store> {
  return opening(file, {}, migrations, async (sqlite, store, applied) => {
    await whenUnlocked(() => {
      sqlite.pragma('journal_mode = WAL');
      // A webhook is acknowledged once its row is written, so a commit must survive a power cut.
      sqlite.pragma('synchronous = FULL');
      sqlite.pragma(`journal_size_limit = ${WAL_BYTES_KEPT}`);
    });
    if (applied.length < Object.keys(migrations).length) await migrate(sqlite, store, migrations);
  });
}

/** Nothing is written before the format is known to be this release's or an older one. */
async function opening(
  file: string,
  options: Sqlite.Options,
  migrations: Migrations,
  prepare?: (sqlite: Sqlite.Database, store: Store, applied: readonly string[]) => Promise<void>,
): Promise<Store> {
  try {
    const sqlite = new Sqlite(file, { ...options, timeout: 0 });
    try {
      const applied = await whenUnlocked(() => appliedMigrations(sqlite, migrations));
      const store = await storeOver(sqlite);
      await prepare?.(sqlite, store, applied);
      return store;
    } catch (error) {
      sqlite.close();
      throw error;
    }
  } catch (error) {
    if (isDamage(error)) throw damaged(file);
    if (!/^SQLITE_(CANTOPEN|READONLY)/.test(sqliteCode(error) ?? '')) throw error;
    throw new StoreError(`Cannot open ${file}. It must be a file that this user may read and write.`, { cause: error });
  }
}

/** Kysely neither locks nor rolls back on SQLite. The transaction makes an upgrade atomic, and one process's alone. */
async function migrate(sqlite: Sqlite.Database, store: Store, migrations: Migrations): Promise<void> {
  await whenUnlocked(() => sqlite.exec('begin immediate'));
  // A newer release may have had the lock first.
  appliedMigrations(sqlite, migrations);
  const provider = { getMigrations: () => Promise.resolve(migrations) };
  const { error } = await new Migrator({ db: store, provider }).migrateToLatest();
  if (isDamage(error)) throw error;
  if (error) throw new Error(`Could not migrate ${sqlite.name}`, { cause: error });
  sqlite.exec('commit');
}
