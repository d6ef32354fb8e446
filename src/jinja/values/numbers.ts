import { charge } from '../budget.js';
import { fail, overLimit } from '../errors.js';
import { Float, typeName, type Value } from './value.js';

/** Python's own limit on printing an int. */
export const MAX_INT_DIGITS = 4300;
const INT_CEILING = 10n ** BigInt(MAX_INT_DIGITS);
const SAFE = BigInt(Number.MAX_SAFE_INTEGER);

export function intTooLarge(): never {
  return overLimit(`A number grew past ${MAX_INT_DIGITS} digits`);
}

/** An int is a `number` whenever one can hold it. */
export function narrow(int: bigint): number | bigint {
  if (int >= -SAFE && int <= SAFE) return Number(int);
  return int < INT_CEILING && int > -INT_CEILING ? int : intTooLarge();
}

/** Charges for work on an int, which grows with its length. */
export function chargeInt(int: bigint): bigint {
  charge(Number.isFinite(Number(int)) ? 10 : 3000);
  return int;
}

/** The value of a bool, int or float. */
export function numeric(value: Value): number | bigint | undefined {
  if (typeof value === 'number' || typeof value === 'bigint') return value;
  if (typeof value === 'boolean') return Number(value);
  return value instanceof Float ? value.value : undefined;
}

export function expectInt(value: Value): number {
  const number = value instanceof Float ? undefined : numeric(value);
  return Number(number ?? fail(`Expected an integer, not ${typeName(value)}`));
}

export function optionalInt(value: Value | undefined, fallback: number): number {
  return value === undefined || value === null ? fallback : expectInt(value);
}

export function expectNumber(value: Value): number {
  return Number(numeric(value) ?? fail(`Expected a number, not ${typeName(value)}`));
}

/** A key written in a path or a field, where digits alone are an index. */
export function indexOrName(text: string): number | string {
  return /^\d+$/.test(text) ? Number(text) : text;
}

export function truncate(number: number): number | bigint {
  return Number.isFinite(number)
    ? narrow(BigInt(Math.trunc(number)))
    : fail(`Cannot convert ${floatText(number)} to an integer`);
}

/** Python writes at least two digits of exponent. */
export function padExponent(text: string): string {
  return text.replace(/e([+-])(\d)$/, 'e$10$2');
}

export function floatText(number: number): string {
  if (!Number.isFinite(number)) return Number.isNaN(number) ? 'nan' : number > 0 ? 'inf' : '-inf';
  if (number === 0) return Object.is(number, -0) ? '-0.0' : '0.0';
  const size = Math.abs(number);
  if (size >= 1e16 || size < 1e-4) return padExponent(number.toExponential());
  return Number.isInteger(number) ? `${number}.0` : String(number);
}

/** A non-negative number to so many places. Unlike `toFixed`, an exact tie goes to the even digit. */
export function fixed(size: number, places: number): string {
  charge(40);
  if (places > 100) return fixed(size, 100) + '0'.repeat(places - 100);
  if (size >= 1e21) return BigInt(size).toString() + (0).toFixed(places).slice(1);
  const exact = size.toFixed(100);
  const cut = exact.length - 100 + places;
  const down = exact.slice(0, places === 0 ? cut - 1 : cut);
  return /^50*$/.test(exact.slice(cut)) && Number(down.at(-1)) % 2 === 0 ? down : size.toFixed(places);
}

export function roundHalfEven(number: number, places: number): number {
  if (!Number.isFinite(number) || places > 100) return number;
  if (places < -308) return 0;
  if (places < 0) return roundHalfEven(number / 10 ** -places, 0) * 10 ** -places;
  return Math.sign(number) * Number(fixed(Math.abs(number), places));
}

const PREFIXES = new Map(Object.entries({ '0b': 2, '0o': 8, '0x': 16 }));

/** Python's `int(text, base)`. */
export function parseInteger(text: string, base: number): number | bigint | undefined {
  if (text.length > MAX_INT_DIGITS) return undefined;
  charge(text.length);
  const [, sign, body] = /^([+-]?)([\da-z]+(?:_[\da-z]+)*)$/.exec(text.trim().toLowerCase()) ?? [];
  if (!body) return undefined;
  const prefixed = PREFIXES.get(body.slice(0, 2));
  const radix = base || (prefixed ?? 10);
  let int = 0n;
  for (const char of body.slice(prefixed === radix ? 2 : 0).replaceAll('_', '')) {
    const digit = parseInt(char, radix);
    if (Number.isNaN(digit)) return undefined;
    int = chargeInt(int * BigInt(radix) + BigInt(digit));
  }
  return narrow(sign === '-' ? -int : int);
}

/** Python's `float(text)`. */
export function parseDecimal(text: string): number | undefined {
  charge(text.length);
  const plain = text
    .trim()
    .toLowerCase()
    .replace(/(?<=\d)_(?=\d)/g, '');
  if (/^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/.test(plain)) return Number(plain);
  if (/^[+-]?inf(?:inity)?$/.test(plain)) return plain.startsWith('-') ? -Infinity : Infinity;
  return /^[+-]?nan$/.test(plain) ? NaN : undefined;
}
