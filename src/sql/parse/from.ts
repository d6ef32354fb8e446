import type { NamePart } from '../analysis.js';
import { splitName } from '../names.js';
import { type Expr, type From, type Join, type JoinType, type Name, selectAll } from '../syntax.js';
import { SqlSyntaxError } from '../tokenise.js';
import { parseAlias } from './alias.js';
import { parseCall } from './call.js';
import { type Cursor, RESERVED } from './cursor.js';
import { parsePivot, parseUnpivot } from './pivot.js';

const unquoted = (text: string): NamePart => ({ text, quoted: false });

/** `my-project` and `events_*` are several tokens with no space between them. */
function parseTablePath(cursor: Cursor): Name {
  const { start } = cursor.next();
  while (cursor.start === cursor.end && /^[\w.*-]*$/.test(cursor.peek().key) && cursor.peek().kind !== 'end')
    cursor.next();
  return {
    kind: 'name',
    parts: splitName(cursor.sql.slice(start, cursor.end), cursor.dialect.name),
    start,
    end: cursor.end,
  };
}

function parseTableName(cursor: Cursor): Name {
  if (RESERVED.has(cursor.peek().key) || cursor.peek().kind === 'end') cursor.fail('a table', true);
  if (!cursor.atName()) cursor.fail('a table');
  if (cursor.dialect.grammar.tablePaths) return parseTablePath(cursor);
  const name = cursor.name();
  if (!cursor.take('.', '.')) return name;
  return { ...name, parts: [...name.parts, unquoted('public'), cursor.namePart()], end: cursor.end };
}

