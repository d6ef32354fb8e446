import { setImmediate } from 'node:timers/promises';
import { type RawBuilder, sql } from 'kysely';
import type { Store } from './database.js';
import type { Schema } from './schema.js';

/** Which rows of a table go. */
export interface RowSweep {
  readonly table: keyof Schema;
  /** The leading columns of an index. Rows go in this order. */
  readonly order: readonly string[];
  /** It calls the row `old`. */
  readonly expired: RawBuilder<unknown>;
  readonly beforeDeleting?: (transaction: Store) => Promise<void>;
}

export interface SweepOptions {
  /** Counts, and deletes nothing. */
  readonly dryRun?: boolean;
  /** Ends it after the batch in hand. */
  readonly signal?: AbortSignal;
}

const ROWS_PER_BATCH = 250;

/** Walks the table in batches, so that it never holds the write lock or the event loop for long. Returns the count. */
export async function sweep(
  store: Store,
  { table, order, expired, beforeDeleting }: RowSweep,
  { dryRun, signal }: SweepOptions,
): Promise<number> {
  const from = sql`from ${sql.table(table)} as old`;
  const key = sql.join(order.map((column) => sql.ref(column)));
  let [total, after]: [number, RawBuilder<unknown>] = [0, sql`true`];
  while (!signal?.aborted) {
    const next = sql<object>`select ${key} ${from} where ${after} order by ${key} limit 1 offset ${ROWS_PER_BATCH - 1}`;
    const [last] = (await next.execute(store)).rows.map((row) => sql.join(Object.values(row)));
    const batch = sql`${from} where ${after} and ${last ? sql`(${key}) <= (${last})` : sql`true`} and (${expired})`;
    const found = (await sql<{ count: number }>`select count(*) as count ${batch}`.execute(store)).rows[0]?.count ?? 0;
    if (dryRun || found === 0) total += found;
    else
      total += await store.transaction().execute(async (transaction) => {
        await beforeDeleting?.(transaction);
        return Number((await sql`delete ${batch}`.execute(transaction)).numAffectedRows);
      });
    if (!last) break;
    after = sql`(${key}) > (${last})`;
    await setImmediate();
  }
  return total;
}
