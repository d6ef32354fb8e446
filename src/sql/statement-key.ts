import { createHash } from 'node:crypto';
import type { DialectName } from './analysis.js';
import { type Token, tokensOf } from './tokenise.js';

/** Literals that differ in each run: `run_started_at` and `invocation_id`. A bare date is part of the query. */
const PER_RUN = /\d{4}-\d\d-\d\d[ T]\d\d:\d\d[\d:.+Z-]*|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/gi;
const EPHEMERAL = '__dbt__cte__';

/** Tokens from `start` up to `end`. Wrappers come off by moving these, so that any nesting costs linear time. */
type Span = readonly [start: number, end: number];

interface Statement {
  readonly keys: readonly string[];
  /** Where each opening bracket is closed. */
  readonly closers: ReadonlyMap<number, number>;
}

function statementOf(tokens: readonly Token[]): Statement {
  const keys = tokens.map(({ key }) => key);
  const closers = new Map<number, number>();
  const opened: number[] = [];
  for (const [at, key] of keys.entries()) {
    if (key === '(') opened.push(at);
    const open = key === ')' ? opened.pop() : undefined;
    if (open !== undefined) closers.set(open, at);
  }
  return { keys, closers };
}

/** What is inside one layer of what dbt sends: `create … as (…)`, or a clustering or contract wrapper. */
function inside({ keys, closers }: Statement, [start, end]: Span): Span | undefined {
  if (start >= end) return undefined;
  if (keys[end - 1] === ';') return [start, end - 1];
  const find = (matches: (at: number) => boolean): number => {
    let at = start;
    while (at < end && !matches(at)) at++;
    return at;
  };
  if (keys[start] === 'create') {
    const as = find((at) => keys[at] === 'as' && ['(', 'select', 'with'].includes(keys[at + 1] ?? ''));
    return as < end ? [as + 1, end] : undefined;
  }
  const open = find((at) => keys[at] === '(');
  const close = closers.get(open);
  if (close === undefined || close >= end) return undefined;
  const after = keys.slice(close + 1, Math.min(close + 4, end)).join(' ');
  const clustered = keys.slice(start, open).join(' ') === 'select * from' && after === 'order by (';
  const contracted = keys[open - 1] === 'from' && after === 'as model_subq';
  return (open === start && after === '') || clustered || contracted ? [open + 1, close] : undefined;
}

/** The model's own query. dbt puts ephemeral parents at its top as CTEs, where we keep them apart. */
function ownQuery(tokens: readonly Token[]): readonly Token[] {
  const statement = statementOf(tokens);
  let span: Span = [0, tokens.length];
  for (let next = inside(statement, span); next; next = inside(statement, span)) span = next;
  const [start, end] = span;
  const { keys, closers } = statement;
  if (keys[start] !== 'with') return tokens.slice(start, end);
  let cte = start + 1;
  while (tokens[cte]?.text.toLowerCase().startsWith(EPHEMERAL)) {
    const close = closers.get(cte + 2);
    if (close === undefined) break;
    if (keys[close + 1] !== ',') return tokens.slice(close + 1, end);
    cte = close + 2;
  }
  return [...tokens.slice(start, start + 1), ...tokens.slice(cte, end)];
}

function spell({ kind, key, text }: Token): string {
  return kind === 'string' ? text.replace(PER_RUN, '?') : key || text.toLowerCase();
}

/**
 * Names a query, whether we rendered it or a warehouse ran it, in whichever database and schema. It is a digest,
 * so storing it stores no literal. Undefined for text that cannot be split into tokens, as when it was cut short.
 */
export function statementKey(sql: string, dialect: DialectName): string | undefined {
  const all = tokensOf(sql, dialect);
  if (!all?.length) return undefined;
  const tokens = ownQuery(all);
  const spelled: string[] = [];
  for (let at = 0; at < tokens.length; at++) {
    const before = tokens[at - 1]?.key;
    const isRelation = before === 'from' || before === 'join' || (before === ',' && tokens[at + 3]?.key === '.');
    if (isRelation) while (tokens[at + 1]?.key === '.') at += 2;
    const token = tokens[at];
    if (token) spelled.push(isRelation && token.kind === 'quoted' ? spell(token).replace(/^.*\./, '') : spell(token));
  }
  return createHash('sha256').update(spelled.join(' ')).digest('base64url').slice(0, 22);
}
