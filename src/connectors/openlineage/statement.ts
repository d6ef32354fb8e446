/** Reduces a job's SQL to a digest and the names that it reads, so that no literal is kept. */
import { type Sighting, warehouseOf } from '../../runtime/index.js';
import { analyseQuery, columnKey, type DialectName, type Read, type Shape, statementKey } from '../../sql/index.js';
import { innerQuery } from './unwrap.js';

/** In characters. The work is done in the server's process, so it must stay short. */
const MAX_KEYED = 256 * 1024;
const MAX_PARSED = 64 * 1024;

export interface ParsedRead {
  /** As the SQL names it, in lower case. */
  readonly table: string;
  readonly fromColumn?: string;
  readonly toColumn?: string;
  readonly guessed?: true;
}

export interface Statement {
  readonly key?: string;
  /** Absent when the SQL could not be followed. */
  readonly reads?: readonly ParsedRead[];
}

/** Whether a dataset's key ends in a name from SQL, which may leave out the database and schema. */
export const isNamed = (key: string, table: string): boolean =>
  key.toLowerCase().endsWith(table) && /[:./]/.test(key.at(-table.length - 1) ?? '');

function dialectOf(stated: string | undefined, datasets: readonly Sighting[]): DialectName {
  if (/^(spark|hive)/i.test(stated ?? '')) return 'databricks';
  const names = [stated ?? '', ...datasets.map(({ dataset }) => dataset.namespace)];
  return names.map(warehouseOf).find(Boolean) ?? 'snowflake';
}

function readsOf(statement: string, dialect: DialectName, known: readonly Sighting[]): ParsedRead[] | undefined {
  const inner = innerQuery(statement, dialect);
  if (!inner) return undefined;
  const findTable = (parts: readonly { readonly text: string }[]): { id: string; shape: Shape } => {
    const id = parts.map(({ text }) => text.toLowerCase()).join('.');
    const columns = known.find(({ dataset }) => isNamed(dataset.key, id))?.columns;
    return { id, shape: columns?.map(({ name }) => columnKey(name, dialect)) ?? [{ known: [], absent: [] }] };
  };
  const { columns, rowSources, openTables, problems } = analyseQuery(inner.sql, { dialect, findTable });
  // A schema facet may be out of date, or lack a partition column.
  if (problems.length > 0) return known.length > 0 ? readsOf(statement, dialect, []) : undefined;

  const { targets } = inner;
  const targetOf = (name: string, position: number): string | undefined => {
    // An unnamed column is called after its expression, literals and all.
    if (targets === 'same') return /^[\p{L}_][\p{L}\d_$ ]*$/u.test(name) ? name.toLowerCase() : undefined;
    return targets === 'unknown' || openTables.length > 0 ? undefined : targets[position];
  };
  const read = ({ table, column, guessed }: Read, toColumn?: string): ParsedRead => ({
    table,
    fromColumn: column === '*' ? undefined : column.toLowerCase(),
    toColumn,
    guessed,
  });
  return [
    ...columns.flatMap(({ name, sources }, position) => sources.map((each) => read(each, targetOf(name, position)))),
    ...rowSources.map((each) => read(each)),
    ...openTables.map((table) => ({ table })),
  ];
}

export function statementOf(
  { query, dialect: stated }: { readonly query: string; readonly dialect?: string },
  datasets: readonly Sighting[],
): Statement {
  if (query.length > MAX_KEYED) return {};
  const dialect = dialectOf(stated, datasets);
  const known = datasets.filter(({ columns }) => columns);
  try {
    const reads = query.length > MAX_PARSED ? undefined : readsOf(query, dialect, known);
    return { key: statementKey(query, dialect), reads };
  } catch (error) {
    // Nested too deeply to unwrap.
    if (error instanceof RangeError) return {};
    throw error;
  }
}
