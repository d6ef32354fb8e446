import type { Alias, Expr, SelectItem } from '../syntax.js';
import type { Cursor } from './cursor.js';

export function withAlias(cursor: Cursor, value: Expr, start: number): SelectItem {
  return { value, alias: value.kind === 'star' ? undefined : cursor.alias(), start, end: cursor.end };
}

export function parseItem(cursor: Cursor): SelectItem {
  const { start } = cursor;
  return withAlias(cursor, cursor.expression(), start);
}

export function parseAlias(cursor: Cursor): Alias {
  const name = cursor.at('as', '(') && cursor.take('as') ? undefined : cursor.alias();
  if (!(name ?? cursor.peek(-1).key === 'as') || !cursor.take('(')) return { name, columns: [] };
  const columns = cursor.listUntil(')', () => {
    const column = cursor.namePart();
    // Postgres gives types here: `as t(id int, tags text[])`.
    cursor.skipItem();
    return column;
  });
  return { name, columns };
}
