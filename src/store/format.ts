import type Sqlite from 'better-sqlite3';
import type { Migration } from 'kysely';
import { StoreError } from './errors.js';

export type Migrations = Readonly<Record<string, Migration>>;

/**
 * The migrations that a database has had, oldest first: none if it is empty. It only reads, and refuses a database of
 * another program or of a newer release. `name` is the file as the user knows it.
 */
export function appliedMigrations(sqlite: Sqlite.Database, migrations: Migrations, name = sqlite.name): string[] {
  const column = (query: string) => sqlite.prepare<[], string>(query).pluck().all();
  const tables = column("select name from sqlite_master where type = 'table'");
  if (tables.length === 0) return [];
  const applied = tables.includes('kysely_migration') ? column('select name from kysely_migration order by name') : [];
  if (!applied.some((each) => Object.hasOwn(migrations, each)))
    throw new StoreError(`${name} is a database of some other program, not of Callisto. It was left as it is.`);
  const unknown = applied.findLast((each) => !Object.hasOwn(migrations, each));
  if (unknown === undefined) return applied;
  throw new StoreError(
    `${name} was written by a newer release of Callisto (format ${unknown}; this one reads up to ${Object.keys(migrations).at(-1)}), and was left as it is. Upgrade Callisto, or restore a backup that this release made.`,
  );
}
