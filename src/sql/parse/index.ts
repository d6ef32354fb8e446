import type { Dialect } from '../dialects/index.js';
import type { QuerySyntax } from '../syntax.js';
import { SqlSyntaxError, type Token, tokenise } from '../tokenise.js';
import { Cursor } from './cursor.js';
import { parseExpression } from './expression.js';
import { parseQuery } from './query.js';

function checkParentheses(tokens: readonly Token[]): void {
  const open: Token[] = [];
  for (const token of tokens) {
    if (token.key === '(') open.push(token);
    else if (token.key === ')' && !open.pop()) throw new SqlSyntaxError('A ) closes nothing.', token.start, true);
  }
  const unclosed = open.at(-1);
  if (unclosed) throw new SqlSyntaxError('A ( is never closed.', unclosed.start, true);
}

/** Parses one query, or throws `SqlSyntaxError`. */
export function parse(sql: string, dialect: Dialect): QuerySyntax {
  const tokens = tokenise(sql, dialect);
  if (tokens.length === 0) throw new SqlSyntaxError('There is no SQL, only comments or white space.', 0);
  checkParentheses(tokens);
  const cursor = new Cursor(sql, tokens, dialect, { expression: parseExpression, query: parseQuery });
  const query = cursor.query();
  while (cursor.take(';'));
  if (cursor.peek().kind !== 'end') cursor.fail('the end of the query');
  return query;
}
