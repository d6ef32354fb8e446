import { charge } from '../budget.js';
import { fail } from '../errors.js';

/** In microseconds. */
export const SECOND = 1_000_000n;
export const MINUTE = 60n * SECOND;
export const DAY = 86_400n * SECOND;

export function floorDivide(a: bigint, b: bigint): bigint {
  return b === 0n ? fail('Division by zero') : (a - (((a % b) + b) % b)) / b;
}

export function digits(number: number, width: number): string {
  return String(number).padStart(width, '0');
}

export const FIELD_NAMES = ['year', 'month', 'day', 'hour', 'minute', 'second', 'microsecond'] as const;
export type Fields = Readonly<Record<(typeof FIELD_NAMES)[number], number>>;
export const DEFAULT_FIELDS: Fields = { year: 1900, month: 1, day: 1, hour: 0, minute: 0, second: 0, microsecond: 0 };

/** A wall-clock reading is held as microseconds since 1970-01-01 00:00 on that clock. */
export function fieldsOf(wall: bigint): Fields {
  charge(20);
  const seconds = floorDivide(wall, SECOND);
  const date = new Date(Number(seconds) * 1000);
  const year = date.getUTCFullYear();
  if (!(year >= 1 && year <= 9999)) fail('The date is out of range');
  return {
    year,
    month: date.getUTCMonth() + 1,
    day: date.getUTCDate(),
    hour: date.getUTCHours(),
    minute: date.getUTCMinutes(),
    second: date.getUTCSeconds(),
    microsecond: Number(wall - seconds * SECOND),
  };
}

export function wallOf(fields: Fields): bigint {
  const date = new Date(0);
  date.setUTCFullYear(fields.year, fields.month - 1, fields.day);
  const millis = date.setUTCHours(fields.hour, fields.minute, fields.second);
  if (Number.isNaN(millis)) fail('The date is out of range');
  const wall = BigInt(millis) * 1000n + BigInt(fields.microsecond);
  const actual = fieldsOf(wall);
  const overflowed = FIELD_NAMES.findLast((name) => actual[name] !== fields[name]);
  return overflowed ? fail(`The ${overflowed} is out of range`) : wall;
}

export function dayNumber(wall: bigint): number {
  return Number(floorDivide(wall, DAY));
}

/** Monday is 0. */
export function weekday(wall: bigint): number {
  return (((dayNumber(wall) + 3) % 7) + 7) % 7;
}

/** 1 January is 0. */
export function dayOfYear(wall: bigint): number {
  return dayNumber(wall) - dayNumber(wallOf({ ...DEFAULT_FIELDS, year: fieldsOf(wall).year }));
}

export function isoCalendar(wall: bigint): [year: number, week: number, day: number] {
  const thursday = wall + BigInt(3 - weekday(wall)) * DAY;
  return [fieldsOf(thursday).year, Math.floor(dayOfYear(thursday) / 7) + 1, weekday(wall) + 1];
}

export function offsetText(offset: bigint, separator: string): string {
  const minutes = Math.abs(Number(offset / MINUTE));
  return `${offset < 0n ? '-' : '+'}${digits(Math.floor(minutes / 60), 2)}${separator}${digits(minutes % 60, 2)}`;
}

/** Reads `Z`, `+01`, `+0100` or `+01:00`. */
export function parseOffset(text: string): bigint {
  const [, sign = '+', hours = '0', minutes = '0'] = /([+-])(\d\d):?(\d\d)?/.exec(text) ?? [];
  return BigInt(`${sign}${Number(hours) * 60 + Number(minutes)}`) * MINUTE;
}
