import path from 'node:path';
import Sqlite from 'better-sqlite3';
import type { Store } from './database.js';
import type { Schema } from './schema.js';

const BUSY_TIMEOUT_MS = 2000;

/** Takes no write lock and migrates nothing, so a long `sync` or `ingest` does not hold it up. */
export async function openStoreToRead(dataDir: string): Promise<Store> {
  const { Kysely, SqliteDialect } = await import('kysely');
  const database = new Sqlite(path.join(dataDir, 'callisto.sqlite'), { readonly: true, timeout: BUSY_TIMEOUT_MS });
  return new Kysely<Schema>({ dialect: new SqliteDialect({ database }) });
}
