import type { Shape } from '../analysis.js';
import { columnKey } from '../names.js';
import { literal } from '../plan.js';
import { spanOf, type TableFunction } from '../syntax.js';
import { type Place, resolveExpression } from './expression.js';
import type { Relation, Resolver } from './resolver.js';

const SPLIT = ['seq', 'index', 'value'];
const KNOWN_COLUMNS = new Map([
  ['flatten', ['seq', 'key', 'path', 'index', 'value', 'this']],
  ['split_to_table', SPLIT],
  ['strtok_split_to_table', SPLIT],
  ['generator', []],
]);
/** These give one column, which takes the function's name or the table's alias. */
const SINGLE_COLUMN = ['unnest', 'generate_series', 'range', 'regexp_split_to_table', 'string_to_table'];

function shapeOf(resolver: Resolver, { call, alias }: TableFunction): Shape {
  const { name: dialect, functions } = resolver.dialect;
  const name = call.kind === 'call' ? call.name : '';
  const known = KNOWN_COLUMNS.get(name);
  if (known) return known.map((column) => columnKey(column, dialect));
  if (alias.columns.length > 0) return alias.columns.map((column) => resolver.key(column));

  const aliased = alias.name && resolver.key(alias.name);
  const open = { known: [], absent: [] };
  if (functions.seriesColumn === 'function' && SINGLE_COLUMN.includes(name)) return [name];
  if (functions.seriesColumn === 'alias' && SINGLE_COLUMN.includes(name)) return [aliased ?? name];
  // The alias names the element, and a struct's fields are columns too.
  return aliased && (name === 'unnest' || functions.aliasIsColumn) ? [aliased, open] : [open];
}

export function resolveTableFunction(place: Place, source: TableFunction): Relation {
  const { resolver } = place;
  const listed = shapeOf(resolver, source);
  // In `with ordinality as t(x, n)`, the alias list already names the position.
  const position = source.alias.columns.length > 1 ? undefined : source.position;
  const shape = position ? [...listed, resolver.key(position)] : listed;
  const node = resolver.add({
    kind: 'generator',
    rows: resolveExpression(place, source.call),
    columns: shape.map((name, index) => ({ name, term: literal(index < listed.length ? String(index) : 'position') })),
    span: spanOf(source),
  });
  return { node, shape, tables: [] };
}
