import { createHash } from 'node:crypto';
import type { DialectName } from './analysis.js';
import { tokensOf } from './normalise.js';
import type { Token } from './tokenise.js';

/** Literals that differ in each run: `run_started_at` and `invocation_id`. A bare date is part of the query. */
const PER_RUN = /\d{4}-\d\d-\d\d[ T]\d\d:\d\d[\d:.+Z-]*|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/gi;
const EPHEMERAL = '__dbt__cte__';

function closing(tokens: readonly Token[], open: number): number {
  let depth = 0;
  return tokens.findIndex(({ key }, at) => at >= open && (depth += key === '(' ? 1 : key === ')' ? -1 : 0) === 0);
}

/** The model's own query inside what dbt sends: `create … as (…)`, with any clustering or contract wrapper. */
function unwrap(tokens: readonly Token[]): readonly Token[] {
  const keys = tokens.map(({ key }) => key);
  if (keys.at(-1) === ';') return unwrap(tokens.slice(0, -1));
  if (keys[0] === 'create') {
    const start = keys.findIndex((key, at) => key === 'as' && ['(', 'select', 'with'].includes(keys[at + 1] ?? ''));
    return start < 0 ? tokens : unwrap(tokens.slice(start + 1));
  }
  const open = keys.indexOf('(');
  const close = open < 0 ? -1 : closing(tokens, open);
  if (close < 0) return tokens;
  const after = keys.slice(close + 1, close + 4).join(' ');
  const clustered = keys.slice(0, open).join(' ') === 'select * from' && after === 'order by (';
  const wrapped = (open === 0 && after === '') || clustered || (keys[open - 1] === 'from' && after === 'as model_subq');
  return wrapped ? unwrap(tokens.slice(open + 1, close)) : tokens;
}

/** dbt puts ephemeral parents at the top as CTEs, where we keep them apart. */
function withoutEphemerals(tokens: readonly Token[]): readonly Token[] {
  const [first, name] = tokens;
  if (first?.key !== 'with' || !name?.text.toLowerCase().startsWith(EPHEMERAL)) return tokens;
  const close = closing(tokens, 3);
  if (close < 0) return tokens;
  return tokens[close + 1]?.key === ','
    ? withoutEphemerals([first, ...tokens.slice(close + 2)])
    : tokens.slice(close + 1);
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
  const tokens = withoutEphemerals(unwrap(all));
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
