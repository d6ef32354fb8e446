import { charge, chargeText, checkSize } from '../budget.js';
import { fail } from '../errors.js';
import { Dict, HostObject, Tuple, typeName, type Kwargs, type Value } from './value.js';

const SURROGATE = /[\ud800-\udfff]/;

/** A string that can be indexed by code point, as Python's are: itself, unless it has characters past the BMP. */
export function codePoints(text: string): string | string[] {
  chargeText(text.length);
  if (!SURROGATE.test(text)) return text;
  charge(text.length);
  return [...text];
}

/** A slice by code point. */
export function sliceText(text: string, start: number, end: number): string {
  const part = codePoints(text).slice(start, end);
  return typeof part === 'string' ? part : part.join('');
}

export function isTruthy(value: Value): boolean {
  if (typeof value !== 'object' || value === null) return Boolean(value);
  if (Array.isArray(value)) return value.length > 0;
  if (value.kind === 'float') return value.value !== 0;
  return (value.kind === 'host' ? value.truthy?.() : undefined) ?? sizeOf(value) !== 0;
}

/** Python's `len()`, where the value has one. */
export function sizeOf(value: Value): number | undefined {
  if (typeof value === 'string') return codePoints(value).length;
  if (typeof value !== 'object' || value === null) return undefined;
  if (Array.isArray(value)) return value.length;
  switch (value.kind) {
    case 'undefined':
      return 0;
    case 'tuple':
      return value.items.length;
    case 'dict':
      return value.size;
    case 'set':
      return value.members.size;
    case 'host':
      return value.length?.() ?? value.items?.().length;
    default:
      return undefined;
  }
}

export function isIterable(value: Value): boolean {
  return value instanceof HostObject
    ? value.items !== undefined
    : typeof value === 'string' || sizeOf(value) !== undefined;
}

/** A list is returned as it is, so that a loop sees what its body appends. */
export function iterate(value: Value): readonly Value[] {
  if (Array.isArray(value)) return value;
  if (typeof value === 'string') {
    charge(value.length);
    return [...value];
  }
  if (typeof value === 'object' && value !== null) {
    if (value.kind === 'tuple') return value.items;
    if (value.kind === 'dict') return value.keys();
    if (value.kind === 'set') return value.members.keys();
    if (value.kind === 'undefined') return [];
    if (value.kind === 'host' && value.items) return value.items();
  }
  return fail(`'${typeName(value)}' object is not iterable`);
}

/** The items in a new list, charged for. */
export function listOf(value: Value): Value[] {
  const items = iterate(value);
  charge(1 + items.length);
  return items.slice();
}

export function joinLists(left: readonly Value[], right: readonly Value[]): Value[] {
  checkSize(left.length + right.length);
  charge(1 + ((left.length + right.length) >>> 1));
  return left.concat(right);
}

export function asMapping(value: Value): Dict | undefined {
  return value instanceof Dict ? value : value instanceof HostObject ? value.asDict?.() : undefined;
}

export function pairsOf(dict: Dict): Tuple[] {
  return dict.entries().map((entry) => new Tuple(entry));
}

/** What `dict(...)` and `update(...)` do with their arguments. */
export function fillDict(dict: Dict, [source, ...extra]: readonly Value[], kwargs: Kwargs): Dict {
  if (extra.length > 0) fail('Expected at most one positional argument');
  if (source !== undefined) {
    for (const pair of asMapping(source)?.entries() ?? iterate(source).map(iterate)) {
      if (pair.length !== 2) fail(`Expected a key and a value, got ${pair.length} item(s)`);
      dict.set(pair[0] ?? null, pair[1] ?? null);
    }
  }
  for (const [key, value] of kwargs) dict.set(key, value);
  return dict;
}

/** A read-only run of items that is not a list: a range, or a dict's keys, values or items. */
export class View extends HostObject {
  constructor(
    readonly typeName: 'range' | 'dict_keys' | 'dict_values' | 'dict_items',
    private readonly contents: readonly Value[],
    /** What `repr` shows in brackets. */
    readonly shown: readonly Value[],
  ) {
    super();
  }

  attribute(): undefined {
    return undefined;
  }

  override items(): readonly Value[] {
    return this.contents;
  }
}

/** What `map`, `select` and the like give: true even when empty, without a length, and good for one pass. */
export class OnePass extends HostObject {
  readonly typeName = 'generator';
  private position = 0;

  constructor(private readonly contents: readonly Value[]) {
    super();
  }

  attribute(): undefined {
    return undefined;
  }

  next(): Value | undefined {
    return this.contents[this.position++];
  }

  override items(): readonly Value[] {
    const rest = this.contents.slice(this.position);
    this.position = this.contents.length;
    return rest;
  }

  override truthy(): boolean {
    return true;
  }

  override length(): number {
    return fail("A generator has no length. Add '| list' first");
  }
}
