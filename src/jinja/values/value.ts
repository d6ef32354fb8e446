import { charge, chargeText, checkSize, type Budget } from '../budget.js';
import { fail, UndefinedError } from '../errors.js';
import type { Variance } from '../variance.js';

/**
 * Everything a template can hold. `null` is None, an array is a list, and `number` is always an int
 * (`bigint` only past 2^53): wrap other numbers in `Float`, or use `fromJson`.
 */
export type Value =
  | null
  | boolean
  | number
  | bigint
  | string
  | Value[]
  | Undefined
  | Float
  | Tuple
  | ValueSet
  | Dict
  | Namespace
  | Callable
  | HostObject;

export type Kwargs = ReadonlyMap<string, Value>;
export const NO_KWARGS: Kwargs = new Map();

/** What a callable sees of the session that called it. */
export interface Runtime {
  readonly budget: Budget;
  readonly variance: Variance<Value>;
  /** Whether attributes, items and calls of an undefined value are undefined too, instead of errors. */
  readonly lenient: boolean;
  /** The host's value for a name that a template in `file` did not set. */
  global(name: string, file: string): Value | undefined;
  hostFilter(name: string): Callable | undefined;
  /** Told of each call of a macro made by `defineMacro`. */
  macroCalled(name: string, file: string): void;
}

export class Undefined {
  readonly kind = 'undefined';

  /** `owner` is the type that lacked `name`, when it was an attribute or item. */
  constructor(
    readonly name: string,
    readonly owner?: string,
  ) {}

  fail(): never {
    throw new UndefinedError(this.name, this.owner);
  }
}

export class Float {
  readonly kind = 'float';
  constructor(readonly value: number) {}
}

export class Tuple {
  readonly kind = 'tuple';
  constructor(readonly items: readonly Value[]) {}
}

export class Namespace {
  readonly kind = 'namespace';
  readonly attributes = new Map<string, Value>();
}

export type Invoke = (args: readonly Value[], kwargs: Kwargs, runtime: Runtime) => Value;

/** A function or macro. `hostFunction` builds one with named parameters. */
export class Callable {
  readonly kind = 'callable';
  constructor(
    readonly name: string,
    readonly invoke: Invoke,
  ) {}
}

export type ArithmeticOperator = '+' | '-' | '*' | '/' | '//' | '%' | '**';

/** An object of the host's. A template reaches only what these methods hand out. */
export abstract class HostObject {
  readonly kind = 'host';
  /** The Python class name, for messages. */
  abstract readonly typeName: string;
  /** `object.name`, and `object['name']` where `item` has no answer. `undefined` means there is none. */
  abstract attribute(name: string): Value | undefined;
  /** `object[key]`, and `object.key` where `attribute` has no answer. */
  item?(key: Value): Value | undefined;
  /** `object(...)`. */
  call?(args: readonly Value[], kwargs: Kwargs, runtime: Runtime): Value;
  /** Iteration; also slices, and the default for `length`, `in` and truth. */
  items?(): readonly Value[];
  length?(): number;
  contains?(item: Value): boolean;
  truthy?(): boolean;
  /** Python's `str()`; `repr` is the fallback. */
  text?(): string;
  repr?(): string;
  /** `==`, with the object on either side. The default is identity. */
  equals?(other: Value): boolean;
  /** Objects that are equal must give the same key, to meet in a dict or set. */
  hashKey?(): string;
  /** Negative, zero or positive; `undefined` if the two have no order. */
  compare?(other: Value): number | undefined;
  /** `reversed` is true when the object is the right operand. */
  arithmetic?(operator: ArithmeticOperator, other: Value, reversed: boolean): Value | undefined;
  /** Makes it a mapping: for `is mapping`, `**object`, `dict(object)` and JSON. */
  asDict?(): Dict;
  /** Called when a template tests it with `is`. */
  inspected?(): void;
  /** `format(object, spec)`. */
  format?(spec: string): string;
}

