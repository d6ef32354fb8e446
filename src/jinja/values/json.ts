import { charge, joinText, repeatText } from '../budget.js';
import { fail } from '../errors.js';
import { asMapping, isIterable, iterate } from './collections.js';
import { sortBy } from './compare.js';
import { chargeInt, floatText, parseInteger, intTooLarge } from './numbers.js';
import { replaceEach, toText } from './text.js';
import {
  Callable,
  Dict,
  Float,
  HostObject,
  Namespace,
  Tuple,
  typeName,
  Undefined,
  ValueSet,
  type Value,
} from './value.js';

export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };

const VALUE_CLASSES = [Dict, Float, Tuple, ValueSet, Namespace, Callable, HostObject, Undefined];

function isValueObject(data: object): data is Extract<Value, { kind: string }> {
  return VALUE_CLASSES.some((type) => data instanceof type);
}

export function fromJson(data: unknown): Value {
  if (typeof data === 'string' || typeof data === 'boolean') return data;
  if (typeof data === 'number') return Number.isSafeInteger(data) ? data + 0 : new Float(data);
  if (typeof data === 'bigint') return Number.isSafeInteger(Number(data)) ? Number(data) : data;
  if (typeof data !== 'object' || data === null) return null;
  if (Array.isArray(data)) return data.map(fromJson);
  if (isValueObject(data)) return data;
  if (data instanceof Date) return data.toISOString();
  const entries: [unknown, unknown][] =
    data instanceof Map ? [...(data as Map<unknown, unknown>)] : Object.entries(data);
  return new Dict(
    entries.filter(([, item]) => item !== undefined).map(([key, item]) => [fromJson(key), fromJson(item)]),
  );
}

export function toJson(value: Value): Json {
  charge(typeof value === 'string' ? 1 + (value.length >>> 4) : 4);
  if (typeof value === 'bigint') return Number(value);
  if (typeof value !== 'object' || value === null) return value;
  if (value instanceof Float) return value.value;
  if (value instanceof Undefined) return null;
  const mapping = value instanceof Namespace ? new Dict(value.attributes) : asMapping(value);
  if (mapping) return Object.fromEntries(mapping.entries().map(([key, item]) => [toText(key), toJson(item)]));
  return isIterable(value) ? iterate(value).map(toJson) : toText(value);
}

export interface DumpOptions {
  readonly sortKeys?: boolean;
  readonly indent?: number | string;
}

export function unicodeEscape(unit: string): string {
  return `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

function dumpScalar(value: Value): string {
  if (typeof value === 'string') return replaceEach(JSON.stringify(value), /[\u007f-\uffff]/g, unicodeEscape);
  if (value instanceof Float) return Number.isFinite(value.value) ? floatText(value.value) : String(value.value);
  if (typeof value === 'object' && value !== null)
    fail(`An object of type ${typeName(value)} is not JSON serializable`);
  return String(typeof value === 'bigint' ? chargeInt(value) : value);
}

export function jsonDumps(root: Value, { sortKeys = false, indent }: DumpOptions = {}): string {
  const unit = typeof indent === 'number' ? repeatText(' ', indent) : indent;
  const wrap = (open: string, parts: string[], close: string, depth: number) => {
    if (unit === undefined || parts.length === 0) return open + joinText(parts, ', ') + close;
    const margin = `\n${repeatText(unit, depth)}`;
    return open + margin + unit + joinText(parts, `,${margin}${unit}`) + margin + close;
  };
  const dump = (value: Value, depth: number): string => {
    charge(6);
    if (Array.isArray(value) || value instanceof Tuple) {
      return wrap(
        '[',
        iterate(value).map((item) => dump(item, depth + 1)),
        ']',
        depth,
      );
    }
    const entries = asMapping(value)?.entries();
    if (!entries) return dumpScalar(value);
    const members = (sortKeys ? sortBy(entries, ([key]) => key, false) : entries).map(
      ([key, item]) => `${dumpScalar(typeof key === 'string' ? key : dumpScalar(key))}: ${dump(item, depth + 1)}`,
    );
    return wrap('{', members, '}', depth);
  };
  return dump(root, 0);
}

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    return fail(`Invalid JSON: ${String(error).replace('SyntaxError: ', '')}`);
  }
}

function untag(data: unknown): Value {
  charge(4);
  if (typeof data === 'string') {
    const body = data.slice(1);
    if (data.startsWith('s')) return body;
    return /[.eE]/.test(body) ? new Float(Number(body)) : (parseInteger(body, 10) ?? intTooLarge());
  }
  if (Array.isArray(data)) return data.map(untag);
  if (typeof data !== 'object' || data === null) return fromJson(data);
  return new Dict(Object.entries(data).map(([key, item]) => [key.slice(1), untag(item)]));
}

/** `JSON.parse` reorders numeric keys and reads 1.0 as 1, so strings and numbers are tagged before it sees them. */
export function jsonLoads(text: string): Value {
  charge(text.length >>> 1);
  parseJson(text);
  return untag(
    parseJson(
      text.replace(STRING_OR_NUMBER, (token) => (token.startsWith('"') ? `"s${token.slice(1)}` : `"n${token}"`)),
    ),
  );
}
