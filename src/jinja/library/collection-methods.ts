import { charge, checkSize } from '../budget.js';
import { fail, unsupported } from '../errors.js';
import { fillDict, isTruthy, iterate, listOf, pairsOf, View } from '../values/collections.js';
import { equals, isSubset, sortBy } from '../values/compare.js';
import { method, methodTable, variadic, type MethodEntry } from '../values/host.js';
import { expectInt, optionalInt } from '../values/numbers.js';
import { repr } from '../values/text.js';
import { Callable, Dict, NO_KWARGS, Tuple, ValueSet, type Value } from '../values/value.js';

function indexOf(items: readonly Value[], item: Value, start = 0, stop = Infinity): number {
  const [from = 0, to = 0] = [start, stop].map((bound) => (bound < 0 ? bound + items.length : bound));
  charge(items.length >>> 2);
  const index = items.findIndex((candidate, at) => at >= from && at < to && equals(candidate, item));
  return index < 0 ? fail(`${repr(item)} is not in the list`) : index;
}

const SEARCHES: Record<string, MethodEntry<Value>> = {
  index: method(['value', 'start?', 'stop?'], (self, [item, start, stop]) =>
    indexOf(iterate(self), item, optionalInt(start, 0), optionalInt(stop, Infinity)),
  ),
  count: method(['value'], (self, [item]) => iterate(self).filter((candidate) => equals(candidate, item)).length),
};

function removeAt(list: Value[], index: number): Value {
  if (index >= list.length || index < -list.length) fail('The list has no item at that index');
  charge(index === -1 ? 1 : list.length >>> 4);
  return list.splice(index, 1)[0] ?? null;
}

export const TUPLE_METHODS = methodTable<Tuple>(SEARCHES);

export const LIST_METHODS = methodTable<Value[]>({
  ...SEARCHES,
  append: method(['object'], (list, [item]) => {
    checkSize(list.push(item));
    return null;
  }),
  extend: method(['iterable'], (list, [items]) => {
    for (const item of listOf(items)) checkSize(list.push(item));
    return null;
  }),
  insert: method(['index', 'object'], (list, [index, item]) => {
    charge(list.length >>> 4);
    list.splice(expectInt(index), 0, item);
    return null;
  }),
  pop: method(['index?'], (list, [index]) => removeAt(list, optionalInt(index, -1))),
  remove: method(['value'], (list, [item]) => {
    removeAt(list, indexOf(list, item));
    return null;
  }),
  clear: method([], (list) => {
    list.length = 0;
    return null;
  }),
  copy: method([], listOf),
  reverse: method([], (list) => {
    charge(list.reverse().length);
    return null;
  }),
  sort: method(['key?', 'reverse?'], (list, [key = null, reverse = false], runtime) => {
    if (key !== null && !(key instanceof Callable)) unsupported('The key of sort() must be a function or macro');
    const sorted = sortBy(list, (item) => (key ? key.invoke([item], NO_KWARGS, runtime) : item), isTruthy(reverse));
    sorted.forEach((item, index) => (list[index] = item));
    return null;
  }),
});

function view(type: View['typeName'], items: Value[]): View {
  return new View(type, items, [items]);
}

function popLast(dict: Dict): [Value, Value] {
  const entry = dict.entries().at(-1) ?? fail('There is nothing to pop');
  dict.delete(entry[0]);
  return entry;
}

export const DICT_METHODS = methodTable<Dict>({
  get: method(['key', 'default?'], (dict, [key, fallback = null]) => {
    const value = dict.get(key);
    return value === undefined ? fallback : value;
  }),
  keys: method([], (dict) => view('dict_keys', dict.keys())),
  values: method([], (dict) => view('dict_values', dict.values())),
  items: method([], (dict) => view('dict_items', pairsOf(dict))),
  update: variadic((dict, args, kwargs) => {
    fillDict(dict, args, kwargs);
    return null;
  }),
  setdefault: method(['key', 'default?'], (dict, [key, fallback = null]) => {
    if (!dict.has(key)) dict.set(key, fallback);
    return dict.get(key) ?? null;
  }),
  pop: method(['key', 'default?'], (dict, [key, fallback]) => {
    const value = dict.get(key) ?? null;
    if (dict.delete(key)) return value;
    return fallback === undefined ? fail(`The dict has no key ${repr(key)}`) : fallback;
  }),
  popitem: method([], (dict) => new Tuple(popLast(dict))),
  copy: method([], (dict) => new Dict(dict.entries())),
  clear: method([], (dict) => {
    dict.clear();
    return null;
  }),
  fromkeys: method(
    ['iterable', 'value?'],
    (_, [keys, value = null]) => new Dict(iterate(keys).map((key) => [key, value])),
  ),
});

type Combine = (left: Dict, right: Dict) => Value[];
const union: Combine = (left, right) => left.keys().concat(right.keys());
const intersection: Combine = (left, right) => left.keys().filter((key) => right.has(key));
const difference: Combine = (left, right) => left.keys().filter((key) => !right.has(key));
const symmetricDifference: Combine = (left, right) => difference(left, right).concat(difference(right, left));

function membersOf(value: Value): Dict {
  return new ValueSet(iterate(value)).members;
}

function combined(set: ValueSet, others: readonly Value[], combine: Combine): ValueSet {
  return others.reduce<ValueSet>(
    (left, right) => new ValueSet(combine(left.members, membersOf(right))),
    new ValueSet(iterate(set)),
  );
}

function combining(combine: Combine): MethodEntry<ValueSet> {
  return variadic((set, others) => combined(set, others, combine));
}

function updating(combine: Combine): MethodEntry<ValueSet> {
  return variadic((set, others) => {
    const result = combined(set, others, combine);
    set.members.clear();
    for (const key of result.members.keys()) set.members.set(key, null);
    return null;
  });
}

export const SET_METHODS = methodTable<ValueSet>({
  union: combining(union),
  intersection: combining(intersection),
  difference: combining(difference),
  symmetric_difference: combining(symmetricDifference),
  update: updating(union),
  intersection_update: updating(intersection),
  difference_update: updating(difference),
  symmetric_difference_update: updating(symmetricDifference),
  issubset: method(['other'], (set, [other]) => isSubset(set.members, membersOf(other))),
  issuperset: method(['other'], (set, [other]) => isSubset(membersOf(other), set.members)),
  isdisjoint: method(['other'], (set, [other]) => intersection(set.members, membersOf(other)).length === 0),
  add: method(['item'], (set, [item]) => {
    set.members.set(item, null);
    return null;
  }),
  discard: method(['item'], (set, [item]) => {
    set.members.delete(item);
    return null;
  }),
  remove: method(['item'], (set, [item]) =>
    set.members.delete(item) ? null : fail(`${repr(item)} is not in the set`),
  ),
  pop: method([], (set) => popLast(set.members)[0]),
  copy: method([], (set) => new ValueSet(iterate(set))),
  clear: method([], (set) => {
    set.members.clear();
    return null;
  }),
});
