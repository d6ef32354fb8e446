import type { DialectName } from '../analysis.js';
import { words } from '../dialects.js';
import type { Cursor } from './cursor.js';

const CONTINUATIONS = words('precision varying unsigned');
const EVERYWHERE = { integer: 'int', 'character varying': 'varchar', bool: 'boolean' };
const POSTGRES = { ...EVERYWHERE, int4: 'int', int8: 'bigint', decimal: 'numeric', float8: 'double precision' };

/** Spellings of one type. `text` and `varchar` are one in Snowflake, but not in Redshift. */
const SYNONYMS: Record<DialectName, Readonly<Record<string, string>>> = {
  snowflake: {
    ...EVERYWHERE,
    string: 'varchar',
    text: 'varchar',
    bigint: 'int',
    smallint: 'int',
    decimal: 'number',
    numeric: 'number',
    double: 'float',
    'double precision': 'float',
    real: 'float',
    datetime: 'timestamp_ntz',
  },
  bigquery: { ...EVERYWHERE, int64: 'int', bigint: 'int', decimal: 'numeric' },
  databricks: { ...EVERYWHERE, long: 'bigint', decimal: 'numeric' },
  postgres: POSTGRES,
  redshift: POSTGRES,
  duckdb: { ...POSTGRES, string: 'varchar', text: 'varchar', double: 'double precision' },
};

function skipAngles(cursor: Cursor): void {
  let depth = 0;
  do {
    const { key } = cursor.next();
    if (key === '<') depth++;
    else if (key === '>') depth--;
  } while (depth > 0);
}

/** A type, in one spelling: `number ( 10 , 2 )`. */
export function parseType(cursor: Cursor): string {
  const from = cursor.position;
  cursor.name();
  while (CONTINUATIONS.has(cursor.peek().key)) cursor.next();
  const written = cursor.textSince(from);
  const synonyms = SYNONYMS[cursor.dialect.name];
  const base = Object.hasOwn(synonyms, written) ? synonyms[written] : written;

  const detail = cursor.position;
  if (cursor.at('<') && ['array', 'struct', 'map', 'range'].includes(written)) skipAngles(cursor);
  else if (cursor.at('(')) cursor.skipParentheses();
  if (cursor.take('with', 'time') || cursor.take('without', 'time')) cursor.expect('zone');
  else if (cursor.take('with', 'local') && !cursor.take('time', 'zone')) cursor.fail('time zone');
  if (written === 'interval') while (cursor.takeAny('year', 'month', 'day', 'hour', 'minute', 'second', 'to'));
  // In BigQuery's `array<int64>[]`, the brackets are the value.
  if (cursor.dialect.name !== 'bigquery') while (cursor.take('[', ']'));
  return `${base} ${cursor.textSince(detail)}`.trim();
}
