import { fail, unsupported } from '../errors.js';
import { signed } from '../values/arithmetic.js';
import { isTruthy } from '../values/collections.js';
import { method, type MethodEntry } from '../values/host.js';
import {
  expectInt,
  expectNumber,
  fixed,
  numeric,
  parseDecimal,
  parseInteger,
  roundHalfEven,
  truncate,
} from '../values/numbers.js';
import { Float, Undefined, type Value } from '../values/value.js';

function toFloat(value: Value): number | undefined {
  if (value instanceof Undefined) value.fail();
  const number = typeof value === 'string' ? parseDecimal(value) : numeric(value);
  return number === undefined ? undefined : Number(number);
}

function fileSize(bytes: number, binary: boolean): string {
  const base = binary ? 1024 : 1000;
  if (bytes < base) return bytes === 1 ? '1 Byte' : `${Math.trunc(bytes)} Bytes`;
  let power = 1;
  while (power < 8 && bytes >= base ** (power + 1)) power++;
  const prefix = (binary ? 'KMGTPEZY' : 'kMGTPEZY').charAt(power - 1);
  return `${fixed(bytes / base ** power, 1)} ${prefix}${binary ? 'iB' : 'B'}`;
}

export const NUMBER_FILTERS: Record<string, MethodEntry<Value>> = {
  abs: method([], (value) => signed(value, expectNumber(value) < 0 ? -1 : 1)),
  int: method(['default?', 'base?'], (value, [fallback = 0, base = 10]) => {
    if (typeof value === 'number' || typeof value === 'bigint') return value;
    const exact = typeof value === 'string' ? parseInteger(value, expectInt(base)) : undefined;
    if (exact !== undefined) return exact;
    const number = toFloat(value);
    return number !== undefined && Number.isFinite(number) ? truncate(number) : fallback;
  }),
  float: method(['default?'], (value, [fallback = new Float(0)]) => {
    const number = toFloat(value);
    return number === undefined ? fallback : new Float(number);
  }),
  round: method(['precision?', 'method?'], (value, [precision = 0, how = 'common']) => {
    const [number, places] = [expectNumber(value), expectInt(precision)];
    if (how === 'ceil' || how === 'floor') return new Float(Math[how](number * 10 ** places) / 10 ** places + 0);
    if (how !== 'common') fail("round's method must be 'common', 'ceil' or 'floor'");
    if (value instanceof Float) return new Float(roundHalfEven(number, places));
    if (typeof value === 'bigint' && places < 0) unsupported('Rounding an integer past 2^53 is not supported');
    return places >= 0 ? signed(value, 1) : truncate(roundHalfEven(number, places));
  }),
  filesizeformat: method(['binary?'], (value, [binary = false]) =>
    fileSize(toFloat(value) ?? fail('filesizeformat needs a number'), isTruthy(binary)),
  ),
};
