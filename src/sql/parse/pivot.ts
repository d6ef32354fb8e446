import {
  type Expr,
  type From,
  type Name,
  NO_ALIAS,
  type Pivot,
  type SelectItem,
  unquoted,
  type Unpivot,
} from '../syntax.js';
import { parseAlias, parseItem } from './alias.js';
import { parseColumns } from './columns.js';
import type { Cursor } from './cursor.js';
import { COMPARISON } from './precedence.js';
import { parseOrderBy } from './window.js';

function parsePivotValues(cursor: Cursor): readonly SelectItem[] | Expr {
  const { start } = cursor;
  if (cursor.atQuery()) return { kind: 'subquery', query: cursor.query(), exists: false, start, end: cursor.end };
  if (!cursor.take('any')) return cursor.list(() => parseItem(cursor));
  return parseOrderBy(cursor) ?? cursor.literal('any');
}

const parseKept = (cursor: Cursor): Name[] | undefined =>
  cursor.take('group', 'by') ? cursor.list(() => cursor.name()) : undefined;

export function parsePivot(cursor: Cursor, input: From, start: number): Pivot {
  cursor.expect('(');
  const aggregates = cursor.listUntil('for', () => parseItem(cursor));
  const key = cursor.expression(COMPARISON);
  cursor.expect('in');
  // DuckDB can take the values from an enum.
  const values = cursor.at('(')
    ? cursor.inParentheses(() => parsePivotValues(cursor))
    : cursor.literal(`#enum ${cursor.namePart().text}`);
  const otherwise = cursor.take('default', 'on') && cursor.take('null') ? cursor.expression() : undefined;
  const groupBy = parseKept(cursor);
  cursor.expect(')');
  return {
    kind: 'pivot',
    input,
    aggregates,
    key,
    values,
    otherwise,
    groupBy,
    start,
    end: cursor.end,
    alias: parseAlias(cursor),
  };
}

/** DuckDB's `pivot sales on year using sum(fee) group by shop`, after its table. */
export function parsePivotQuery(cursor: Cursor, input: From, start: number): Pivot {
  cursor.expect('on');
  const key = cursor.expression(COMPARISON);
  const values = cursor.take('in') ? cursor.inParentheses(() => parsePivotValues(cursor)) : cursor.literal('any');
  const aggregates = cursor.take('using')
    ? cursor.list(() => parseItem(cursor))
    : [{ value: cursor.call('count', [], start), start, end: cursor.end }];
  const groupBy = parseKept(cursor);
  return { kind: 'pivot', input, aggregates, key, values, groupBy, alias: NO_ALIAS, start, end: cursor.end };
}

function parseGroups(cursor: Cursor): Unpivot['groups'] {
  const { start } = cursor;
  if (cursor.at('columns', '(')) {
    const [star] = parseColumns(cursor);
    const isPlain = star?.kind === 'star' && star.replace.length + star.rename.length + star.qualifier.length === 0;
    return isPlain && (star.ilike ?? star.regex) === undefined ? star : cursor.unsupported('This COLUMNS(…)', start);
  }
  const groups = [];
  do {
    const columns = cursor.oneOrList(() => cursor.name());
    const isLabelled = cursor.take('as') || !(cursor.atItemEnd() || cursor.atFollower());
    groups.push({ columns, label: isLabelled ? cursor.next().text : undefined });
  } while (cursor.take(',') && !cursor.at(')'));
  return groups;
}

/** DuckDB's `unpivot sales on jan, feb into name month value fee`, after its table. */
export function parseUnpivotQuery(cursor: Cursor, input: From, start: number): Unpivot {
  cursor.expect('on');
  const groups = parseGroups(cursor);
  const isNamed = cursor.take('into', 'name');
  const keyName = isNamed ? cursor.namePart() : unquoted('name');
  const valueNames =
    isNamed && cursor.takeAny('value', 'values') ? cursor.list(() => cursor.namePart()) : [unquoted('value')];
  const { end } = cursor;
  return { kind: 'unpivot', input, keepsNulls: false, valueNames, keyName, groups, start, end, alias: NO_ALIAS };
}

export function parseUnpivot(cursor: Cursor, input: From, start: number): Unpivot {
  const keepsNulls = !cursor.take('exclude', 'nulls') && cursor.take('include', 'nulls');
  cursor.expect('(');
  const valueNames = cursor.oneOrList(() => cursor.namePart());
  cursor.expect('for');
  const keyName = cursor.namePart();
  cursor.expect('in');
  const groups = cursor.inParentheses(() => parseGroups(cursor));
  cursor.expect(')');
  const { end } = cursor;
  return { kind: 'unpivot', input, keepsNulls, valueNames, keyName, groups, start, end, alias: parseAlias(cursor) };
}
