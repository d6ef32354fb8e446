/** DuckDB's COLUMNS, where it stands for a list of columns. Inside an expression it repeats that, which is not followed. */
import { bareStar, type Expr } from '../syntax.js';
import type { Cursor } from './cursor.js';

/** The patterns that JavaScript reads as RE2 does. */
const SIMPLE = /^(?:[\w ^$|.()*+?-]|\\[dw._]|\[\^?[\w-]+\])*$/;

function isQuickPattern(pattern: string): boolean {
  // Each repeat or group multiplies the ways to match a name, and a repeated group does so without bound.
  const ways = pattern.match(/[*+?(]/g)?.length ?? 0;
  if (pattern.length > 200 || !SIMPLE.test(pattern) || ways > 3 || /\)[*+]|\(\?/.test(pattern)) return false;
  try {
    RegExp(pattern);
    return true;
  } catch {
    return false;
  }
}

const textOf = (expr: Expr): string | undefined =>
  expr.kind === 'literal' ? /^'([^']*)'$/.exec(expr.text)?.[1] : undefined;

/** A star, or the names of `columns(['a', 'b'])`. */
export function parseColumns(cursor: Cursor): Expr[] {
  const { start } = cursor;
  const refuse = (): never => cursor.unsupported('COLUMNS(…), except of a star, a list or a simple pattern,', start);
  cursor.expect('columns');
  const picked = cursor.inParentheses(() => cursor.expression());
  if (picked.kind === 'star') return [picked];
  if (picked.kind === 'call' && picked.name === '#array') {
    return picked.args.map((name) => {
      const parts = [{ text: textOf(name) ?? refuse(), quoted: true }];
      return { kind: 'name', parts, start: name.start, end: name.end };
    });
  }
  const regex = textOf(picked);
  return regex !== undefined && isQuickPattern(regex) ? [{ ...bareStar(picked), regex }] : refuse();
}

/** `*columns(…)`, among the arguments of a call or the items of a list. */
export const parseUnpacked = (cursor: Cursor): Expr[] | undefined =>
  cursor.at('*', 'columns') && cursor.take('*') ? parseColumns(cursor) : undefined;
