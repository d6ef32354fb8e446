import { charge } from '../budget.js';
import { fail, unsupported } from '../errors.js';
import { callValue, getSlice } from '../library/access.js';
import { arithmetic } from '../values/arithmetic.js';
import { isTruthy, listOf, OnePass } from '../values/collections.js';
import { hostFunction, hostRecord } from '../values/host.js';
import { expectInt, optionalInt } from '../values/numbers.js';
import { Callable, NO_KWARGS, Tuple, type Value } from '../values/value.js';

/** Every way to pick an index from each pool in turn that `allows` lets through, in order. */
function selections(
  pools: readonly (readonly Value[])[],
  allows: (chosen: readonly number[], next: number) => boolean,
): OnePass {
  let rows: number[][] = [[]];
  for (const pool of pools) {
    rows = rows.flatMap((row) => {
      charge(pool.length * (8 + row.length));
      return [...pool.keys()].filter((index) => allows(row, index)).map((index) => [...row, index]);
    });
  }
  return new OnePass(rows.map((row) => new Tuple(row.map((index, at) => pools[at]?.[index] ?? null))));
}

function copies<T>(item: T, count: number): T[] {
  if (count < 0) fail('The count cannot be negative');
  charge(2 * count);
  return new Array<T>(count).fill(item);
}

function choosing(name: string, allows: (chosen: readonly number[], next: number) => boolean): Callable {
  return hostFunction(name, ['iterable', 'r?'], ([iterable, size]) => {
    const pool = listOf(iterable);
    return selections(copies(pool, optionalInt(size, pool.length)), allows);
  });
}

function endless(name: string): never {
  return unsupported(`itertools.${name}() without an end is not supported`);
}

const chained = (iterables: readonly Value[]) => new OnePass(iterables.flatMap(listOf));

export const ITERTOOLS = hostRecord('module', {
  chain: hostRecord(
    'type',
    { from_iterable: hostFunction('from_iterable', ['iterable'], ([iterables]) => chained(listOf(iterables))) },
    new Callable('chain', chained),
  ),
  product: new Callable('product', (iterables, kwargs) => {
    const times = optionalInt(kwargs.get('repeat'), 1);
    charge(times * iterables.length);
    return selections(copies(iterables.map(listOf), times).flat(), () => true);
  }),
  permutations: choosing('permutations', (chosen, next) => !chosen.includes(next)),
  combinations: choosing('combinations', (chosen, next) => next > (chosen.at(-1) ?? -1)),
  combinations_with_replacement: choosing(
    'combinations_with_replacement',
    (chosen, next) => next >= (chosen.at(-1) ?? 0),
  ),
  zip_longest: new Callable('zip_longest', (iterables, kwargs) => {
    const lists = iterables.map(listOf);
    const length = Math.max(0, ...lists.map((list) => list.length));
    charge(length * (2 + lists.length));
    const row = (index: number) =>
      lists.map((list) => (index < list.length ? list[index] : kwargs.get('fillvalue')) ?? null);
    return new OnePass(Array.from({ length }, (_, index) => new Tuple(row(index))));
  }),
  islice: hostFunction(
    'islice',
    ['iterable', 'start', 'stop?', 'step?'],
    ([iterable, start, stop, step = null]) =>
      new OnePass(
        listOf(getSlice(listOf(iterable), stop === undefined ? [null, start, null] : [start, stop, step], false)),
      ),
  ),
  accumulate: hostFunction(
    'accumulate',
    ['iterable', 'func?', 'initial?'],
    ([iterable, combine = null, initial = null], runtime) => {
      const totals: Value[] = initial === null ? [] : [initial];
      for (const item of listOf(iterable)) {
        const total = totals.at(-1);
        totals.push(
          total === undefined
            ? item
            : combine === null
              ? arithmetic('+', total, item)
              : callValue(combine, [total, item], NO_KWARGS, runtime),
        );
      }
      return new OnePass(totals);
    },
  ),
  compress: hostFunction('compress', ['data', 'selectors'], ([data, selectors]) => {
    const keeps = listOf(selectors);
    return new OnePass(listOf(data).filter((_, index) => isTruthy(keeps[index] ?? false)));
  }),
  starmap: hostFunction(
    'starmap',
    ['function', 'iterable'],
    ([callee, rows], runtime) =>
      new OnePass(listOf(rows).map((row) => callValue(callee, listOf(row), NO_KWARGS, runtime))),
  ),
  tee: hostFunction(
    'tee',
    ['iterable', 'n?'],
    ([iterable, count]) =>
      new Tuple(copies(listOf(iterable), optionalInt(count, 2)).map((items) => new OnePass(listOf(items)))),
  ),
  repeat: hostFunction(
    'repeat',
    ['object', 'times?'],
    ([item, times]) => new OnePass(copies(item, Math.max(0, expectInt(times ?? endless('repeat'))))),
  ),
  count: new Callable('count', () => endless('count')),
  cycle: new Callable('cycle', () => endless('cycle')),
});
