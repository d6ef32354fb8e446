import { rmSync } from 'node:fs';
import path from 'node:path';
import Sqlite from 'better-sqlite3';
import { isDamage, sqliteCode } from './damage.js';
import { RecentValues } from './recent-values.js';

export interface CacheOptions {
  readonly dataDir: string;
  /** Names the code whose results these are. Entries written under another salt are never read. */
  readonly salt: string;
  /** How much to keep parsed in memory, in characters of JSON. */
  readonly memoryCapacity?: number;
}

const MEMORY_CAPACITY = 128 * 2 ** 20;
/** The most finished work that is lost when the process is killed. */
const FLUSH_INTERVAL_MS = 200;
/** Well under a file's deadline: waiting for another writer must not look like a stalled model. */
const BUSY_TIMEOUT_MS = 500;

function connect(file: string) {
  const sqlite = new Sqlite(file, { timeout: BUSY_TIMEOUT_MS });
  try {
    sqlite.pragma('page_size = 16384');
    sqlite.pragma('journal_mode = WAL');
    sqlite.pragma('synchronous = NORMAL');
    sqlite.exec('create table if not exists entries (key text primary key, value text not null)');
    const insert = sqlite.prepare<[string, string]>('insert or replace into entries values (?, ?)');
    return {
      sqlite,
      select: sqlite.prepare<[string], string>('select value from entries where key = ?').pluck(),
      insertAll: sqlite.transaction((rows: readonly [string, string][]) => rows.forEach((row) => insert.run(...row))),
    };
  } catch (error) {
    sqlite.close();
    throw error;
  }
}

type Connection = ReturnType<typeof connect>;

/** Analysis results in cache.sqlite. It is disposable: trouble with the file costs time, and never an answer. */
export class AnalysisCache {
  readonly #file: string;
  readonly #salt: string;
  readonly #recent: RecentValues;
  #connection: Connection | undefined;
  #unwritten: [string, string][] = [];
  #flushedAt = performance.now();

  constructor({ dataDir, salt, memoryCapacity = MEMORY_CAPACITY }: CacheOptions) {
    this.#file = path.join(dataDir, 'cache.sqlite');
    this.#salt = salt;
    this.#recent = new RecentValues(memoryCapacity);
  }

  get(key: string): unknown {
    const recent = this.#recent.get(key);
    if (recent !== undefined) return recent;
    return this.#attempt(({ select }) => {
      const json = select.get(this.#salted(key));
      if (json === undefined) return undefined;
      const value: unknown = JSON.parse(json);
      this.#recent.set(key, value, json.length);
      return value;
    });
  }

  set(key: string, value: unknown): void {
    const json = JSON.stringify(value);
    this.#recent.set(key, value, json.length);
    this.#unwritten.push([this.#salted(key), json]);
    if (performance.now() - this.#flushedAt >= FLUSH_INTERVAL_MS) this.flush();
  }

  flush(): void {
    const rows = this.#unwritten;
    this.#unwritten = [];
    if (rows.length > 0) this.#attempt(({ insertAll }) => insertAll.immediate(rows));
    this.#flushedAt = performance.now();
  }

  close(): void {
    this.flush();
    this.#disconnect();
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
      if (isDamage(error) || error instanceof SyntaxError) {
        this.#disconnect();
        for (const suffix of ['', '-wal', '-shm']) rmSync(this.#file + suffix, { force: true });
      } else if (!sqliteCode(error)) throw error;
      return undefined;
    }
  }
}
