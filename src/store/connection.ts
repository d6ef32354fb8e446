import { setTimeout } from 'node:timers/promises';
import type Sqlite from 'better-sqlite3';
import { CompiledQuery, type DatabaseConnection, type Driver, Kysely, sql, SqliteDialect, SqliteDriver } from 'kysely';
import { isBusy } from './errors.js';
import type { Schema } from './schema.js';

const LOCK_TIMEOUT_MS = 30_000;
const LOCK_POLL_MS = 1;
/** A writer that has had the lock this long without a break takes one, so that a waiting webhook gets its turn. */
const TURN_MS = 25;
const BREAK_MS = 5;

/**
 * Tries again while another process has the lock. SQLite's own waiting would stop the event loop, and looks too seldom
 * to find the gaps between another writer's transactions.
 */
export async function whenUnlocked<T>(attempt: () => T | Promise<T>): Promise<T> {
  const deadline = performance.now() + LOCK_TIMEOUT_MS;
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (!isBusy(error) || performance.now() > deadline) throw error;
    }
    await setTimeout(LOCK_POLL_MS);
  }
}

/** Shares the write lock fairly between processes. */
class TurnTakingDriver extends SqliteDriver {
  #lockedAt: number | undefined;
  #unlockedAt = 0;
  #heldMs = 0;

  constructor(private readonly database: Sqlite.Database) {
    super({ database });
  }

  override async acquireConnection(): Promise<DatabaseConnection> {
    const connection = await super.acquireConnection();
    return {
      executeQuery: (query) => whenUnlocked(() => connection.executeQuery(query)),
      streamQuery: (query, chunkSize) => connection.streamQuery(query, chunkSize),
    };
  }

  /** Takes the lock first: a transaction that reads and then writes would fail if another process wrote in between. */
  override async beginTransaction(connection: DatabaseConnection): Promise<void> {
    await connection.executeQuery(CompiledQuery.raw('begin immediate'));
    this.#lockedAt = performance.now();
    if (this.#lockedAt - this.#unlockedAt >= BREAK_MS) this.#heldMs = 0;
  }

  /** On a full disk SQLite rolls back by itself, and a second rollback's error would hide the cause. */
  override async rollbackTransaction(connection: DatabaseConnection): Promise<void> {
    if (this.database.inTransaction) await super.rollbackTransaction(connection);
  }

  override async releaseConnection(): Promise<void> {
    if (this.#lockedAt !== undefined) {
      this.#unlockedAt = performance.now();
      this.#heldMs += this.#unlockedAt - this.#lockedAt;
      this.#lockedAt = undefined;
    }
    const needsBreak = this.#heldMs >= TURN_MS;
    if (needsBreak) this.#heldMs = 0;
    await super.releaseConnection();
    if (needsBreak) await setTimeout(BREAK_MS);
  }
}

/** Open `database` with a `timeout` of 0: the store does the waiting. */
export async function storeOver(database: Sqlite.Database): Promise<Kysely<Schema>> {
  class Dialect extends SqliteDialect {
    override createDriver(): Driver {
      return new TurnTakingDriver(database);
    }
  }
  const store = new Kysely<Schema>({ dialect: new Dialect({ database }) });
  // Kysely's `destroy` closes nothing until a query has run.
  await sql`select 1`.execute(store);
  return store;
}
