/** Ways to stay within SQLite's limit on the values bound to one statement. */
import { setImmediate } from 'node:timers/promises';
import { sql } from 'kysely';

const ROWS_PER_STATEMENT = 500;

export async function inChunks<Row>(
  rows: readonly Row[],
  write: (chunk: Row[]) => { execute(): Promise<unknown> },
): Promise<void> {
  for (let at = 0; at < rows.length; at += ROWS_PER_STATEMENT) {
    // Lets the server answer a health check during a long write.
    if (at > 0) await setImmediate();
    await write(rows.slice(at, at + ROWS_PER_STATEMENT)).execute();
  }
}

/** For `in`: one bound value, however many there are. */
export const listOf = (values: readonly string[]) =>
  sql<string>`(select value from json_each(${JSON.stringify(values)}))`;
