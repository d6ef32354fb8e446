import type { DialectName } from './analysis.js';
import type { Span } from './syntax.js';
import { tokensOf } from './tokenise.js';

/** SQL without comments, layout or the case of unquoted words. Text that cannot be split comes back whole. */
export function normaliseSql(sql: string, dialect: DialectName): string {
  const tokens = tokensOf(sql, dialect);
  if (!tokens) return sql;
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

/** Where the plain `'…'` strings of `sql` are; none if it cannot be split. */
export function stringLiterals(sql: string, dialect: DialectName): Span[] {
  return (tokensOf(sql, dialect) ?? []).filter(({ kind, text }) => kind === 'string' && text.startsWith("'"));
}
