import { type DialectName, tokensOf } from '../../sql/index.js';

export interface InnerQuery {
  readonly sql: string;
  /** What its columns are called in the target: their own names, these by position, or we cannot tell. */
  readonly targets: 'same' | 'unknown' | readonly string[];
}

/** The query in a lone SELECT, CREATE … AS, INSERT or MERGE … USING (…). */
export function innerQuery(sql: string, dialect: DialectName): InnerQuery | undefined {
  const tokens = (tokensOf(sql, dialect) ?? []).filter(({ kind }) => kind !== 'end');
  while (tokens.at(-1)?.key === ';') tokens.pop();
  const keys = tokens.map(({ key }) => key);
  if (keys.length === 0 || keys.includes(';')) return undefined;

  const startsQuery = (at: number): boolean =>
    ['select', 'with'].includes(keys[at] ?? '') ||
    (keys[at] === '(' && ['select', 'with'].includes(keys[at + 1] ?? ''));
  const text = (from: number, to = keys.length - 1): string => sql.slice(tokens[from]?.start, tokens[to]?.end);
  if (startsQuery(0)) return { sql: text(0), targets: 'same' };

  const start = keys.findIndex((_, at) => startsQuery(at) && (keys[0] !== 'create' || keys[at - 1] === 'as'));
  if (start < 0) return undefined;
  const open = keys.indexOf('(');
  const listed = open >= 0 && open < start ? tokens.slice(open + 1, keys.indexOf(')', open)) : undefined;
  const isPlainList = listed?.every(({ key }, at) => (key === ',') === (at % 2 === 1));
  // The list after PARTITION, CLUSTER BY or OPTIONS names no output columns.
  const followsName = !['partition', 'by', 'options', 'tblproperties', 'with'].includes(keys[open - 1] ?? '');
  const names = isPlainList && listed?.filter(({ key }) => key !== ',').map((token) => token.text.toLowerCase());

  switch (keys[0]) {
    case 'create':
      return { sql: text(start), targets: listed && followsName ? names || 'unknown' : 'same' };
    case 'insert':
      return keys.slice(0, start).includes('values')
        ? undefined
        : { sql: text(start), targets: (followsName && names) || 'unknown' };
    case 'merge': {
      let depth = 0;
      const end = keys.findIndex(
        (key, at) => at >= start && (depth += Number(key === '(') - Number(key === ')')) === 0,
      );
      const isOnlyQuery = keys[start - 1] === 'using' && !keys.includes('select', end);
      return isOnlyQuery ? { sql: text(start, end), targets: 'unknown' } : undefined;
    }
    default:
      return undefined;
  }
}
