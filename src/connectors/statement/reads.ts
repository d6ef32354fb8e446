import { analyseQuery, type QueryContext, type Read } from '../../sql/index.js';
import type { InnerQuery } from './outline.js';

/** Something that a query reads, and the column that it feeds. Columns are as they are in a `Flow`. */
export interface ParsedRead {
  /** The id that `findTable` gave it. */
  readonly table: string;
  readonly fromColumn?: string;
  readonly toColumn?: string;
  readonly guessed?: true;
}

/** An unnamed column is called after its expression, literals and all. */
const PLAIN_NAME = /^[\p{L}_][\p{L}\d_$ ]*$/u;

/** Undefined when the query cannot be followed. */
export function readsOf(
  { sql, dialect, targets }: InnerQuery,
  findTable: QueryContext['findTable'],
): ParsedRead[] | undefined {
  const { shape, columns, rowSources, openTables, problems } = analyseQuery(sql, { dialect, findTable });
  if (problems.some(({ code }) => code !== 'duplicate-column')) return undefined;

  // An unexpanded `*` hides the positions that a column list goes by.
  const positions = typeof targets !== 'string' && shape.every((name) => typeof name === 'string') ? targets : [];
  const targetOf = (name: string, position: number): string | undefined =>
    targets === 'same' ? PLAIN_NAME.exec(name)?.[0].toLowerCase() : positions[position];
  const read = ({ table, column, guessed }: Read, toColumn?: string): ParsedRead => ({
    table,
    fromColumn: column === '*' || column === '' ? undefined : column.toLowerCase(),
    toColumn,
    guessed,
  });
  return [
    ...columns.flatMap(({ name, sources }, position) => sources.map((each) => read(each, targetOf(name, position)))),
    ...rowSources.map((each) => read(each)),
    ...openTables.map((table) => ({ table })),
  ];
}
