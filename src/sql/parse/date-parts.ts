import type { Expr } from '../syntax.js';
import { wordSet } from '../words.js';
import type { Cursor } from './cursor.js';

const PARTS =
  wordSet(`y yy yyy yyyy yr yrs year years mm mon mons month months d dd day days dayofmonth dayofweek weekday
  dow dw dayofweekiso weekday_iso dow_iso dw_iso dayofyear yearday doy dy w wk week weeks weekofyear woy wy weekiso
  week_iso weekofyeariso weekofyear_iso isoweek isoyear isodow q qtr qtrs quarter quarters yearofweek yearofweekiso h hh
  hr hrs hour hours m mi min mins minute minutes s sec secs second seconds ms msec millisecond milliseconds us usec
  microsecond microseconds ns nsec nanosec nsecond nanosecond nanoseconds nanosecs nseconds epoch epoch_second
  epoch_seconds epoch_millisecond epoch_milliseconds epoch_microsecond epoch_microseconds epoch_nanosecond
  epoch_nanoseconds timezone_hour tzh timezone_minute tzm decade decades century centuries millennium millenniums millennia mil mils c cent
  cents dec decs millisec millisecs millisecon msecs msecond mseconds microsec microsecs usecs usecond useconds timezone`);

const PART_FIRST = wordSet(`dateadd datediff date_add date_diff date_part datepart date_trunc timeadd timediff
  timestampadd timestampdiff extract pgdate_part`);
const PART_LAST = wordSet(`date_trunc datetime_trunc timestamp_trunc time_trunc date_diff datetime_diff timestamp_diff
  time_diff last_day`);

export const isDatePart = (key: string): boolean => PARTS.has(key);

function takesPartAt(cursor: Cursor, functionName: string, index: number): boolean {
  if (functionName === 'extract' && index === 0) return true;
  switch (cursor.dialect.functions.bareDateParts) {
    case 'none':
      return false;
    case 'last':
      return PART_LAST.has(functionName) && index === (functionName.endsWith('_diff') ? 2 : 1);
    case 'first':
    case 'first-of-three':
      if (index > 0) return index === 1 && (functionName === 'last_day' || functionName === 'trunc');
      return (
        PART_FIRST.has(functionName) &&
        (cursor.dialect.functions.bareDateParts === 'first' || hasThreeArguments(cursor))
      );
  }
}

function hasThreeArguments(cursor: Cursor): boolean {
  let commas = 0;
  for (let ahead = 0; cursor.peek(ahead).key !== ')' && cursor.peek(ahead).kind !== 'end'; ahead++) {
    if (cursor.peek(ahead).key === '(') ahead = cursor.closing(ahead);
    else if (cursor.peek(ahead).key === ',') commas++;
  }
  return commas === 2;
}

/** The `day` of `dateadd(day, 1, x)`, which is no column even where a column has that name. */
export function parseDatePart(cursor: Cursor, functionName: string, index: number): Expr | undefined {
  if (!takesPartAt(cursor, functionName, index)) return undefined;
  const { kind, text, start } = cursor.peek();
  const after = cursor.peek(1).key;
  const part = (kind === 'string' ? text.slice(1, -1) : text).toLowerCase();
  if (part === 'week' && after === '(' && cursor.dialect.functions.bareDateParts === 'last') {
    cursor.next();
    return cursor.literal(`'week ${cursor.skipParentheses()}'`, start);
  }
  if (after !== 'from' && !(isDatePart(part) && (after === ',' || after === ')'))) return undefined;
  cursor.next();
  return cursor.literal(`'${part}'`);
}
