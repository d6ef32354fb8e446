import type { NamePart } from '../analysis.js';
import { type Expr, type Name, spanOf, type TableFunction, unquoted } from '../syntax.js';
import { parseAlias } from './alias.js';
import { parseCall } from './call.js';
import type { Cursor } from './cursor.js';
import { parseDocumentTable } from './json.js';
import { parsePath } from './primary.js';
import { selectFromTable } from './table-name.js';

/** What follows the call. `declared` are the columns that the call itself lists. */
function parseSuffixes(cursor: Cursor, named: Expr, start: number, declared: readonly NamePart[] = []): TableFunction {
  const ordinality = cursor.take('with', 'ordinality') ? unquoted('ordinality') : undefined;
  const { position } = cursor;
  const { name, columns } = parseAlias(cursor, true);
  // In `json_to_record(x) as t(a int)`, the names and types decide what is read.
  const typed = columns.length > 0 && cursor.peek(-3).key !== ',' && cursor.peek(-3).key !== '(';
  const call = typed
    ? cursor.call('#typed', [named, cursor.literal(cursor.textSince(position).replace(/^[^(]*/, ''))], start)
    : named;
  const offset = cursor.take('with', 'offset') ? (cursor.alias() ?? unquoted('offset')) : undefined;
  const alias = { name, columns: [...columns, ...declared.slice(columns.length)] };
  return { kind: 'function', call, alias, position: ordinality ?? offset, start, end: cursor.end };
}

/** Snowflake's `semantic_view(sales metrics revenue)`, whose names are the view's own and no columns. */
function parseSemanticView(cursor: Cursor, start: number): Expr {
  cursor.expect('(');
  const view: Expr = { kind: 'subquery', query: selectFromTable(cursor), exists: false, start, end: cursor.end };
  const clauses = cursor.listUntil(')', () => cursor.literal(cursor.skipItem()));
  return cursor.call('semantic_view', [view, ...clauses], start);
}

const READS_FILES = /^read_|_scan$/;

function namesAsText(expr: Expr): Expr {
  if (expr.kind === 'call') return { ...expr, args: expr.args.map(namesAsText) };
  if (expr.kind !== 'name') return expr;
  return { kind: 'literal', text: `'${expr.parts.map(({ text }) => text).join('.')}'`, ...spanOf(expr) };
}

/** In DuckDB's `read_csv("a.csv", compression = gzip)`, no name is a column. */
function withOptions(call: Expr): Expr {
  if (call.kind !== 'call') return call;
  const isText = (arg: Expr): boolean => READS_FILES.test(call.name) || (arg.kind === 'call' && arg.name === '=');
  return { ...call, args: call.args.map((arg) => (isText(arg) ? namesAsText(arg) : arg)) };
}

/** A call in FROM whose name has been taken. */
export function parseTableCall(cursor: Cursor, { parts }: Name, start: number): TableFunction {
  const name = parts.map((part) => part.text.toLowerCase()).join('.');
  if (name === 'json_table' || name === 'xmltable') {
    const { call, columns } = parseDocumentTable(cursor, name, start);
    return parseSuffixes(cursor, call, start, columns);
  }
  const call = cursor.within('table function', () =>
    name === 'semantic_view' ? parseSemanticView(cursor, start) : parseCall(cursor, name, start),
  );
  return parseSuffixes(cursor, cursor.has('name=') ? withOptions(call) : call, start);
}

/** DuckDB's `from 'orders.parquet'`, and Snowflake's `from @stage/path (pattern => …)`. */
function parseFiles(cursor: Cursor, start: number): Expr {
  parsePath(cursor);
  if (cursor.at('(')) cursor.skipParentheses();
  return cursor.literal(cursor.sql.slice(start, cursor.end), start);
}

/** Postgres' `rows from (f(a), g(b) as (n int))`, which lays the functions' rows side by side. */
function parseRowsFrom(cursor: Cursor, start: number): Expr {
  const calls = cursor.oneOrList(() => [cursor.expression(), cursor.literal(cursor.skipItem())]);
  return cursor.call('#rows from', calls.flat(), start);
}

/** Redshift's `unpivot o.prices as price at currency`, which gives a row for each key of an object. */
function parseObjectUnpivot(cursor: Cursor, start: number): TableFunction {
  const call = cursor.call('#entries', [cursor.expression()], start);
  const value = cursor.take('as') ? cursor.namePart() : undefined;
  const key = value && cursor.take('at') ? [cursor.namePart()] : [];
  return { kind: 'function', call, alias: { columns: value ? [value, ...key] : [] }, start, end: cursor.end };
}

/** The table functions that are not written as a name and its arguments. */
export function parseUnnamedFunction(cursor: Cursor, start: number): TableFunction | undefined {
  if (cursor.at('table', '(') && cursor.take('table')) {
    const call = cursor.within('table function', () => cursor.inParentheses(() => cursor.expression()));
    if (call.kind === 'name') cursor.unsupported('A table named by a variable', start);
    return parseSuffixes(cursor, call, start);
  }
  if (cursor.peek().kind === 'string' || cursor.at('@')) return parseSuffixes(cursor, parseFiles(cursor, start), start);
  if (cursor.take('rows', 'from')) return parseSuffixes(cursor, parseRowsFrom(cursor, start), start);
  const isUnpivot = cursor.has('at') && cursor.atName(1) && cursor.peek(2).key === '.' && cursor.take('unpivot');
  return isUnpivot ? parseObjectUnpivot(cursor, start) : undefined;
}
