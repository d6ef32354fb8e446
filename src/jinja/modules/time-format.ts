import { charge } from '../budget.js';
import { fail, unsupported } from '../errors.js';
import { replaceEach, repr } from '../values/text.js';
import {
  DAY,
  dayOfYear,
  DEFAULT_FIELDS,
  digits,
  fieldsOf,
  floorDivide,
  isoCalendar,
  offsetText,
  parseOffset,
  SECOND,
  wallOf,
  weekday,
} from './calendar.js';
import type { Placement } from './zone.js';

const MONTHS = 'January February March April May June July August September October November December'.split(' ');
const WEEKDAYS = 'Monday Tuesday Wednesday Thursday Friday Saturday Sunday'.split(' ');
const SHORTHANDS = new Map(
  Object.entries({
    '%F': '%Y-%m-%d',
    '%T': '%H:%M:%S',
    '%X': '%H:%M:%S',
    '%R': '%H:%M',
    '%D': '%m/%d/%y',
    '%x': '%m/%d/%y',
    '%c': '%a %b %e %H:%M:%S %Y',
    '%h': '%b',
  }),
);

function expandShorthands(format: string): string {
  return replaceEach(format, /%[^]/g, (directive) => SHORTHANDS.get(directive) ?? directive);
}

export function strftime(format: string, wall: bigint, placement: Placement | undefined): string {
  const { year, month, day, hour, minute, second, microsecond } = fieldsOf(wall);
  const instant = wall - (placement?.offset ?? 0n);
  const week = (daysIntoWeek: number) => digits(Math.floor((dayOfYear(wall) + 7 - daysIntoWeek) / 7), 2);
  const directives: Record<string, () => string | number | bigint | undefined> = {
    Y: () => year,
    y: () => digits(year % 100, 2),
    m: () => digits(month, 2),
    d: () => digits(day, 2),
    e: () => String(day).padStart(2),
    H: () => digits(hour, 2),
    I: () => digits(hour % 12 || 12, 2),
    M: () => digits(minute, 2),
    S: () => digits(second, 2),
    f: () => digits(microsecond, 6),
    p: () => (hour < 12 ? 'AM' : 'PM'),
    B: () => MONTHS[month - 1],
    b: () => MONTHS[month - 1]?.slice(0, 3),
    A: () => WEEKDAYS[weekday(wall)],
    a: () => WEEKDAYS[weekday(wall)]?.slice(0, 3),
    w: () => (weekday(wall) + 1) % 7,
    u: () => weekday(wall) + 1,
    j: () => digits(dayOfYear(wall) + 1, 3),
    U: () => week((weekday(wall) + 1) % 7),
    W: () => week(weekday(wall)),
    G: () => isoCalendar(wall)[0],
    V: () => digits(isoCalendar(wall)[1], 2),
    s: () => floorDivide(wall, SECOND),
    z: () => (placement ? offsetText(placement.offset, '') : ''),
    Z: () => placement?.zone.abbreviationAt(instant) ?? '',
    '%': () => '%',
  };
  charge(30);
  // A key of one character cannot name anything on Object.prototype.
  return replaceEach(expandShorthands(format), /%-?[^]/g, (directive) => {
    const text = String(directives[directive.slice(-1)]?.() ?? directive);
    return directive.length === 3 ? text.replace(/^[0 ]+(?=\d)/, '') : text;
  });
}

const namePattern = (names: readonly string[], length?: number) =>
  new RegExp(names.map((name) => name.slice(0, length)).join('|'), 'iy');
const READERS = new Map(
  Object.entries({
    '%Y': /\d{4}/y,
    '%y': /\d\d/y,
    '%m': /1[0-2]|0?[1-9]/y,
    '%d': /3[01]|[12]\d|[0 ]?[1-9]/y,
    '%j': /\d{1,3}/y,
    '%H': /2[0-3]|[01]?\d/y,
    '%I': /1[0-2]|0?[1-9]/y,
    '%M': /[0-5]?\d/y,
    '%S': /[0-5]?\d/y,
    '%f': /\d{1,6}/y,
    '%p': /[ap]m/iy,
    '%z': /Z|[+-]\d\d:?\d\d/y,
    '%Z': /UTC|GMT/iy,
    '%B': namePattern(MONTHS),
    '%b': namePattern(MONTHS, 3),
    '%A': namePattern(WEEKDAYS),
    '%a': namePattern(WEEKDAYS, 3),
  }),
);

/** The text that each directive of the format matched. */
function readDirectives(text: string, format: string): Map<string, string> {
  const mismatch = () => fail(`The time ${repr(text)} does not match the format ${repr(format)}`);
  const found = new Map<string, string>();
  let at = 0;
  charge(text.length + 4 * format.length);
  for (const [part] of expandShorthands(format).matchAll(/%[^]|\s+|[^]/g)) {
    const reader = part.trim() === '' ? /\s+/y : READERS.get(part);
    if (reader) {
      reader.lastIndex = at;
      const [matched] = reader.exec(text) ?? mismatch();
      found.set(part, matched);
      at += matched.length;
    } else if (part.length > 1 && part !== '%%') unsupported(`strptime does not support ${part}`);
    else if (text.charAt(at++).toLowerCase() !== part.charAt(0).toLowerCase()) mismatch();
  }
  return at === text.length ? found : mismatch();
}

export function strptime(text: string, format: string): { wall: bigint; offset: bigint | undefined } {
  const found = readDirectives(text, format);
  const number = (directive: string) => (found.has(directive) ? Number(found.get(directive)) : undefined);
  const shortYear = number('%y');
  const monthName = (found.get('%B') ?? found.get('%b') ?? 'jan').toLowerCase();
  const wall = wallOf({
    year: number('%Y') ?? (shortYear === undefined ? DEFAULT_FIELDS.year : shortYear + (shortYear < 69 ? 2000 : 1900)),
    month: number('%m') ?? MONTHS.findIndex((name) => name.toLowerCase().startsWith(monthName)) + 1,
    day: number('%d') ?? 1,
    hour: number('%H') ?? ((number('%I') ?? 0) % 12) + (found.get('%p')?.toLowerCase() === 'pm' ? 12 : 0),
    minute: number('%M') ?? 0,
    second: number('%S') ?? 0,
    microsecond: Number((found.get('%f') ?? '').padEnd(6, '0')),
  });
  const offset = found.get('%z');
  const ordinal = number('%j');
  return {
    wall: ordinal === undefined ? wall : wall + BigInt(ordinal - 1 - dayOfYear(wall)) * DAY,
    offset: offset === undefined ? undefined : parseOffset(offset),
  };
}