export function typeName(value: Value): string {
  if (value === null) return 'NoneType';
  if (typeof value === 'string') return 'str';
  if (typeof value === 'boolean') return 'bool';
  if (typeof value !== 'object') return 'int';
  if (Array.isArray(value)) return 'list';
  if (value.kind === 'host') return value.typeName;
  return value.kind === 'callable' ? 'function' : value.kind === 'undefined' ? 'Undefined' : value.kind;
}

const identities = new WeakMap<object, number>();
let identityCount = 0;

/** V8 hashes a longer string by its length alone, so a look-up may compare it with every key. */
const LONGEST_HASHED = 16_383;

/** Equal values get one key. A leading NUL marks the keys that are not the string itself. */
function hashKey(value: Value): string {
  if (typeof value === 'string') return value.charCodeAt(0) === 0 ? `\0s${value}` : value;
  if (value === null) return '\0None';
  if (typeof value !== 'object') return `\0n${typeof value === 'boolean' ? Number(value) : value}`;
  if (Array.isArray(value) || value.kind === 'dict' || value.kind === 'set') {
    return fail(`unhashable type: '${typeName(value)}'`);
  }
  if (value.kind === 'float') return `\0n${value.value}`;
  if (value.kind === 'undefined') return '\0Undefined';
  if (value.kind === 'tuple') {
    let key = '\0t';
    for (const item of value.items) {
      const part = hashKey(item);
      charge(4 + (part.length >>> 4));
      key += `${part.length}:${part}`;
      checkSize(key.length);
    }
    return key;
  }
  if (value.kind === 'host' && value.hashKey) return `\0h${value.hashKey()}`;
  if (!identities.has(value)) identities.set(value, identityCount++);
  return `\0o${identities.get(value)}`;
}

/** A Python dict: any hashable key, in insertion order. */
export class Dict {
  readonly kind = 'dict';
  private readonly byHash = new Map<string, Value>();
  /** The keys that differ from their hash. */
  private originals: Map<string, Value> | undefined;

  constructor(entries?: Iterable<readonly [Value, Value]>) {
    if (entries) for (const [key, value] of entries) this.set(key, value);
  }

  get size(): number {
    return this.byHash.size;
  }

  get(key: Value): Value | undefined {
    return this.byHash.get(this.hash(key));
  }

  has(key: Value): boolean {
    return this.byHash.has(this.hash(key));
  }

  set(key: Value, value: Value): void {
    const hash = this.hash(key);
    charge(hash === key ? 2 : 10);
    if (hash !== key && !this.byHash.has(hash)) (this.originals ??= new Map()).set(hash, key);
    this.byHash.set(hash, value);
  }

  delete(key: Value): boolean {
    const hash = this.hash(key);
    this.originals?.delete(hash);
    return this.byHash.delete(hash);
  }

  clear(): void {
    this.byHash.clear();
    this.originals = undefined;
  }

  keys(): Value[] {
    charge(this.size);
    const { originals } = this;
    const hashes = [...this.byHash.keys()];
    return originals ? hashes.map((hash) => (originals.has(hash) ? (originals.get(hash) ?? null) : hash)) : hashes;
  }

  values(): Value[] {
    charge(this.size);
    return [...this.byHash.values()];
  }

  entries(): [Value, Value][] {
    const values = this.values();
    return this.keys().map((key, index) => [key, values[index] ?? null]);
  }

  private hash(key: Value): string {
    const hash = hashKey(key);
    if (hash.length > 64) chargeText(hash.length);
    if (hash.length > LONGEST_HASHED) charge(this.size * (hash.length >>> 8));
    return hash;
  }
}

/** A Python set. It keeps insertion order, so output never varies between runs. */
export class ValueSet {
  readonly kind = 'set';
  readonly members = new Dict();

  constructor(items: Iterable<Value> = []) {
    for (const item of items) this.members.set(item, null);
  }
}
