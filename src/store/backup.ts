import { createReadStream, createWriteStream, existsSync, renameSync, statSync } from 'node:fs';
import { open, rename } from 'node:fs/promises';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import Sqlite from 'better-sqlite3';
import { databaseIn, openDatabase, openEmptyStore, type Store } from './database.js';
import { OWNER_ONLY, withDraft } from './drafts.js';
import { damaged, isBusy, isDamage, sqliteCode, StoreError } from './errors.js';
import { appliedMigrations } from './format.js';
import { MIGRATIONS } from './migrations/index.js';
import { SIDE_FILES } from './side-files.js';

export interface Backup {
  readonly file: string;
  /** Its last migration. */
  readonly format: string;
  readonly bytes: number;
}

export interface Restored {
  /** The backup's, before it was brought up to date. */
  readonly format: string;
  /** Where the database that it replaced is now, if there was one. */
  readonly previous?: string;
}

function using<T>(file: string, options: Sqlite.Options, use: (sqlite: Sqlite.Database) => T): T {
  const sqlite = new Sqlite(file, { ...options, fileMustExist: true });
  try {
    return use(sqlite);
  } finally {
    sqlite.close();
  }
}

async function flush(file: string): Promise<void> {
  const handle = await open(file, 'r+');
  await handle.sync().finally(() => handle.close());
}

/** Reads every page and index. Returns the format, or undefined if the file is damaged. */
function soundFormat(file: string, name: string): string | undefined {
  try {
    return using(file, {}, (sqlite) => {
      const format = appliedMigrations(sqlite, MIGRATIONS, name).at(-1);
      if (format === undefined) throw new StoreError(`${name} is empty.`);
      const pragma = (name: string) => sqlite.pragma(name, { simple: true });
      // SQLite reads the missing end of a last page as zeros.
      const hasWholePages = statSync(file).size % Number(pragma('page_size')) === 0;
      return hasWholePages && pragma('integrity_check(1)') === 'ok' ? format : undefined;
    });
  } catch (error) {
    if (isDamage(error)) return undefined;
    throw error;
  }
}

/** Writes the database as it is at one moment into a new file. Other processes go on reading and writing. */
export function backUp(dataDir: string, file: string): Promise<Backup> {
  const database = databaseIn(dataDir);
  return withDraft(file, async (draft) => {
    try {
      // SQLite's backup API starts again at each write by another process, and so may never finish.
      using(database, { readonly: true }, (sqlite) => sqlite.prepare('vacuum into ?').run(draft));
    } catch (error) {
      throw isDamage(error) ? damaged(database) : error;
    }
    const format = soundFormat(draft, database);
    if (format === undefined) throw damaged(database);
    await flush(draft);
    await rename(draft, file);
    return { file, format, bytes: statSync(file).size };
  });
}

/** Brings a sound database up to date, and makes sure that no table is missing from it. */
async function upgrade(file: string, name: string): Promise<void> {
  const tablesOf = (store: Store) => store.introspection.getTables().finally(() => store.destroy());
  const held = (await tablesOf(await openDatabase(file))).map((table) => table.name);
  const missing = (await tablesOf(await openEmptyStore())).find((table) => !held.includes(table.name));
  if (missing) throw new StoreError(`${name} lacks the table ${missing.name}. Nothing was changed.`);
  // Closing says nothing when it has no room to move the upgrade from the WAL into the file. This does.
  using(file, {}, (sqlite) => sqlite.pragma('wal_checkpoint(truncate)'));
}

/** Whether any process has it open: in WAL mode, each keeps a shared lock for as long as it does. */
function isInUse(database: string): boolean {
  try {
    using(database, { timeout: 0 }, (sqlite) => sqlite.exec('pragma locking_mode = exclusive; begin exclusive'));
    return false;
  } catch (error) {
    // One that cannot be read at all is just what a restore is for.
    if (sqliteCode(error) === undefined) throw error;
    return isBusy(error);
  }
}

/** Moves the database with its WAL, which SQLite would otherwise apply to the file that takes its name. */
function setAside(database: string): string | undefined {
  const aside = path.join(path.dirname(database), `before-restore-${fileTime(Date.now())}.sqlite`);
  for (const suffix of ['', ...SIDE_FILES])
    if (existsSync(database + suffix)) renameSync(database + suffix, aside + suffix);
  return existsSync(aside) ? aside : undefined;
}

/** A time for a file's name, which sorts in order and has no colon. */
export const fileTime = (time: number): string => new Date(time).toISOString().replaceAll(/[-:.]/g, '');

/** Checks and upgrades a copy of `file`, and only then puts it in the database's place. Nothing is deleted. */
export function restore(dataDir: string, file: string): Promise<Restored> {
  const database = databaseIn(dataDir);
  return withDraft(database, async (draft) => {
    // A database that was copied by hand may have its last commits in its WAL.
    for (const suffix of existsSync(`${file}-wal`) ? ['', '-wal'] : [''])
      await pipeline(createReadStream(file + suffix), createWriteStream(draft + suffix, { mode: OWNER_ONLY }));
    const format = soundFormat(draft, file);
    if (format === undefined)
      throw new StoreError(
        `${file} is damaged, cut short, or no backup of Callisto. If it is compressed, unpack it first. Nothing was changed.`,
      );
    await upgrade(draft, file);
    await flush(draft);
    if (existsSync(database) && isInUse(database))
      throw new StoreError(`Another process has ${database} open. Stop it, then restore. Nothing was changed.`);
    const previous = setAside(database);
    renameSync(draft, database);
    return { format, previous };
  });
}
