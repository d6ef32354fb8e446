import { charge, checkSize, joinText, sized } from '../budget.js';
import { fail, unsupported } from '../errors.js';
import { arithmetic } from '../values/arithmetic.js';
import { asMapping, isTruthy, iterate, listOf, OnePass, pairsOf, sizeOf } from '../values/collections.js';
import { compare, equals, sortBy } from '../values/compare.js';
import { method, type MethodEntry } from '../values/host.js';
import { expectInt, indexOrName } from '../values/numbers.js';
import { repr, toText } from '../values/text.js';
import { Dict, HostObject, Tuple, typeName, Undefined, type Runtime, type Value } from '../values/value.js';
import { getItem } from './access.js';

type Filter = MethodEntry<Value>;
type Key = (item: Value) => Value;

const NO_ITEM = new Undefined('the item of an empty sequence');

/** Reads a path such as `config.tags.0` from each item. */
export function attributeGetter(attribute: Value, { lenient }: Runtime, fallback: Value = null): Key {
  if (attribute === null) return (item) => item;
  const path = typeof attribute === 'string' ? attribute.split('.').map(indexOrName) : [attribute];
  charge(typeof attribute === 'string' ? attribute.length : 1);
  return (item) =>
    path.reduce<Value>((owner, key) => {
      const found = getItem(owner, key, lenient);
      return fallback !== null && found instanceof Undefined ? fallback : found;
    }, item);
}

function folding(key: Key, caseSensitive: Value): Key {
  if (isTruthy(caseSensitive)) return key;
  return (item) => {
    const value = key(item);
    return typeof value === 'string' ? sized(value.toLowerCase()) : value;
  };
}

function extreme(sign: 1 | -1): Filter {
  return method(['case_sensitive?', 'attribute?'], (value, [caseSensitive = false, attribute = null], runtime) => {
    const key = folding(attributeGetter(attribute, runtime), caseSensitive);
    const items = iterate(value);
    return items.length > 0
      ? items.reduce((best, item) => (sign * compare(key(item), key(best)) > 0 ? item : best))
      : NO_ITEM;
  });
}

/** One result of `groupby`: a pair that also answers to `grouper` and `list`. */
class Group extends HostObject {
  readonly typeName = 'tuple';

  constructor(
    readonly grouper: Value,
    readonly list: Value[],
  ) {
    super();
  }

  attribute(name: string): Value | undefined {
    return name === 'grouper' ? this.grouper : name === 'list' ? this.list : undefined;
  }

  override items(): Value[] {
    return [this.grouper, this.list];
  }

  override repr(): string {
    return repr(new Tuple(this.items()));
  }
}

function mappingOf(value: Value): Dict {
  return (
    asMapping(value) ?? (value instanceof Undefined ? value.fail() : fail(`Expected a mapping, not ${typeName(value)}`))
  );
}

function positive(value: Value): number {
  const count = expectInt(value);
  checkSize(count);
  return count > 0 ? count : fail('The count must be positive');
}

const length: Filter = method(
  [],
  (value) => sizeOf(value) ?? fail(`A value of type '${typeName(value)}' has no length`),
);

export const SEQUENCE_FILTERS: Record<string, Filter> = {
  length,
  count: length,
  list: method([], listOf),
  first: method([], (value) => {
    const item = value instanceof OnePass ? value.next() : iterate(value)[0];
    return item === undefined ? NO_ITEM : item;
  }),
  last: method([], (value) => {
    const item = iterate(value).at(-1);
    return item === undefined ? NO_ITEM : item;
  }),
  random: method([], () => unsupported("The 'random' filter gives a different result on every run")),
  join: method(['d?', 'attribute?'], (value, [separator = '', attribute = null], runtime) => {
    const items = attribute === null ? iterate(value) : iterate(value).map(attributeGetter(attribute, runtime));
    return joinText(items.map(toText), toText(separator));
  }),
  reverse: method([], (value) => {
    const items = listOf(value).reverse();
    return typeof value === 'string'
      ? items.map(toText).join('')
      : value instanceof OnePass
        ? items
        : new OnePass(items);
  }),
  sort: method(
    ['reverse?', 'case_sensitive?', 'attribute?'],
    (value, [reverse = false, caseSensitive = false, attribute = null], runtime) => {
      const paths = typeof attribute === 'string' ? attribute.split(',') : [attribute];
      const keys = paths.map((path) => folding(attributeGetter(path, runtime), caseSensitive));
      return sortBy(iterate(value), (item) => keys.map((key) => key(item)), isTruthy(reverse));
    },
  ),
  dictsort: method(
    ['case_sensitive?', 'by?', 'reverse?'],
    (value, [caseSensitive = false, by = 'key', reverse = false], runtime) => {
      if (by !== 'key' && by !== 'value') fail("dictsort sorts by 'key' or 'value'");
      return sortBy(
        pairsOf(mappingOf(value)),
        folding(attributeGetter(by === 'key' ? 0 : 1, runtime), caseSensitive),
        isTruthy(reverse),
      );
    },
  ),
  items: method([], (value) => new OnePass(value instanceof Undefined ? [] : pairsOf(mappingOf(value)))),
  unique: method(['case_sensitive?', 'attribute?'], (value, [caseSensitive = false, attribute = null], runtime) => {
    const keyOf = folding(attributeGetter(attribute, runtime), caseSensitive);
    const firsts = new Dict();
    for (const item of listOf(value)) {
      const key = keyOf(item);
      if (!firsts.has(key)) firsts.set(key, item);
    }
    return new OnePass(firsts.values());
  }),
  min: extreme(-1),
  max: extreme(1),
  sum: method(['attribute?', 'start?'], (value, [attribute = null, start = 0], runtime) =>
    iterate(value)
      .map(attributeGetter(attribute, runtime))
      .reduce((total, item) => arithmetic('+', total, item), start),
  ),
  groupby: method(
    ['attribute', 'default?', 'case_sensitive?'],
    (value, [attribute, fallback, caseSensitive = false], runtime) => {
      const shown = attributeGetter(attribute, runtime, fallback);
      const key = folding(shown, caseSensitive);
      const groups: Group[] = [];
      for (const item of sortBy(iterate(value), key, false)) {
        const last = groups.at(-1);
        if (last && equals(key(last.list[0] ?? null), key(item))) last.list.push(item);
        else groups.push(new Group(shown(item), [item]));
      }
      return groups;
    },
  ),
  batch: method(['linecount', 'fill_with?'], (value, [count, filler = null]) => {
    const [items, size] = [listOf(value), positive(count)];
    const batches: Value[][] = [];
    for (let start = 0; start < items.length; start += size) batches.push(items.slice(start, start + size));
    const last = batches.at(-1);
    charge(4 * batches.length + (filler === null ? 0 : size));
    while (filler !== null && last && last.length < size) last.push(filler);
    return new OnePass(batches);
  }),
  slice: method(['slices', 'fill_with?'], (value, [slices, filler = null]) => {
    const [items, count] = [listOf(value), positive(slices)];
    const [size, longer] = [Math.floor(items.length / count), items.length % count];
    const start = (index: number) => index * size + Math.min(index, longer);
    charge(8 * count);
    const column = (index: number) =>
      items.slice(start(index), start(index + 1)).concat(filler !== null && index >= longer ? [filler] : []);
    return new OnePass(Array.from({ length: count }, (_, index) => column(index)));
  }),
};
