import { charge, chargeSearch, chargeText } from '../budget.js';
import { fail } from '../errors.js';
import { isIterable, iterate, View } from './collections.js';
import { numeric } from './numbers.js';
import { Dict, HostObject, Tuple, typeName, Undefined, ValueSet, type Value } from './value.js';

function sameItems(left: readonly Value[], right: readonly Value[]): boolean {
  return left.length === right.length && left.every((item, index) => equals(item, right[index] ?? null));
}

function sameEntries(left: Dict, right: Dict): boolean {
  return (
    left.size === right.size &&
    left.entries().every(([key, value]) => {
      const other = right.get(key);
      return other !== undefined && equals(value, other);
    })
  );
}

/** The members of a set, or of a dict's keys or items, which compare as sets do. */
export function setLike(value: Value): Dict | undefined {
  if (value instanceof ValueSet) return value.members;
  const isSetView = value instanceof View && (value.typeName === 'dict_keys' || value.typeName === 'dict_items');
  return isSetView ? new ValueSet(value.items()).members : undefined;
}

export function equals(left: Value, right: Value): boolean {
  if (typeof left === 'string' && typeof right === 'string') {
    chargeText(left.length === right.length ? left.length : 0);
    return left === right;
  }
  charge(1);
  if (left === right) return true;
  if (left instanceof HostObject && left.equals) return left.equals(right);
  if (right instanceof HostObject && right.equals) return right.equals(left);
  const [a, b] = [numeric(left), numeric(right)];
  if (a !== undefined && b !== undefined) return a <= b && a >= b;
  if (typeof left !== 'object' || typeof right !== 'object') return false;
  if (Array.isArray(left)) return Array.isArray(right) && sameItems(left, right);
  if (left instanceof Tuple) return right instanceof Tuple && sameItems(left.items, right.items);
  if (left instanceof Dict) return right instanceof Dict && sameEntries(left, right);
  if (left instanceof Undefined) return right instanceof Undefined;
  if (left instanceof View && right instanceof View && left.typeName === 'range') {
    return right.typeName === 'range' && sameItems(left.items(), right.items());
  }
  const [members, others] = [setLike(left), setLike(right)];
  return members !== undefined && others !== undefined && sameEntries(members, others);
}

function compareItems(left: readonly Value[], right: readonly Value[]): number {
  const index = left.findIndex((item, at) => at < right.length && !equals(item, right[at] ?? null));
  return index < 0 ? left.length - right.length : compare(left[index] ?? null, right[index] ?? null);
}

export function isSubset(left: Dict, right: Dict): boolean {
  return left.keys().every((key) => right.has(key));
}

/** Negative, zero or positive; NaN where neither comes first, as with overlapping sets. */
export function compare(left: Value, right: Value): number {
  if (typeof left === 'string' && typeof right === 'string') {
    chargeText(Math.min(left.length, right.length));
    return left < right ? -1 : left > right ? 1 : 0;
  }
  charge(1);
  const [a, b] = [numeric(left), numeric(right)];
  if (a !== undefined && b !== undefined) return a < b ? -1 : a > b ? 1 : a >= b ? 0 : NaN;
  if (Array.isArray(left) && Array.isArray(right)) return compareItems(left, right);
  if (left instanceof Tuple && right instanceof Tuple) return compareItems(left.items, right.items);
  if (left instanceof ValueSet && right instanceof ValueSet) {
    const related = isSubset(left.members, right.members) || isSubset(right.members, left.members);
    return related ? left.members.size - right.members.size : NaN;
  }
  const forward = left instanceof HostObject ? left.compare?.(right) : undefined;
  if (forward !== undefined) return forward;
  const backward = right instanceof HostObject ? right.compare?.(left) : undefined;
  if (backward !== undefined) return -backward;
  for (const side of [left, right]) if (side instanceof Undefined) side.fail();
  return fail(`Cannot order '${typeName(left)}' and '${typeName(right)}'`);
}

export function contains(container: Value, item: Value): boolean {
  if (typeof container === 'string') {
    if (typeof item !== 'string') fail(`'in <string>' needs a string on its left, not ${typeName(item)}`);
    chargeSearch(container, item);
    return container.includes(item);
  }
  charge(1);
  if (container instanceof Dict) return container.has(item);
  if (container instanceof ValueSet) return container.members.has(item);
  if (container instanceof HostObject && container.contains) return container.contains(item);
  if (!isIterable(container)) fail(`Cannot look in a value of type '${typeName(container)}'`);
  return iterate(container).some((candidate) => equals(candidate, item));
}

export const COMPARISONS = {
  '==': equals,
  '!=': (left, right) => !equals(left, right),
  '<': (left, right) => compare(left, right) < 0,
  '<=': (left, right) => compare(left, right) <= 0,
  '>': (left, right) => compare(left, right) > 0,
  '>=': (left, right) => compare(left, right) >= 0,
  in: (left, right) => contains(right, left),
  'not in': (left, right) => !contains(right, left),
} satisfies Record<string, (left: Value, right: Value) => boolean>;

/** A stable sort, in either direction. */
export function sortBy<T>(items: readonly T[], keyOf: (item: T) => Value, reverse: boolean): T[] {
  charge(items.length);
  const keyed = items.map((item) => ({ item, key: keyOf(item) }));
  keyed.sort((a, b) => (reverse ? compare(b.key, a.key) : compare(a.key, b.key)));
  return keyed.map(({ item }) => item);
}
