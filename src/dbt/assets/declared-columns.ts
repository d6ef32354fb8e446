import { columnKey, DIALECT, type DialectName, type Shape } from '../../sql/index.js';
import { dataOf, flagOf, lineOf, recordsOf, textOf, type Data } from '../project/data.js';
import type { Node } from '../project/node.js';

export interface KeyedColumn {
  readonly key: string;
  readonly type?: string;
  readonly line?: number;
}

/** The key of a column of a property file, whose name may carry its own quotes. */
export function declaredKey(column: Data, dialect: DialectName): string | undefined {
  const name = textOf(column.name)?.trim();
  if (!name) return undefined;
  const inQuotes = /^["`](.*)["`]$/.exec(name)?.[1];
  return columnKey(inQuotes ?? name, dialect, inQuotes !== undefined || flagOf(column.quote) === true);
}

/** The columns that a node's YAML lists. BigQuery's nested fields are not columns of their own. */
export function declaredColumns(node: Node): KeyedColumn[] {
  const { dialect } = node.project.settings;
  const columns = new Map<string, KeyedColumn>();
  for (const column of recordsOf(node.properties.columns)) {
    const key = declaredKey(column, dialect);
    if (key === undefined || key.includes('{{')) continue;
    const [outer = key, nested] = DIALECT[dialect].adapter.listsNestedFields ? key.split('.') : [key];
    if (columns.has(outer)) continue;
    const type = nested === undefined ? textOf(column.data_type) : undefined;
    columns.set(outer, { key: outer, line: lineOf(column), ...(type && !type.includes('{{') && { type }) });
  }
  return [...columns.values()];
}

export function catalogColumns(node: Node): KeyedColumn[] | undefined {
  const { catalog, dialect } = node.project.settings;
  const columns = catalog?.[node.uniqueId]?.filter(
    ({ name }) => !DIALECT[dialect].adapter.listsNestedFields || !name.includes('.'),
  );
  if (!columns?.length) return undefined;
  return columns.map(({ name, type }) => ({ key: columnKey(name, dialect, true), ...(type && { type }) }));
}

export function hasContract(node: Node): boolean {
  return node.kind === 'model' && flagOf(dataOf(node.config.contract).enforced) === true;
}

export function openShape(known: readonly KeyedColumn[] = []): Shape {
  return [{ known: [...new Set(known.map(({ key }) => key))], absent: [] }];
}

export function isClosed(shape: Shape): boolean {
  return shape.every((column) => typeof column === 'string');
}

/** The keys that a shape can name, in order. */
export function namedKeys(shape: Shape): string[] {
  return [...new Set(shape.flatMap((column) => (typeof column === 'string' ? column : column.known)))];
}