function parseTableFunction(cursor: Cursor, named: Expr, start: number): From {
  const ordinality = cursor.take('with', 'ordinality') ? unquoted('ordinality') : undefined;
  const { position } = cursor;
  const alias = parseAlias(cursor);
  // In `json_to_record(x) as t(a int)`, the names and types decide what is read.
  const typed = alias.columns.length > 0 && cursor.peek(-3).key !== ',' && cursor.peek(-3).key !== '(';
  const call = typed
    ? cursor.call('#typed', [named, cursor.literal(cursor.textSince(position).replace(/^[^(]*/, ''))], start)
    : named;
  const offset = cursor.take('with', 'offset') ? (cursor.alias() ?? unquoted('offset')) : undefined;
  return { kind: 'function', call, alias, position: ordinality ?? offset, start, end: cursor.end };
}

/** Sampling and time travel, as text. */
function parseSampling(cursor: Cursor): string | undefined {
  const { position } = cursor;
  if (!cursor.atFollower()) return undefined;
  if (cursor.takeAny('sample', 'tablesample')) {
    if (!cursor.at('(')) cursor.next();
    cursor.skipParentheses();
    if (cursor.takeAny('seed', 'repeatable')) cursor.skipParentheses();
  } else if (cursor.takeAny('at', 'before', 'changes')) cursor.skipParentheses();
  else if (cursor.take('for', 'system_time') || cursor.takeAny('version', 'timestamp')) {
    if (!cursor.take('as', 'of')) cursor.fail('as of');
    cursor.expression();
  } else return undefined;
  return cursor.textSince(position);
}

/** DuckDB's `from 'orders.parquet'`, and Snowflake's `from @stage/path (pattern => …)`. */
function parseFiles(cursor: Cursor): Expr {
  const { start } = cursor.next();
  while (cursor.start === cursor.end && ![')', ',', '('].includes(cursor.peek().key) && cursor.peek().kind !== 'end')
    cursor.next();
  if (cursor.at('(')) cursor.skipParentheses();
  return cursor.literal(cursor.sql.slice(start, cursor.end), start);
}

function parseNamedSource(cursor: Cursor, start: number): From {
  const byText = (cursor.at('table', '(') || cursor.at('identifier', '(')) && cursor.peek(2).kind === 'string';
  if (byText && cursor.next()) {
    const parts = splitName(cursor.inParentheses(() => cursor.next()).text.slice(1, -1), cursor.dialect.name);
    return {
      kind: 'table',
      name: { kind: 'name', parts, start, end: cursor.end },
      alias: parseAlias(cursor),
      start,
      end: cursor.end,
    };
  }
  if (cursor.at('identifier', '(')) throw new SqlSyntaxError('The table is named by a variable.', start);
  if (cursor.at('table', '(') && cursor.next()) {
    return parseTableFunction(
      cursor,
      cursor.inParentheses(() => cursor.expression()),
      start,
    );
  }
  if (cursor.peek().kind === 'string' || cursor.at('@')) return parseTableFunction(cursor, parseFiles(cursor), start);

  const name = parseTableName(cursor);
  if (cursor.at('(')) {
    const functionName = name.parts.map((part) => part.text.toLowerCase()).join('.');
    return parseTableFunction(cursor, parseCall(cursor, functionName, start), start);
  }
  const sampling: string[] = [];
  for (let how; (how = parseSampling(cursor));) sampling.push(how);
  const alias = parseAlias(cursor);
  // `from orders o, o.lines l at i`
  if (cursor.dialect.grammar.keywords.includes('at') && cursor.take('at')) {
    return {
      kind: 'function',
      call: cursor.call('unnest', [name], start),
      alias,
      position: cursor.namePart(),
      start,
      end: cursor.end,
    };
  }
  const table: From = { kind: 'table', name, alias, start, end: cursor.end };
  return sampling.length > 0
    ? { kind: 'sampled', input: table, how: sampling.join(' '), start, end: cursor.end }
    : table;
}

function parseSource(cursor: Cursor): From {
  const { start } = cursor;
  const lateral = cursor.take('lateral');
  if (cursor.atValues() || (cursor.at('(') && cursor.atQuery(1))) {
    const query = cursor.at('(') ? cursor.inParentheses(() => cursor.query()) : cursor.query();
    return { kind: 'derived', query, lateral, start, end: cursor.end, alias: parseAlias(cursor) };
  }
  if (!cursor.at('(')) return parseNamedSource(cursor, start);
  const inner = cursor.nested(() => cursor.inParentheses(() => parseFrom(cursor)));
  const alias = parseAlias(cursor);
  if (!alias.name) return inner;
  return 'alias' in inner
    ? { ...inner, alias }
    : { kind: 'derived', query: selectAll(inner), lateral, alias, start, end: cursor.end };
}

function parseSuffixedSource(cursor: Cursor): From {
  for (let source = parseSource(cursor); ;) {
    const { start } = cursor;
    const how = parseSampling(cursor);
    if (how) source = { kind: 'sampled', input: source, how, start, end: cursor.end };
    else if (cursor.take('pivot')) source = parsePivot(cursor, source, start);
    else if (cursor.take('unpivot')) source = parseUnpivot(cursor, source, start);
    else if (cursor.at('match_recognize')) throw new SqlSyntaxError('MATCH_RECOGNIZE is not supported.', start);
    else return source;
  }
}

function parseJoinType(cursor: Cursor): JoinType | undefined {
  const { position } = cursor;
  const taken: string[] = [];
  const kinds = ['inner', 'cross', 'left', 'right', 'full', 'outer', 'semi', 'anti', 'asof', 'positional', 'directed'];
  for (let word; (word = cursor.takeAny(...kinds));) taken.push(word);
  if (!cursor.take('join')) {
    cursor.position = position;
    return undefined;
  }
  return (
    (['semi', 'anti', 'asof', 'positional', 'left', 'right', 'full'] as const).find((type) => taken.includes(type)) ??
    'inner'
  );
}

/** Databricks' `lateral view [outer] explode(xs) t as x` */
function parseLateralView(cursor: Cursor, left: From, start: number): Join {
  const type = cursor.take('outer') ? 'left' : 'inner';
  const call = cursor.expression();
  const name = cursor.at('as') ? undefined : cursor.namePart();
  const columns = cursor.take('as') ? cursor.list(() => cursor.namePart()) : [];
  const right: From = { kind: 'function', call, alias: { name, columns }, start, end: cursor.end };
  return { kind: 'join', type, left, right, on: [], using: [], start, end: cursor.end };
}

function parseJoin(cursor: Cursor, left: From): Join | undefined {
  const { start, position } = cursor;
  if (cursor.take('lateral', 'view')) return parseLateralView(cursor, left, start);
  const natural = cursor.take('natural');
  // Snowflake lets the list of tables end in a comma.
  if (cursor.at(',') && cursor.atListEnd(1) && cursor.take(',')) return undefined;
  const type = cursor.take(',') ? 'inner' : parseJoinType(cursor);
  if (!type) return undefined;
  // DuckDB's `asof join` drops unmatched rows and `asof left join` keeps them.
  const on = type === 'asof' ? [cursor.literal(cursor.textSince(position))] : [];
  const right = parseSuffixedSource(cursor);
  if (cursor.take('match_condition'))
    on.push(cursor.call('#match', [cursor.inParentheses(() => cursor.expression())], start));
  if (cursor.take('on')) on.push(cursor.operand());
  const using = cursor.at('using', '(') && cursor.take('using') ? cursor.oneOrList(() => cursor.name()) : [];
  return { kind: 'join', type, left, right, on, using: natural ? 'natural' : using, start, end: cursor.end };
}

export function parseFrom(cursor: Cursor): From {
  let from = parseSuffixedSource(cursor);
  for (let afterComma = false; ;) {
    afterComma ||= cursor.at(',');
    const join = parseJoin(cursor, from);
    if (!join) return from;
    // Most warehouses read `a, b right join c` as `a, (b right join c)`, so that comma is no CROSS JOIN.
    const unsure = afterComma && (join.type === 'right' || join.type === 'full');
    from = unsure ? { ...join, on: [...join.on, cursor.literal('#after a comma')] } : join;
  }
}
