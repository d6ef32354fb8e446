import type { Shape } from '../analysis.js';
import { isRepeatable } from '../functions.js';
import { columnKey } from '../names.js';
import { shapeAt } from '../open-columns.js';
import { call, type CallTerm, itemAt, literal, type Output, type Term, unnestedBy } from '../plan.js';
import { type Span, spanOf, type TableFunction } from '../syntax.js';
import { wordSet } from '../words.js';
import { elementColumns } from './elements.js';
import { type ResolveContext, resolveExpression } from './expression.js';
import { Inputs } from './inputs.js';
import type { ResolvedRelation, Resolver } from './resolver.js';
import { choose } from './scope.js';
import { without } from './star.js';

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

const leavesOf = (term: Term): Term[] =>
  term.kind === 'call' ? term.args.flatMap(leavesOf) : term.kind === 'literal' ? [] : [term];

/** A value that depends on `terms`, and that lineage marks as a guess. */
const guessFrom = (terms: readonly Term[]): Term =>
  choose([...terms.flatMap(leavesOf), literal('#own')]) ?? literal('#own');

/** What gives the column at `index` of `unnest(a, b)`. An argument gives one column, or several for a map or a row. */
function zippedSource(arrays: readonly Term[], width: number, index: number): Term {
  const last = index === width - 1 ? arrays.length - 1 : undefined;
  const candidates = arrays.slice(last ?? Math.max(0, arrays.length - (width - index)), index + 1);
  return candidates.length === 1 ? itemAt(candidates, 0) : guessFrom(candidates);
}

/** Its argument that is a table or a query. */
function tableArgument(args: readonly Term[]): number | undefined {
  const values = args.flatMap((arg) => (arg.kind === 'call' && /^#(?:named|table)/.test(arg.name) ? arg.args : [arg]));
  return values.find((value) => value.kind === 'subquery')?.node;
}

/** These give every column of their table, and others. */
const EXTENDS_TABLE =
  wordSet(`appends changes range_sessionize ml.predict ml.explain_predict ml.generate_text ml.translate
  ml.generate_embedding ml.understand_text ai.generate_text ai.generate_table ai.generate_embedding`);

/** A function that passes on the columns of the table `node`. Undefined for any other. */
function passedOn(resolver: Resolver, rows: CallTerm, node: number, span: Span): ResolvedRelation | undefined {
  const dropped = rows.name === 'exclude_columns' ? descriptorIn(rows) : undefined;
  if (!dropped && !EXTENDS_TABLE.has(rows.name)) return undefined;
  const select = new Inputs(resolver);
  const { tree, view } = select.add({ node, shape: shapeAt(resolver, node), tables: [] }, []);
  const { all } = view.columns;
  if (dropped) {
    const keys = dropped.map((name) => columnKey(name, resolver.dialect.name));
    return select.finish({ from: tree, columns: keys.reduce(without, all) });
  }
  const added = { name: { known: [], absent: [] }, term: call('#output', [guessFrom([rows])]), span };
  const qualify = [{ terms: [call('#expand', [rows])], span }];
  return select.finish({ from: tree, qualify, columns: rows.name.includes('.') ? [added, ...all] : [...all, added] });
}

function descriptorIn({ name, args }: CallTerm): string[] | undefined {
  if (name === '#descriptor') return args.flatMap((arg) => (arg.kind === 'literal' ? [arg.text] : []));
  return args.map((arg) => (arg.kind === 'call' ? descriptorIn(arg) : undefined)).find(Boolean);
}

export function resolveTableFunction(place: ResolveContext, source: TableFunction): ResolvedRelation {
  const { resolver } = place;
  const rows = resolveExpression(place, source.call);
  const [name, args] = rows.kind === 'call' ? [rows.name, rows.args] : ['', []];
  const table = tableArgument(args);
  const passed = rows.kind === 'call' && table !== undefined && passedOn(resolver, rows, table, spanOf(source));
  if (passed) return passed;
  const arrays =
    name === 'unnest' && !args.some((arg) => arg.kind === 'call' && arg.name.startsWith('#named')) ? args : [];

  const given = shapeOf(resolver, source);
  // In `with ordinality as t(x, n)`, the alias list already names the position.
  const namesPosition = source.position && source.alias.columns.length > Math.max(1, arrays.length);
  const listed = namesPosition ? given.slice(0, -1) : given;
  const position = namesPosition ? given.at(-1) : source.position && resolver.key(source.position);

  const isZipped = arrays.length > 1 && source.alias.columns.length >= arrays.length;
  // Which of a table's columns feed which of a function's cannot be told, so each is a guess.
  const takesTable = !isRepeatable(name) && leavesOf(rows).some(({ kind }) => kind === 'subquery');
  const apart = isZipped || takesTable;
  const termAt = (index: number): Term => {
    const own = literal(String(index));
    if (!apart) return own;
    return call('#output', [isZipped ? zippedSource(arrays, listed.length, index) : guessFrom([rows]), own]);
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
