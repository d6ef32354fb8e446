import { splitName } from '../names.js';
import { type Name, NO_ALIAS, type Select, selectAll, unquoted } from '../syntax.js';
import { type Cursor, RESERVED } from './cursor.js';

/** `my-project` and `events_*` are several tokens with no space between them. */
function parseTablePath(cursor: Cursor): Name {
  const { start } = cursor.next();
  while (cursor.adjoins && /^[\w.*-]*$/.test(cursor.peek().key)) cursor.next();
  return {
    kind: 'name',
    parts: splitName(cursor.sql.slice(start, cursor.end), cursor.dialect.name),
    start,
    end: cursor.end,
  };
}

export function parseTableName(cursor: Cursor): Name {
  const { start, key, kind } = cursor.peek();
  // Redshift's temporary tables
  if (cursor.atName(1) && cursor.take('#'))
    return { kind: 'name', parts: [unquoted(`#${cursor.next().text}`)], start, end: cursor.end };
  if (RESERVED.has(key) || !cursor.atName()) cursor.fail('a table', kind === 'end' || cursor.atReserved());
  if (cursor.dialect.grammar.tablePaths) return parseTablePath(cursor);
  const name = cursor.name();
  if (!cursor.take('.', '.')) return name;
  return { ...name, parts: [...name.parts, unquoted('public'), cursor.namePart()], end: cursor.end };
}

/** All of the table that is named next. */
export function selectFromTable(cursor: Cursor): Select {
  const name = parseTableName(cursor);
  return selectAll({ kind: 'table', name, alias: NO_ALIAS, start: name.start, end: name.end });
}
