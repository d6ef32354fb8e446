import type { Alias, SelectItem } from '../syntax.js';
import type { Cursor } from './cursor.js';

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
