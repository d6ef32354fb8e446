import { type NamePart, type Token, tokensOf } from '../../sql/index.js';

/** What a statement writes, and the query inside it. */
export interface Outline {
  readonly verb: string;
  readonly target?: readonly NamePart[];
  /** The words between `create` and the name, such as `temporary` and `view`. */
  readonly modifiers: readonly string[];
  /** The target's columns, where it lists them. */
  readonly columns?: readonly string[];
  /** Absent for MERGE, UPDATE and DELETE, and for text that Snowflake cut short. */
  readonly query?: string;
  /** Every name that stands where a table may: the fallback when the query cannot be analysed. */
  readonly tables: readonly (readonly NamePart[])[];
}

const TEXT_LIMIT = 100_000;
/** Text can be cut inside a string, a name or a comment. */
const CLOSERS = ['', " '", '"', '*/', '$$'];
const BEFORE_TARGET = new Set(['overwrite', 'into', 'from', 'if', 'not', 'exists']);
const WRITES = new Set(['create', 'insert', 'merge', 'update', 'delete']);

function tokensDespiteCut(sql: string): Token[] {
  for (const closer of CLOSERS) {
    const tokens = tokensOf(sql + closer, 'snowflake');
    if (tokens) return tokens;
  }
  return [];
}

function nameAt(tokens: readonly Token[], start: number): { parts: NamePart[]; end: number } {
  const parts: NamePart[] = [];
  for (let at = start; ; at += 2) {
    // `db..orders` is in the schema PUBLIC.
    if (parts.length > 0 && tokens[at]?.key === '.') {
      parts.push({ text: '', quoted: false });
      at++;
    }
    const token = tokens[at];
    if (token?.kind !== 'word' && token?.kind !== 'quoted') return { parts: [], end: at };
    parts.push({ text: token.text, quoted: token.kind === 'quoted' });
    if (tokens[at + 1]?.key !== '.') return { parts, end: at + 1 };
  }
}

function tablesNamed(tokens: readonly Token[]): NamePart[][] {
  const ctes = new Set(
    tokens
      .filter((_, at) => tokens[at + 1]?.key === 'as' && tokens[at + 2]?.key === '(')
      .map(({ text }) => text.toLowerCase()),
  );
  const inFrom = [false];
  return tokens.flatMap(({ key }, at) => {
    if (key === '(') inFrom.push(false);
    else if (key === ')') inFrom.pop();
    else if (/^(from|select|where|group|order|qualify|set)$/.test(key)) inFrom[inFrom.length - 1] = key === 'from';
    const isExtract = tokens[at - 3]?.key === 'extract' || tokens[at - 1]?.key === 'distinct';
    const leads = (key === 'from' && !isExtract) || key === 'join' || key === 'using' || (key === ',' && inFrom.at(-1));
    if (!leads) return [];
    const { parts, end } = nameAt(tokens, at + 1);
    const only = parts.length === 1 ? parts[0]?.text.toLowerCase() : undefined;
    const isTable =
      parts.length > 0 && tokens[end]?.key !== '(' && only !== 'lateral' && only !== 'values' && !ctes.has(only ?? '');
    return isTable ? [parts] : [];
  });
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

export function outline(sql: string): Outline {
  const tokens = tokensDespiteCut(sql);
  if (tokens.at(-1)?.key === ';') tokens.pop();
  const keys = tokens.map(({ key }) => key);
  const [verb = ''] = keys;
  const tables = tablesNamed(tokens);
  const queryFrom = (at: number): string | undefined =>
    sql.length < TEXT_LIMIT && tokens[at] ? sql.slice(tokens[at].start, tokens.at(-1)?.end) : undefined;
  if (!WRITES.has(verb)) return { verb, modifiers: [], tables, query: queryFrom(0) };

  let start = verb === 'create' ? keys.findIndex((key) => key === 'table' || key === 'view') + 1 : 1;
  const modifiers = keys.slice(1, start);
  while (BEFORE_TARGET.has(keys[start] ?? '')) start++;
  const { parts, end } = nameAt(tokens, start);
  // INSERT ALL has several targets, and IDENTIFIER('…') hides its own.
  if (start === 0 || parts.length === 0 || /^(all|first|identifier)$/.test(keys[start] ?? ''))
    return { verb, modifiers, tables };

  const outer = atDepth(tokens, end, 0);
  const isListed = keys[end] === '(' && !/^(select|with|\()$/.test(keys[end + 1] ?? '');
  const afterList = isListed ? (outer[1] ?? end) + 1 : end;
  const columns = isListed
    ? atDepth(tokens.slice(0, afterList), end, 1)
        .filter((at) => at === end + 1 || keys[at - 1] === ',')
        .map((at) => tokens[at]?.text ?? '')
    : undefined;
  const as = outer.find((at) => keys[at] === 'as');
  const query = verb === 'insert' ? queryFrom(afterList) : verb === 'create' && as ? queryFrom(as + 1) : undefined;
  return { verb, target: parts, modifiers, columns, query, tables };
}
