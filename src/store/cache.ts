import { rmSync } from 'node:fs';
import path from 'node:path';
import { crc32 } from 'node:zlib';
import Sqlite from 'better-sqlite3';
import { LRUCache } from 'lru-cache';
import { isDamage, sqliteCode } from './errors.js';
import { SIDE_FILES } from './side-files.js';

interface CacheOptions {
  readonly dataDir: string;
  /** Names the code whose results these are. Entries written under another salt are never read. */
  readonly salt: string;
  /** How much to keep parsed in memory, in characters of JSON. */
  readonly memoryCapacity?: number;
  /** How much to keep in the file, in bytes. One analysis may pass it until its `flush`. */
  readonly fileCapacity?: number;
}

const MEMORY_CAPACITY = 8 * 2 ** 20;
const FILE_CAPACITY = 2048 * 2 ** 20;
const PAGE_BYTES = 16384;
/** The most finished work that is lost when the process is killed. */
const FLUSH_INTERVAL_MS = 200;
/** Text that waits longer than this, in characters, outlives the cheap collections of young objects. */
const FLUSH_LENGTH = 2 ** 20;
/** Doing the work again is quicker than a long wait for another writer. */
const BUSY_TIMEOUT_MS = 500;

type Row = [key: string, checksum: string, json: string];

function connect(file: string) {
  const sqlite = new Sqlite(file, { timeout: BUSY_TIMEOUT_MS });
  try {
    sqlite.pragma(`page_size = ${PAGE_BYTES}`);
    sqlite.pragma('journal_mode = WAL');
    sqlite.pragma('synchronous = NORMAL');
    sqlite.exec('create table if not exists entries (key text primary key, value text not null)');
    const insert = sqlite.prepare<Row>('insert or replace into entries values (?, ? || ?)');
    return {
      sqlite,
      select: sqlite.prepare<[string], { rowid: number; value: string }>(
        "select rowid, coalesce(cast(value as text), '') as value from entries where key = ?",
      ),
      // Row ids rise with each write, so they order the entries by age.
      extent: sqlite.prepare<[], { bytes: number; oldest: number; newest: number }>(
        `select (page_count - freelist_count) * ${PAGE_BYTES} as bytes,
           (select min(rowid) from entries) as oldest, (select max(rowid) from entries) as newest
         from pragma_page_count, pragma_freelist_count where exists (select 1 from entries)`,
      ),
      removeUpTo: sqlite.prepare<[number]>('delete from entries where rowid <= ?'),
      insertAll: sqlite.transaction((rows: readonly Row[]) => rows.forEach((row) => insert.run(...row))),
    };
  } catch (error) {
    sqlite.close();
    throw error;
  }
}

const CHECKSUM_LENGTH = 8;

/** SQLite does not notice damage inside a value, which can still be JSON and give a wrong answer. */
const checksum = (key: string, json: string): string => crc32(json, crc32(key)).toString(16).padStart(CHECKSUM_LENGTH);

/** Undefined for a damaged entry, which the result of the miss then replaces. */
function unsealed(key: string, stored: string): string | undefined {
  const json = stored.slice(CHECKSUM_LENGTH);
  return stored.startsWith(checksum(key, json)) ? json : undefined;
}

type Connection = ReturnType<typeof connect>;

/** Analysis results in cache.sqlite. It is disposable: trouble with the file costs time, and never an answer. */
export class AnalysisCache {
  readonly #file: string;
  readonly #salt: string;
  readonly #recent: LRUCache<string, { readonly value: unknown }>;
  readonly #fileCapacity: number;
  /** An entry below this row id is written again when it is read, so that the oldest are the least recently used. */
  #renewBelow: number | undefined;
  #connection: Connection | undefined;
  #unwritten: Row[] = [];
  #unwrittenLength = 0;
  #writtenAt = performance.now();

  constructor({ dataDir, salt, memoryCapacity = MEMORY_CAPACITY, fileCapacity = FILE_CAPACITY }: CacheOptions) {
    this.#fileCapacity = fileCapacity;
    this.#file = path.join(dataDir, 'cache.sqlite');
    this.#salt = salt;
    this.#recent = new LRUCache({ maxSize: memoryCapacity });
  }

  get(key: string): unknown {
    const recent = this.#recent.get(key);
    if (recent) return recent.value;
    return this.#attempt((connection) => {
      const row = connection.select.get(this.#salted(key));
      if (!row) return undefined;
      const json = unsealed(key, row.value);
      if (json === undefined) return undefined;
      const value: unknown = JSON.parse(json);
      this.#remember(key, value, json);
      if (row.rowid < (this.#renewBelow ??= this.#olderHalf(connection)))
        this.#unwritten.push([this.#salted(key), '', row.value]);
      return value;
    });
  }

  set(key: string, value: unknown): void {
    const json = JSON.stringify(value);
    this.#remember(key, value, json);
    this.#unwritten.push([this.#salted(key), checksum(key, json), json]);
    this.#unwrittenLength += json.length;
    if (this.#unwrittenLength >= FLUSH_LENGTH || performance.now() - this.#writtenAt >= FLUSH_INTERVAL_MS)
      this.#write();
  }

  /** Writes what is pending, and brings the file within its capacity. */
  flush(): void {
    this.#write();
    if (this.#connection) this.#attempt((connection) => this.#trim(connection));
    this.#renewBelow = undefined;
  }

  close(): void {
    this.flush();
    this.#disconnect();
  }

  /** Even a value that is too large stays until the next, as its reader may ask again for each use. */
  #remember(key: string, value: unknown, json: string): void {
    this.#recent.set(key, { value }, { size: Math.min(json.length, this.#recent.maxSize) });
  }

  #write(): void {
    const rows = this.#unwritten;
    [this.#unwritten, this.#unwrittenLength] = [[], 0];
    if (rows.length > 0) this.#attempt(({ insertAll }) => insertAll.immediate(rows));
    this.#writtenAt = performance.now();
  }

  /** Nothing is renewed until the file is half full. */
  #olderHalf({ extent }: Connection): number {
    const now = extent.get();
    return now && now.bytes > this.#fileCapacity / 2 ? (now.oldest + now.newest) / 2 : 0;
  }

  #trim({ extent, removeUpTo }: Connection): void {
    for (let now = extent.get(); now && now.bytes > this.#fileCapacity; now = extent.get()) {
      removeUpTo.run(now.oldest + (now.newest - now.oldest) / 8);
    }
  }

  #salted(key: string): string {
    return `${this.#salt}:${key}`;
  }

  #disconnect(): void {
    this.#connection?.sqlite.close();
    this.#connection = undefined;
  }

  /** A locked file or a full disk is a miss. A damaged file is removed, and the next call starts a new one. */
  #attempt<T>(use: (connection: Connection) => T): T | undefined {
    try {
      return use((this.#connection ??= connect(this.#file)));
    } catch (error) {
      // A plain error means that its table is not the one that the statements name.
      if (isDamage(error) || sqliteCode(error) === 'SQLITE_ERROR') {
        this.#disconnect();
        for (const suffix of ['', ...SIDE_FILES]) rmSync(this.#file + suffix, { force: true });
      } else if (!sqliteCode(error)) throw error;
      return undefined;
    }
  }
}
