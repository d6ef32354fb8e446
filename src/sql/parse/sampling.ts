import type { Expr } from '../syntax.js';
import type { Cursor } from './cursor.js';

/** What stands before `as of`. */
function takeVersion(cursor: Cursor): boolean {
  if (cursor.take('for', 'system')) return cursor.take('time');
  const words = ['system_time', 'system_version', 'version', 'timestamp'];
  return words.some((word) => cursor.take('for', word) || (cursor.at(word, 'as') && cursor.take(word)));
}

/** Sampling and time travel, as text. */
export function parseSampling(cursor: Cursor): string | undefined {
  const { position } = cursor;
  if (!cursor.atFollower()) return undefined;
  if (cursor.takeAny('sample', 'tablesample')) {
    if (!cursor.at('(')) cursor.next();
    cursor.skipParentheses();
    if (cursor.takeAny('seed', 'repeatable')) cursor.skipParentheses();
  } else if (cursor.takeAny('at', 'before', 'changes', 'end')) cursor.skipParentheses();
  else if (takeVersion(cursor)) {
    cursor.expect('as', 'of');
    cursor.expression();
  } else return undefined;
  return cursor.textSince(position);
}

/** DuckDB's `using sample 10% (system, 7)`, as a condition on the rows of the whole FROM. */
export function parseUsingSample(cursor: Cursor): Expr | undefined {
  const { start, position } = cursor;
  if (!cursor.take('using', 'sample')) return undefined;
  if (cursor.next().kind === 'number') cursor.takeAny('%', 'percent', 'rows');
  if (cursor.at('(')) cursor.skipParentheses();
  if (cursor.take('repeatable')) cursor.skipParentheses();
  return cursor.call('#sample', [cursor.literal(cursor.textSince(position + 1))], start);
}
