import type { Expr, From, Pivot, SelectItem, Unpivot } from '../syntax.js';
import { parseAlias, parseItem } from './alias.js';
import type { Cursor } from './cursor.js';
import { COMPARISON } from './precedence.js';
import { parseOrderBy } from './window.js';

function parsePivotValues(cursor: Cursor): readonly SelectItem[] | Expr {
  const { start } = cursor;
  if (cursor.atQuery()) return { kind: 'subquery', query: cursor.query(), exists: false, start, end: cursor.end };
  if (!cursor.take('any')) return cursor.list(() => parseItem(cursor));
  return parseOrderBy(cursor) ?? cursor.literal('any');
}

export function parsePivot(cursor: Cursor, input: From, start: number): Pivot {
  cursor.expect('(');
  const aggregates = cursor.list(() => parseItem(cursor));
  cursor.expect('for');
  const key = cursor.expression(COMPARISON);
  cursor.expect('in');
  const values = cursor.inParentheses(() => parsePivotValues(cursor));
  const otherwise = cursor.take('default', 'on') && cursor.take('null') ? cursor.expression() : undefined;
  cursor.expect(')');
  return {
    kind: 'pivot',
    input,
    aggregates,
    key,
    values,
    otherwise,
    start,
    end: cursor.end,
    alias: parseAlias(cursor),
  };
}

export function parseUnpivot(cursor: Cursor, input: From, start: number): Unpivot {
  const keepsNulls = !cursor.take('exclude', 'nulls') && cursor.take('include', 'nulls');
  cursor.expect('(');
  const valueNames = cursor.oneOrList(() => cursor.namePart());
  cursor.expect('for');
  const keyName = cursor.namePart();
  cursor.expect('in');
  cursor.expect('(');
  const groups = cursor.listUntil(')', () => {
    const columns = cursor.oneOrList(() => cursor.name());
    cursor.take('as');
    return { columns, label: cursor.at(',') || cursor.at(')') ? undefined : cursor.next().text };
  });
  cursor.expect(')');
  const { end } = cursor;
  return { kind: 'unpivot', input, keepsNulls, valueNames, keyName, groups, start, end, alias: parseAlias(cursor) };
}
