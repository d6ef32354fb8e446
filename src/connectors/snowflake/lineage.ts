import type { Dataset } from '../../runtime/index.js';
import { OPEN, type StatementOutline, readsOf } from '../statement/index.js';
import { columnNamed, type DefaultSchema, resolveTable } from './names.js';

/** Something that a statement reads, and the column that it feeds. Columns are absent as they are in a `Flow`. */
export interface QueryColumnLink {
  readonly from: Dataset;
  readonly fromColumn?: string;
  readonly toColumn?: string;
}

/** Each table's column names as Snowflake stores them, by dataset key. */
export type KnownColumns = ReadonlyMap<string, readonly string[]>;

/** `complete` is false when only the tables could be told, and perhaps not all of them. */
export function linksOf(
  statement: StatementOutline,
  place: DefaultSchema,
  catalog?: KnownColumns,
): { links: QueryColumnLink[]; complete: boolean } {
  const tables = new Map<string, Dataset>();
  const reads =
    statement.query &&
    readsOf(statement.query, (name) => {
      const table = resolveTable(name, place);
      if (table) tables.set(table.key, table);
      return { id: table?.key ?? '', shape: catalog?.get(table?.key ?? '') ?? OPEN };
    });
  if (!reads) {
    const named = statement.tables.flatMap((name) => resolveTable(name, place) ?? []);
    return { links: [...tables.values(), ...named].map((from) => ({ from })), complete: false };
  }

  const links = reads.flatMap(({ table, fromColumn, toColumn }): QueryColumnLink[] => {
    const from = tables.get(table);
    if (!from) return [];
    return [{ from, fromColumn: fromColumn && columnNamed(fromColumn), toColumn: toColumn && columnNamed(toColumn) }];
  });
  const unread = [...tables.values()].filter(({ key }) => !links.some(({ from }) => from.key === key));
  return { links: [...links, ...unread.map((from) => ({ from }))], complete: true };
}
