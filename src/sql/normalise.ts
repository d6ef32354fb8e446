import type { DialectName } from './analysis.js';
import { DIALECT } from './dialects.js';
import { SqlSyntaxError, type Token, tokenise } from './tokenise.js';

/** SQL without comments, layout or the case of unquoted words. Text that cannot be split comes back whole. */
export function normaliseSql(sql: string, dialect: DialectName): string {
  let tokens: Token[];
  try {
    tokens = tokenise(sql, DIALECT[dialect]);
  } catch (error) {
    if (error instanceof SqlSyntaxError) return sql;
    throw error;
  }
  // The keys of `payload:Customer.Id` keep their case.
  let inPath = false;
  return tokens
    .map((token, i) => {
      const before = tokens[i - 1]?.key;
      if (token.kind === 'word') inPath = before === ':' || (before === '.' && (inPath || tokens[i - 2]?.key === ']'));
      return token.kind === 'word' && !inPath ? token.key : sql.slice(token.start, token.end);
    })
    .join(' ');
}
