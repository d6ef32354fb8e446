import { wordSet } from '../words.js';
import type { Cursor } from './cursor.js';

const CONTINUATIONS = wordSet('precision varying unsigned');

function skipAngles(cursor: Cursor): void {
  let depth = 0;
  do {
    const { key } = cursor.next();
    if (key === '<') depth++;
    else if (key === '>') depth--;
  } while (depth > 0);
}

/** `int[]`, or the standard's `int array` */
function takeDimension(cursor: Cursor): boolean {
  return cursor.take('[', ']') || (cursor.at('array', ')') && cursor.take('array'));
}

/** A type, in one spelling: `number ( 10 , 2 )`. */
export function parseType(cursor: Cursor): string {
  const from = cursor.position;
  cursor.name();
  while (CONTINUATIONS.has(cursor.peek().key)) cursor.next();
  const written = cursor.textSince(from);
  const { synonyms } = cursor.dialect.types;
  const base = Object.hasOwn(synonyms, written) ? synonyms[written] : written;

  const detail = cursor.position;
  if (cursor.at('<') && ['array', 'struct', 'map', 'range'].includes(written)) skipAngles(cursor);
  else if (cursor.at('(')) cursor.skipParentheses();
  if (cursor.take('with', 'time') || cursor.take('without', 'time')) cursor.expect('zone');
  else if (cursor.take('with', 'local') && !cursor.take('time', 'zone')) cursor.fail('time zone');
  if (written === 'interval') while (cursor.takeAny('year', 'month', 'day', 'hour', 'minute', 'second', 'to'));
  // In `array<int64>[]`, the brackets are the value.
  if (!cursor.dialect.grammar.typedConstructors) while (takeDimension(cursor));
  return `${base} ${cursor.textSince(detail)}`.trim();
}
