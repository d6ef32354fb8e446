import { charge } from '../budget.js';
import { fail } from '../errors.js';
import { asMapping, codePoints, iterate, OnePass, View } from '../values/collections.js';
import { convert, formatValue } from '../values/format.js';
import { variadic, methodTable, type Method } from '../values/host.js';
import { indexOrName, optionalInt } from '../values/numbers.js';
import { replaceEach, toText } from '../values/text.js';
import {
  Callable,
  Dict,
  HostObject,
  type Invoke,
  type Kwargs,
  Namespace,
  type Runtime,
  Tuple,
  typeName,
  Undefined,
  type Value,
  ValueSet,
} from '../values/value.js';
import { DICT_METHODS, LIST_METHODS, SET_METHODS, TUPLE_METHODS } from './collection-methods.js';
import { STRING_METHODS } from './string-methods.js';

// These live here because a field such as `{0.name}` reads attributes.
const FORMAT_METHODS = methodTable<string>({
  format: variadic((text, args, kwargs) => formatFields(text, args, new Dict(kwargs), getItem)),
  format_map: variadic((text, [named = null]) => formatFields(text, [], named, getItem)),
});

const FIELD = /\{\{|\}\}|\{[^{}]*(?:\{[^{}]*\}[^{}]*)*\}|[{}]/g;
const FIELD_PARTS = /^\{([^.[!:]*)((?:\.[^.[!:]+|\[[^\]]+\])*)(?:!([rsa]))?(?::([^]*))?\}$/;

/** Python's `str.format`. `step` follows one `.name` or `[key]` of a field. */
function formatFields(
  template: string,
  args: readonly Value[],
  named: Value,
  step: (owner: Value, key: Value) => Value,
): string {
  let automatic = 0;
  const fill = (field: string): string => {
    if (field === '{{' || field === '}}') return field.charAt(0);
    charge(10 + field.length);
    const [, head = '', path = '', conversion, spec = ''] =
      FIELD_PARTS.exec(field) ?? fail(`Bad field '${field}' in a format string. Double a brace to print it`);
    const key = head === '' ? automatic++ : indexOrName(head);
    let value = typeof key === 'number' ? args[key] : asMapping(named)?.get(key);
    if (value === undefined) fail(`The format string needs the argument '${key}'`);
    for (const [, name, index = ''] of path.matchAll(/\.([^.[]+)|\[([^\]]+)\]/g))
      value = step(value, name ?? indexOrName(index));
    return formatValue(conversion ? convert(value, conversion) : value, replaceEach(spec, FIELD, fill));
  };
  return replaceEach(template, FIELD, fill);
}

function bind<Self>(method: Method<Self> | undefined, self: Self): Invoke | undefined {
  return method && ((args, kwargs, runtime) => method(self, args, kwargs, runtime));
}

/** A method of one of Python's own types. */
export function findMethod(self: Value, name: string): Invoke | undefined {
  if (typeof self === 'string') return bind(STRING_METHODS.get(name) ?? FORMAT_METHODS.get(name), self);
  if (Array.isArray(self)) return bind(LIST_METHODS.get(name), self);
  if (self instanceof Dict) return bind(DICT_METHODS.get(name), self);
  if (self instanceof Tuple) return bind(TUPLE_METHODS.get(name), self);
  return self instanceof ValueSet ? bind(SET_METHODS.get(name), self) : undefined;
}

/** Python's `getattr`, which never looks at items. */
export function ownAttribute(owner: Value, name: string): Value | undefined {
  if (owner instanceof HostObject) return owner.attribute(name);
  if (owner instanceof Namespace) return owner.attributes.get(name);
  if (owner instanceof Callable) return name === 'name' ? owner.name : undefined;
  const method = findMethod(owner, name);
  return method && new Callable(name, method);
}

function ownItem(owner: Value, key: Value): Value | undefined {
  if (owner instanceof Dict) {
    return Array.isArray(key) || key instanceof Dict || key instanceof ValueSet ? undefined : owner.get(key);
  }
  if (owner instanceof HostObject && owner.item) return owner.item(key);
  if (typeof key !== 'number' && typeof key !== 'boolean') return undefined;
  if (typeof owner === 'string') return codePoints(owner).at(Number(key));
  return isSequence(owner) ? iterate(owner).at(Number(key)) : undefined;
}

function isSequence(value: Value): boolean {
  if (value instanceof View) return value.typeName === 'range';
  if (value instanceof HostObject) return value.items !== undefined && !(value instanceof OnePass);
  return Array.isArray(value) || value instanceof Tuple;
}

function missing(owner: Value, key: Value, lenient: boolean): Undefined {
  if (owner instanceof Undefined) return lenient ? owner : owner.fail();
  return new Undefined(toText(key), typeName(owner));
}

export function getAttribute(owner: Value, name: string, lenient = false): Value {
  charge(1);
  const attribute = ownAttribute(owner, name);
  const found = attribute === undefined ? ownItem(owner, name) : attribute;
  return found === undefined ? missing(owner, name, lenient) : found;
}

export function getItem(owner: Value, key: Value, lenient = false): Value {
  charge(1);
  const item = ownItem(owner, key);
  const found = item === undefined && typeof key === 'string' ? ownAttribute(owner, key) : item;
  return found === undefined ? missing(owner, key, lenient) : found;
}

function slice<T>(items: ArrayLike<T>, [start, stop, stride]: readonly Value[]): T[] {
  const step = optionalInt(stride, 1) || fail('The step of a slice cannot be zero');
  const [lowest, highest] = step > 0 ? [0, items.length] : [-1, items.length - 1];
  const place = (bound: Value | undefined, fallback: number) => {
    const index = optionalInt(bound, fallback);
    return Math.min(highest, Math.max(lowest, index < 0 ? index + items.length : index));
  };
  const result: T[] = [];
  const end = place(stop, step * Infinity);
  for (let index = place(start, -step * Infinity); (end - index) * step > 0; index += step) {
    const item = items[index];
    if (item !== undefined) result.push(item);
  }
  charge(result.length);
  return result;
}

export function getSlice(owner: Value, bounds: readonly Value[], lenient: boolean): Value {
  if (typeof owner === 'string') {
    const chars = codePoints(owner);
    if (typeof chars !== 'string' || bounds[2] !== null) return slice(chars, bounds).join('');
    return chars.slice(optionalInt(bounds[0], 0), optionalInt(bounds[1], Infinity));
  }
  if (owner instanceof Undefined) return lenient ? owner : owner.fail();
  if (!isSequence(owner)) fail(`A '${typeName(owner)}' cannot be sliced`);
  const items = slice(iterate(owner), bounds);
  return owner instanceof Tuple ? new Tuple(items) : items;
}

export function callValue(callee: Value, args: readonly Value[], kwargs: Kwargs, runtime: Runtime): Value {
  charge(2);
  if (callee instanceof Callable) return callee.invoke(args, kwargs, runtime);
  if (callee instanceof HostObject && callee.call) return callee.call(args, kwargs, runtime);
  if (callee instanceof Undefined) return runtime.lenient ? callee : callee.fail();
  return fail(`'${typeName(callee)}' object is not callable`);
}
