import { fail } from '../errors.js';
import { arithmetic } from '../values/arithmetic.js';
import { isIterable, OnePass, View } from '../values/collections.js';
import { COMPARISONS, equals } from '../values/compare.js';
import { method, methodTable, variadic, type Method, type MethodEntry } from '../values/host.js';
import { numeric } from '../values/numbers.js';
import { toText } from '../values/text.js';
import { Callable, Dict, Float, HostObject, Undefined, ValueSet, type Value } from '../values/value.js';
import { callValue, getAttribute } from './access.js';

type Test = MethodEntry<Value>;

const is = (holds: (value: Value) => boolean): Test => method([], holds);
const against = (holds: (value: Value, other: Value) => boolean): Test =>
  method(['other'], (value, [other]) => holds(value, other));
const textIs = (name: string): Test =>
  variadic((value, args, kwargs, runtime) => callValue(getAttribute(toText(value), name), args, kwargs, runtime));

function isSequence(value: Value): boolean {
  if (value instanceof View) return value.typeName === 'range';
  return isIterable(value) && !(value instanceof ValueSet || value instanceof OnePass);
}

const TESTS: ReadonlyMap<string, Method<Value>> = methodTable<Value>({
  defined: is((value) => !(value instanceof Undefined)),
  undefined: is((value) => value instanceof Undefined),
  none: is((value) => value === null),
  boolean: is((value) => typeof value === 'boolean'),
  true: is((value) => value === true),
  false: is((value) => value === false),
  integer: is((value) => typeof value === 'number' || typeof value === 'bigint'),
  float: is((value) => value instanceof Float),
  number: is((value) => numeric(value) !== undefined),
  string: is((value) => typeof value === 'string'),
  // A host's mapping may be lazy, and asking what it is must not load it.
  mapping: is((value) => value instanceof Dict || (value instanceof HostObject && value.asDict !== undefined)),
  iterable: is(isIterable),
  sequence: is(isSequence),
  callable: is(
    (value) =>
      value instanceof Callable ||
      value instanceof Undefined ||
      (value instanceof HostObject && value.call !== undefined),
  ),
  escaped: is(() => false),
  lower: textIs('islower'),
  upper: textIs('isupper'),
  odd: is((value) => equals(arithmetic('%', value, 2), 1)),
  even: is((value) => equals(arithmetic('%', value, 2), 0)),
  divisibleby: method(['num'], (value, [divisor]) => equals(arithmetic('%', value, divisor), 0)),
  sameas: against((value, other) => (typeof value === 'string' ? equals(value, other) : value === other)),
  test: is((value) => TESTS.has(toText(value))),
  in: method(['seq'], (value, [container]) => COMPARISONS.in(value, container)),
  ...Object.fromEntries(
    (
      [
        ['==', 'eq', 'equalto'],
        ['!=', 'ne'],
        ['<', 'lt', 'lessthan'],
        ['<=', 'le'],
        ['>', 'gt', 'greaterthan'],
        ['>=', 'ge'],
      ] as const
    ).flatMap((names) => names.map((name) => [name, against(COMPARISONS[names[0]])])),
  ),
});

/** An unknown test is an error only when it runs, as it may sit in a branch that never does. */
export function builtinTest(name: string): Method<Value> {
  return TESTS.get(name) ?? (() => fail(`There is no test named '${name}'`));
}
