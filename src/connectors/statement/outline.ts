import { type DialectName, type NamePart, type Token, tokensOf } from '../../sql/index.js';
import { nameAt, tablesNamed } from './tables.js';

export interface InnerQuery {
  readonly sql: string;
  readonly dialect: DialectName;
  /** What its columns are called in the target: their own names, these by position, or we cannot tell. */
  readonly targets: 'same' | 'unknown' | readonly string[];
}

/** What a statement writes, and the query inside it. */
export interface StatementOutline {
  readonly verb: string;
  readonly target?: readonly NamePart[];
  /** The words between `create` and the name, such as `temporary` and `view`. */
  readonly modifiers: readonly string[];
  /** That of a lone SELECT, CREATE … AS, INSERT or MERGE … USING (…), unless the text is too long. */
  readonly query?: InnerQuery;
  /** The fallback when the query cannot be analysed. */
  readonly tables: readonly (readonly NamePart[])[];
}

/** In characters. Snowflake cuts text here, and the work is done in the server's process, so it must stay short. */
const TEXT_LIMIT = 100_000;
/** Text can be cut inside a string, a name or a comment. */
const CLOSERS = ['', " '", '"', '*/', '$$'];
const BEFORE_TARGET = new Set(['overwrite', 'into', 'table', 'from', 'if', 'not', 'exists']);
const WRITES = new Set(['create', 'insert', 'merge', 'update', 'delete']);

function tokensDespiteCut(sql: string, dialect: DialectName): Token[] {
  for (const closer of CLOSERS) {
    const tokens = tokensOf(sql + closer, dialect);
    if (tokens) return tokens.filter(({ kind }) => kind !== 'end');
  }
  return [];
}

/** The positions from `start` on that are inside `depth` brackets. */
function atDepth(tokens: readonly Token[], start: number, depth: number): number[] {
  let open = 0;
  return tokens.flatMap(({ key }, at) => {
    if (at < start) return [];
    if (key === ')') open--;
    const here = open;
    if (key === '(') open++;
    return here === depth ? [at] : [];
  });
}

function startsQuery(tokens: readonly Token[], start: number): boolean {
  let at = start;
  while (tokens[at]?.key === '(') at++;
  return tokens[at]?.key === 'select' || tokens[at]?.key === 'with';
}

/** The names in the column list that opens at `open`, each of which may be followed by a type or a comment. */
function columnList(tokens: readonly Token[], open: number): string[] | undefined {
  if (tokens[open]?.key !== '(' || startsQuery(tokens, open)) return undefined;
  const [, close] = atDepth(tokens, open, 0);
  return atDepth(tokens.slice(0, close), open, 1)
    .filter((at) => at === open + 1 || tokens[at - 1]?.key === ',')
    .map((at) => tokens[at]?.text.toLowerCase() ?? '');
}

interface Found extends Pick<InnerQuery, 'targets'> {
  readonly tokens: readonly Token[];
}

/** The query of a statement that writes, whose target's name ends before `end`. */
function queryOfWrite(verb: string, tokens: readonly Token[], end: number): Found | undefined {
  const outer = atDepth(tokens, end, 0);
  const firstQuery = (after?: string): number | undefined =>
    outer.find((at) => (after === undefined || tokens[at - 1]?.key === after) && startsQuery(tokens, at));
  const listed = columnList(tokens, end);
  if (verb === 'create') {
    const start = firstQuery('as');
    // A list may follow the rest of a name like BigQuery's `my-project.sales.orders`.
    const unlisted = tokens[end]?.key === '-' ? 'unknown' : 'same';
    return start === undefined ? undefined : { tokens: tokens.slice(start), targets: listed ?? unlisted };
  }
  if (verb === 'insert') {
    const start = firstQuery();
    if (start === undefined || outer.some((at) => at < start && tokens[at]?.key === 'values')) return undefined;
    return { tokens: tokens.slice(start), targets: listed ?? 'unknown' };
  }
  const start = verb === 'merge' ? firstQuery('using') : undefined;
  if (start === undefined) return undefined;
  const after = (outer.find((at) => at > start) ?? start) + 1;
  const isOnlyQuery = !tokens.slice(after).some(({ key }) => key === 'select');
  return isOnlyQuery ? { tokens: tokens.slice(start, after), targets: 'unknown' } : undefined;
}

export function outline(sql: string, dialect: DialectName): StatementOutline {
  const tokens = tokensDespiteCut(sql, dialect);
  while (tokens.at(-1)?.key === ';') tokens.pop();
  const keys = tokens.map(({ key }) => key);
  const [verb = ''] = keys;
  const tables = tablesNamed(tokens);
  const queryOf = (found: Found | undefined): InnerQuery | undefined =>
    found && sql.length < TEXT_LIMIT && !keys.includes(';')
      ? { sql: sql.slice(found.tokens[0]?.start, found.tokens.at(-1)?.end), dialect, targets: found.targets }
      : undefined;
  if (!WRITES.has(verb)) {
    const query = startsQuery(tokens, 0) ? queryOf({ tokens, targets: 'same' }) : undefined;
    return { verb, modifiers: [], tables, query };
  }

  let start = verb === 'create' ? keys.findIndex((key) => key === 'table' || key === 'view') + 1 : 1;
  const modifiers = keys.slice(1, start);
  while (BEFORE_TARGET.has(keys[start] ?? '')) start++;
  const { parts, end } = nameAt(tokens, start);
  // INSERT ALL has several targets, and IDENTIFIER('…') hides its own.
  if (start === 0 || parts.length === 0 || /^(all|first|identifier)$/.test(keys[start] ?? ''))
    return { verb, modifiers, tables };
  return { verb, target: parts, modifiers, tables, query: queryOf(queryOfWrite(verb, tokens, end)) };
}
