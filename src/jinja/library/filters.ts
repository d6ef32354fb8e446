import { charge } from '../budget.js';
import { fail } from '../errors.js';
import { isTruthy, listOf, OnePass } from '../values/collections.js';
import { method, methodTable, variadic, type Method, type MethodEntry } from '../values/host.js';
import { expectText, toText } from '../values/text.js';
import { typeName, Undefined, type Kwargs, type Runtime, type Value } from '../values/value.js';
import { ownAttribute } from './access.js';
import { NUMBER_FILTERS } from './number-filters.js';
import { attributeGetter, SEQUENCE_FILTERS } from './sequence-filters.js';
import { builtinTest } from './tests.js';
import { TEXT_FILTERS } from './text-filters.js';

type Filter = MethodEntry<Value>;

/** Jinja's `map` and `select` take any false value, None included, as empty. */
function itemsOf(value: Value): Value[] {
  return isTruthy(value) ? listOf(value) : [];
}

function applying(apply: Method<Value>, args: readonly Value[], kwargs: Kwargs, runtime: Runtime) {
  return (item: Value) => {
    charge(2 + args.length);
    return apply(item, args, kwargs, runtime);
  };
}

function selecting(keep: boolean, byAttribute: boolean): Filter {
  return variadic((value, args, kwargs, runtime) => {
    if (byAttribute && args.length === 0) fail('The name of an attribute is missing');
    const subject = attributeGetter(byAttribute ? (args[0] ?? null) : null, runtime);
    const [name, ...rest] = args.slice(byAttribute ? 1 : 0);
    const test = name === undefined ? isTruthy : applying(findTest(toText(name)), rest, kwargs, runtime);
    return new OnePass(itemsOf(value).filter((item) => isTruthy(test(subject(item))) === keep));
  });
}

const withDefault: Filter = method(['default_value?', 'boolean?'], (value, [fallback = '', whenFalse = false]) =>
  value instanceof Undefined || (isTruthy(whenFalse) && !isTruthy(value)) ? fallback : value,
);

const FILTERS: ReadonlyMap<string, Method<Value>> = methodTable<Value>({
  ...SEQUENCE_FILTERS,
  ...TEXT_FILTERS,
  ...NUMBER_FILTERS,
  default: withDefault,
  d: withDefault,
  attr: method(['name'], (value, [name], { lenient }) => {
    if (value instanceof Undefined) return lenient ? value : value.fail();
    const found = ownAttribute(value, expectText(name));
    return found === undefined ? new Undefined(toText(name), typeName(value)) : found;
  }),
  map: variadic((value, [name, ...rest], kwargs, runtime) => {
    const change =
      name === undefined
        ? attributeGetter(
            kwargs.get('attribute') ?? fail('map needs a filter or attribute='),
            runtime,
            kwargs.get('default'),
          )
        : applying(findFilter(toText(name)), rest, kwargs, runtime);
    return new OnePass(itemsOf(value).map(change));
  }),
  select: selecting(true, false),
  reject: selecting(false, false),
  selectattr: selecting(true, true),
  rejectattr: selecting(false, true),
});

/** A name that is not Jinja's own is looked for among the host's filters when it runs. */
export function findFilter(name: string): Method<Value> {
  return (
    FILTERS.get(name) ??
    ((value, args, kwargs, runtime) => {
      const filter = runtime.hostFilter(name) ?? fail(`There is no filter named '${name}'`);
      return filter.invoke([value, ...args], kwargs, runtime);
    })
  );
}

/** The `filter` test is here because it needs the table of filters. */
export function findTest(name: string): Method<Value> {
  if (name !== 'filter') return builtinTest(name);
  return (value, _args, _kwargs, runtime) =>
    FILTERS.has(toText(value)) || runtime.hostFilter(toText(value)) !== undefined;
}
