import type { DialectName } from './analysis.js';
import { type Dialect, DIALECT } from './dialects/index.js';

export interface Token {
  readonly kind: 'word' | 'quoted' | 'string' | 'number' | 'symbol' | 'end';
  /** As written; a quoted name is without its quotes. */
  readonly text: string;
  /** What the grammar matches on: a word in lower case, or a symbol. Empty for the rest. */
  readonly key: string;
  readonly start: number;
  readonly end: number;
}

/** `certain` means that no warehouse accepts the text; otherwise the gap may be in our grammar. */
export class SqlSyntaxError extends Error {
  constructor(
    message: string,
    readonly offset: number,
    readonly certain = false,
  ) {
    super(message);
  }
}

const SPACE = /\s+/y;
const REST_OF_LINE = /[^\n\r]*/y;
const WORD = /[A-Za-z_$\u0080-\u009f\u00a1-\uffff][\w$\u0080-\u009f\u00a1-\uffff]*/y;
/** Dune's `0x` is an empty binary. */
const NUMBER =
  /0x[\da-f]+|0(?:x|b[01_]+|o[0-7_]+)\b|(?:\d+(?:_\d+)*(?:\.(?:\d+(?:_\d+)*)?)?|\.\d+)(?:e[+-]?\d+(?:_\d+)*)?/iy;
const PATH_PART = /\w+/y;
const NUMBER_SUFFIX = /(?:bd|[lsydf])\b/iy;
const SYMBOL =
  /<=>|<<?%(?!s\b|\()|%>>?|<<->>|<->|->>|#>>|!~~\*?|~~\*?|!?~\*|!~|-\|-|\?::|::|:=|=>|->|#>|<=|>=|<>|!=|==|\|\||&&|<<|@>|<@|@[@?]|\?[|&]|\*\*|\/\/|\^@|[^]/y;
const DOLLAR_QUOTE = /\$(?:[A-Za-z_]\w*)?\$/y;
const STRING_PREFIX = /^(?:[rbenx]|rb|br)$/i;

function matchEnd(pattern: RegExp, sql: string, at: number): number | undefined {
  pattern.lastIndex = at;
  return pattern.test(sql) ? pattern.lastIndex : undefined;
}

function blockCommentEnd(sql: string, start: number, nested: boolean): number {
  const marks = nested ? /\/\*|\*\//g : /\*\//g;
  marks.lastIndex = start + 2;
  for (let depth = 1; depth > 0;) {
    const mark = marks.exec(sql);
    if (!mark) throw new SqlSyntaxError('A /* comment is never closed.', start, true);
    depth += mark[0] === '/*' ? 1 : -1;
  }
  return marks.lastIndex;
}

function quoteEnd(sql: string, start: number, quote: string, backslashes: boolean): number {
  for (let at = start + quote.length; at < sql.length; at++) {
    if (backslashes && sql[at] === '\\') at++;
    else if (sql.startsWith(quote, at)) {
      if (quote.length > 1 || sql[at + 1] !== quote) return at + quote.length;
      at++;
    }
  }
  throw new SqlSyntaxError(`The quote ${quote} is never closed.`, start, true);
}

function stringEnd(sql: string, start: number, prefix: string, dialect: Dialect): number | undefined {
  const quote = sql[start];
  if (quote !== "'" && !(quote === '"' && dialect.quote === '`')) return undefined;
  const { tripleQuotes, backslashEscapes } = dialect.grammar;
  const tripled = tripleQuotes && sql.startsWith(quote.repeat(3), start);
  const escapes = backslashEscapes === 'always' || (backslashEscapes === 'unless-raw' && prefix !== 'r');
  return quoteEnd(sql, start, tripled ? quote.repeat(3) : quote, prefix === 'e' || escapes);
}

function skipEnd(sql: string, at: number, dialect: Dialect): number | undefined {
  for (const mark of dialect.grammar.lineComments) if (sql.startsWith(mark, at)) return matchEnd(REST_OF_LINE, sql, at);
  return sql.startsWith('/*', at) ? blockCommentEnd(sql, at, dialect.grammar.nestedComments) : matchEnd(SPACE, sql, at);
}

function readToken(sql: string, start: number, previous: Token | undefined, dialect: Dialect): Token {
  const upTo = (kind: Token['kind'], end: number): Token => {
    const text = sql.slice(start, end);
    return { kind, text, key: kind === 'word' ? text.toLowerCase() : kind === 'symbol' ? text : '', start, end };
  };
  const first = sql[start];
  if (first === dialect.quote || (first === '`' && !dialect.known)) {
    const end = quoteEnd(sql, start, first, false);
    return {
      kind: 'quoted',
      text: sql.slice(start + 1, end - 1).replaceAll(first + first, first),
      key: '',
      start,
      end,
    };
  }
  const tagEnd = first === '$' ? matchEnd(DOLLAR_QUOTE, sql, start) : undefined;
  if (tagEnd !== undefined) return upTo('string', quoteEnd(sql, start, sql.slice(start, tagEnd), false));

  const adjoins = previous?.end === start;
  // After a dot, a part of a path may start with a digit: `raw.2024_orders`.
  const inPath = dialect.grammar.tablePaths && adjoins && previous.key === '.';
  const wordEnd = matchEnd(WORD, sql, start) ?? (inPath ? matchEnd(PATH_PART, sql, start) : undefined);
  if (wordEnd !== undefined) {
    const word = upTo('word', wordEnd);
    if (word.key === 'u' && sql.startsWith("&'", wordEnd))
      return upTo('string', quoteEnd(sql, wordEnd + 1, "'", false));
    const prefixed = wordEnd - start <= 2 && STRING_PREFIX.test(word.key);
    const end = prefixed ? stringEnd(sql, wordEnd, word.key, dialect) : undefined;
    return end === undefined ? word : upTo('string', end);
  }
  const end = stringEnd(sql, start, '', dialect);
  if (end !== undefined) return upTo('string', end);

  const afterName =
    first === '.' &&
    adjoins &&
    (previous.kind === 'quoted' || previous.key === ']' || (previous.kind === 'word' && dialect.grammar.tablePaths));
  const numberEnd = afterName ? undefined : matchEnd(NUMBER, sql, start);
  if (numberEnd === undefined) return upTo('symbol', matchEnd(SYMBOL, sql, start) ?? sql.length);
  return upTo('number', (dialect.grammar.numberSuffixes && matchEnd(NUMBER_SUFFIX, sql, numberEnd)) || numberEnd);
}

/** Every token of `sql`, without comments. */
export function tokenise(sql: string, dialect: Dialect): Token[] {
  const tokens: Token[] = [];
  for (let at = 0; at < sql.length;) {
    const skipped = skipEnd(sql, at, dialect);
    if (skipped !== undefined) at = skipped;
    else {
      const token = readToken(sql, at, tokens.at(-1), dialect);
      tokens.push(token);
      at = token.end;
    }
  }
  return tokens;
}

/** As `tokenise`, but undefined for text that cannot be split. */
export function tokensOf(sql: string, dialect: DialectName): Token[] | undefined {
  try {
    return tokenise(sql, DIALECT[dialect]);
  } catch (error) {
    if (error instanceof SqlSyntaxError) return undefined;
    throw error;
  }
}
