import type { Alias, Expr, From, Pivot, SelectItem, Unpivot } from '../syntax.js';
import type { Cursor } from './cursor.js';
import { COMPARISON } from './precedence.js';
import { parseOrderBy } from './window.js';

export function parseItem(cursor: Cursor): SelectItem {
  const { start } = cursor;
  const value = cursor.expression();
  return { value, alias: value.kind === 'star' ? undefined : cursor.alias(), start, end: cursor.end };
}

export function parseAlias(cursor: Cursor): Alias {
  const name = cursor.at('as', '(') && cursor.take('as') ? undefined : cursor.alias();
  if (!(name ?? cursor.peek(-1).key === 'as') || !cursor.take('(')) return { name, columns: [] };
  const columns = cursor.listUntil(')', () => {
    const column = cursor.namePart();
    // Postgres gives types here: `as t(id int, tags text[])`.
    while (!cursor.at(',') && !cursor.at(')')) {
      if (cursor.at('(')) cursor.skipParentheses();
      else cursor.next();
    }
    return column;
  });
  return { name, columns };
}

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
