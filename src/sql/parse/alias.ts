import type { Alias, Expr, SelectItem } from '../syntax.js';
import type { Cursor } from './cursor.js';

export function withAlias(cursor: Cursor, value: Expr, start: number): SelectItem {
  return { value, alias: value.kind === 'star' ? undefined : cursor.alias(), start, end: cursor.end };
}

export function parseItem(cursor: Cursor): SelectItem {
  const { start } = cursor;
  return withAlias(cursor, cursor.expression(), start);
}

/** After a function, Postgres takes types too: `as t(id int, tags text[])`. With `typed`, they are passed over. */
export function parseAlias(cursor: Cursor, typed = false): Alias {
  const name = cursor.at('as', '(') && cursor.take('as') ? undefined : cursor.alias();
  if (!(name ?? cursor.peek(-1).key === 'as') || !cursor.take('(')) return { name, columns: [] };
  const columns = cursor.listUntil(')', () => {
    const column = cursor.namePart();
    if (typed) cursor.skipItem();
    return column;
  });
  return { name, columns };
}
