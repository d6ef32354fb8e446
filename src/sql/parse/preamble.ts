/** Trino's `with session` and `with function`, which stand before the whole query. */
import { NO_ALIAS, type QuerySyntax, selectAll } from '../syntax.js';
import type { Cursor } from './cursor.js';

/** Neither a setting nor a routine can hold a query, so the first one ends them. */
function atQueryStart(cursor: Cursor): boolean {
  if (cursor.at('with')) return !['time', '('].includes(cursor.peek(1).key);
  return !cursor.at('from') && !cursor.at('(', 'from') && cursor.atQuery();
}

/** Takes one of the two, and returns its text and the functions that it defines. */
function takeClause(cursor: Cursor, word: string): { text: string; names: string[] } | undefined {
  if (!cursor.at('with', word) || !cursor.atName(2) || cursor.peek(2).key === 'as') return undefined;
  const { position } = cursor;
  const names: string[] = [];
  cursor.next();
  while (!atQueryStart(cursor)) {
    if (cursor.at('(')) cursor.skipParentheses();
    else if (cursor.next().key === 'function' && cursor.peek(1).key === '(') names.push(cursor.peek().text);
  }
  return { text: cursor.textSince(position), names };
}

export function parsePreamble(cursor: Cursor, parseQuery: () => QuerySyntax): QuerySyntax {
  const { start } = cursor;
  const session = takeClause(cursor, 'session');
  // A setting such as the time zone can change any row or value.
  const where = session && cursor.call('#session', [cursor.literal(session.text)], start);
  const functions = takeClause(cursor, 'function');
  // One may call another, so each call depends on them all.
  for (const name of functions?.names ?? []) {
    for (const spelling of [name, name.toLowerCase()]) cursor.inlineFunctions.set(spelling, functions?.text ?? '');
  }
  const query = parseQuery();
  if (!where) return query;
  return { ...selectAll({ kind: 'derived', query, lateral: false, alias: NO_ALIAS, start, end: cursor.end }), where };
}
