import type { Shape } from '../analysis.js';
import { isRepeatable } from '../functions.js';
import { columnKey } from '../names.js';
import { call, literal, type Output, type Term, unnestedBy } from '../plan.js';
import { spanOf, type TableFunction } from '../syntax.js';
import { elementColumns } from './elements.js';
import { type ResolveContext, resolveExpression } from './expression.js';
import type { ResolvedRelation, Resolver } from './resolver.js';
import { choose } from './scope.js';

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
  if (functions.seriesColumn === 'none') return [open];
  if (functions.seriesColumn === 'function' && SINGLE_COLUMN.includes(name)) return [name];
  if (functions.seriesColumn === 'alias' && SINGLE_COLUMN.includes(name)) return [aliased ?? name];
  // The alias names the element, and a struct's fields are columns too.
  return aliased && (name === 'unnest' || functions.aliasIsColumn) ? [aliased, open] : [open];
}

/** The arguments of `unnest(a, b)` that may give the column at `index`. A map or a row gives several, but none gives none. */
function zippedSource(arrays: readonly Term[], width: number, index: number): Term | undefined {
  if (index === 0 || index === width - 1) return arrays.at(index === 0 ? 0 : -1);
  return choose(arrays.slice(Math.max(0, arrays.length - (width - index)), index + 1));
}

const holdsQuery = (term: Term): boolean =>
  term.kind === 'subquery' || (term.kind === 'call' && term.name.startsWith('#') && term.args.some(holdsQuery));

export function resolveTableFunction(place: ResolveContext, source: TableFunction): ResolvedRelation {
  const { resolver } = place;
  const rows = resolveExpression(place, source.call);
  const [name, args] = rows.kind === 'call' ? [rows.name, rows.args] : ['', []];
  const arrays =
    name === 'unnest' && !args.some((arg) => arg.kind === 'call' && arg.name.startsWith('#named')) ? args : [];

  const given = shapeOf(resolver, source);
  // In `with ordinality as t(x, n)`, the alias list already names the position.
  const namesPosition = source.position && source.alias.columns.length > Math.max(1, arrays.length);
  const listed = namesPosition ? given.slice(0, -1) : given;
  const position = namesPosition ? given.at(-1) : source.position && resolver.key(source.position);

  const isZipped = arrays.length > 1 && source.alias.columns.length >= arrays.length;
  // Which of a table's columns feed which of a function's cannot be told, so each is a guess.
  const takesTable = !isRepeatable(name) && args.some(holdsQuery);
  const apart = isZipped || takesTable;
  const termAt = (index: number): Term => {
    const own = literal(String(index));
    const from = isZipped ? zippedSource(arrays, listed.length, index) : choose([rows, own]);
    return apart && from ? call('#output', [from, own]) : own;
  };
  const node = resolver.reserve();
  const [array, hasColumnList] = [unnestedBy(rows), source.alias.columns.length > 0];
  const element: Term = { kind: 'element', of: node };
  const columns: Output[] =
    (array && elementColumns(resolver, array, element, listed, hasColumnList)) ??
    listed.map((column, index) => ({ name: column, term: termAt(index) }));
  if (position) columns.push({ name: position, term: apart ? call('#position', [rows]) : literal('position') });
  resolver.nodes[node] = { kind: 'generator', rows, ...(apart && { apart }), columns, span: spanOf(source) };
  const { semantics, structs } = resolver.dialect;
  const isElement = !hasColumnList && columns[0]?.term === element && structs.unnestSpreads === 'in-from';
  return {
    node,
    shape: columns.map((column) => column.name),
    tables: [],
    ...(isElement && { isElement }),
    ...(position && semantics.elementHidesColumn && { hasOffset: true }),
  };
}
