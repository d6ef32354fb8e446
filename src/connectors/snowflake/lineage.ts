import type { Dataset } from '../../runtime/index.js';
import { analyseQuery, type Read, type Shape } from '../../sql/index.js';
import { columnNamed, type Place, resolveTable } from './names.js';
import type { Outline } from './statement.js';

/** Something that a statement reads, and the column that it feeds. Columns are absent as they are in a `Flow`. */
export interface Link {
  readonly from: Dataset;
  readonly fromColumn?: string;
  readonly toColumn?: string;
}

/** Each table's column names as Snowflake stores them, by dataset key. */
export type Catalog = ReadonlyMap<string, readonly string[]>;

const OPEN: Shape = [{ known: [], absent: [] }];

/** `complete` is false when only the tables could be told, and perhaps not all of them. */
export function linksOf(statement: Outline, place: Place, catalog?: Catalog): { links: Link[]; complete: boolean } {
  const tables = new Map<string, Dataset>();
  const analysis =
    statement.query === undefined
      ? undefined
      : analyseQuery(statement.query, {
          dialect: 'snowflake',
          findTable(name) {
            const table = resolveTable(name, place);
            if (table) tables.set(table.key, table);
            return { id: table?.key ?? '', shape: catalog?.get(table?.key ?? '') ?? OPEN };
          },
        });
  if (!analysis?.plan || analysis.problems.some(({ code }) => code !== 'duplicate-column')) {
    const named = statement.tables.flatMap((name) => resolveTable(name, place) ?? []);
    return { links: [...tables.values(), ...named].map((from) => ({ from })), complete: false };
  }

  const link = ({ table, column }: Pick<Read, 'table' | 'column'>, to?: string): Link[] => {
    const from = tables.get(table);
    const fromColumn = column === '*' || column === '' ? undefined : columnNamed(column);
    return from ? [{ from, fromColumn, toColumn: to && columnNamed(to) }] : [];
  };
  // A column list, or an INSERT without one, goes by position, which an unexpanded `*` hides.
  const byPosition = statement.columns !== undefined || statement.verb === 'insert';
  const positions = analysis.shape.every((column) => typeof column === 'string') ? statement.columns : undefined;
  const links = [
    ...analysis.columns.flatMap(({ name, sources }, at) =>
      // An unnamed expression's column is named by its text, literals included.
      sources.flatMap((read) => link(read, byPosition ? positions?.[at] : name.includes("'") ? undefined : name)),
    ),
    ...analysis.rowSources.flatMap((read) => link(read)),
    ...analysis.openTables.flatMap((table) => link({ table, column: '*' })),
  ];
  const unread = [...tables.values()].filter(({ key }) => !links.some(({ from }) => from.key === key));
  return { links: [...links, ...unread.map((from) => ({ from }))], complete: true };
}
