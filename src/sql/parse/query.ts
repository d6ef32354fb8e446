import {
  type Cte,
  type Expr,
  NO_ALIAS,
  type Ordering,
  type QuerySyntax,
  selectAll,
  type SetOperation,
} from '../syntax.js';
import type { Cursor } from './cursor.js';
import { parseSelect } from './select.js';
import { parseSortKeys } from './window.js';

function parseCte(cursor: Cursor): Cte {
  if (cursor.at('select')) cursor.fail('another CTE after the comma', true);
  cursor.take('recursive');
  const name = cursor.namePart();
  const columns = cursor.at('(') && !cursor.atQuery(1) ? cursor.oneOrList(() => cursor.namePart()) : [];
  cursor.take('as');
  if (!cursor.take('not', 'materialized')) cursor.take('materialized');
  return { name, columns, query: cursor.inParentheses(() => cursor.query()) };
}

function parseCtes(cursor: Cursor): Cte[] {
  const ctes = [parseCte(cursor)];
  const { trailingCteComma } = cursor.dialect.grammar;
  while (cursor.take(',') && !(trailingCteComma && cursor.at('select'))) ctes.push(parseCte(cursor));
  if (cursor.atName() && cursor.peek(1).key === 'as' && cursor.peek(2).key === '(') cursor.fail('a comma', true);
  return ctes;
}

function parseBranch(cursor: Cursor): QuerySyntax {
  const { start } = cursor;
  if (cursor.at('(')) return cursor.inParentheses(() => cursor.query());
  if (cursor.at('with')) return cursor.query();
  if (!cursor.take('values')) return parseSelect(cursor);
  const rows = [cursor.oneOrList(() => cursor.expression())];
  // In `from values (1), (2), other`, the last comma is a join.
  while (
    cursor.at(',') &&
    (!cursor.atName(1) || cursor.peek(1).key === 'null') &&
    cursor.take(',') &&
    !cursor.at(')')
  ) {
    rows.push(cursor.oneOrList(() => cursor.expression()));
  }
  return { kind: 'values', rows, start, end: cursor.end };
}

function parseSetOperations(
  cursor: Cursor,
  operators: readonly string[],
  parseOperand: () => QuerySyntax,
): QuerySyntax {
  let query = parseOperand();
  let open: (SetOperation & { branches: QuerySyntax[] }) | undefined;
  for (let word; (word = cursor.takeAny(...operators));) {
    const { start } = cursor.peek(-1);
    const operator = word === 'union' || word === 'intersect' ? word : 'except';
    const all = cursor.takeAny('all', 'distinct') === 'all';
    const byName = cursor.take('by', 'name');
    if (open?.operator !== operator || open.all !== all || open.byName !== byName) {
      query = open = { kind: 'set', operator, all, byName, branches: [query], start, end: cursor.end };
    }
    open.branches.push(parseOperand());
  }
  return query;
}

function parseCount(cursor: Cursor): Expr {
  if (cursor.takeAny('all', 'row', 'rows')) return cursor.literal(cursor.peek(-1).key);
  // DuckDB's `limit 10%`
  return cursor.peek(1).key === '%' ? cursor.literal(cursor.next().text + cursor.next().text) : cursor.expression();
}

function parseLimit(cursor: Cursor): Expr[] {
  const limit: Expr[] = [];
  for (let word; (word = cursor.takeAny('limit', 'offset', 'fetch'));) {
    const { start } = cursor;
    cursor.takeAny('first', 'next');
    const count = parseCount(cursor);
    limit.push(word === 'offset' ? cursor.call('#offset', [count], start) : count);
    for (let unit; (unit = cursor.takeAny('percent', 'row', 'rows', 'only', 'with', 'ties'));) {
      if (unit === 'percent' || unit === 'ties') limit.push(cursor.literal(unit));
    }
  }
  return limit;
}

function parseOrdering(cursor: Cursor): Ordering | undefined {
  const { start } = cursor;
  const orderBy: Expr[] = [];
  for (let word; (word = ['order', 'cluster', 'distribute', 'sort'].find((each) => cursor.take(each, 'by')));) {
    // Only ORDER BY sorts the whole result.
    if (word !== 'order') orderBy.push(cursor.literal(`#${word} by`));
    orderBy.push(...parseSortKeys(cursor));
  }
  const limit = parseLimit(cursor);
  return orderBy.length + limit.length > 0 ? { orderBy, limit, start, end: cursor.end } : undefined;
}

export function parseQuery(cursor: Cursor): QuerySyntax {
  if (cursor.take('with')) {
    const recursive = cursor.at('recursive');
    return { kind: 'with', recursive, ctes: parseCtes(cursor), body: cursor.query() };
  }
  const bare = !cursor.at('(');
  const query = parseSetOperations(cursor, ['union', 'except', 'minus'], () =>
    parseSetOperations(cursor, ['intersect'], () => parseBranch(cursor)),
  );
  const ordering = parseOrdering(cursor);
  if (!ordering) return query;
  if (query.kind === 'select' && (bare || !query.ordering)) {
    return { ...query, ordering: { ...ordering, limit: [...(query.ordering?.limit ?? []), ...ordering.limit] } };
  }
  const { start, end } = ordering;
  return { ...selectAll({ kind: 'derived', query, lateral: false, alias: NO_ALIAS, start, end }), ordering };
}
