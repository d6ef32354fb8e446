import { charge, checkSize, repeatText, sized } from '../budget.js';
import { fail } from '../errors.js';
import { iterate, joinLists, View } from './collections.js';
import { setLike } from './compare.js';
import { percentFormat } from './format.js';
import { chargeInt, intTooLarge, MAX_INT_DIGITS, narrow, numeric } from './numbers.js';
import {
  Float,
  HostObject,
  Tuple,
  typeName,
  Undefined,
  ValueSet,
  type ArithmeticOperator,
  type Value,
} from './value.js';

function onNumbers(operator: ArithmeticOperator, a: number, b: number): number {
  switch (operator) {
    case '+':
      return a + b;
    case '-':
      return a - b;
    case '*':
      return a * b;
    case '/':
      return a / b;
    case '//':
      return Math.round((a - onNumbers('%', a, b)) / b);
    case '%':
      return a % b !== 0 && a < 0 !== b < 0 ? (a % b) + b : a % b || Math.sign(b) * 0;
    case '**':
      return a ** b;
  }
}

function onBigInts(operator: Exclude<ArithmeticOperator, '/'>, a: bigint, b: bigint): bigint {
  switch (operator) {
    case '+':
      return a + b;
    case '-':
      return a - b;
    case '*':
      return a * b;
    case '//':
      return (a - onBigInts('%', a, b)) / b;
    case '%':
      return ((a % b) + b) % b;
    case '**':
      return Math.log10(Math.abs(Number(a))) * Number(b) > MAX_INT_DIGITS && b > 1n ? intTooLarge() : a ** b;
  }
}

function calculate(operator: ArithmeticOperator, a: number | bigint, b: number | bigint, isFloat: boolean): Value {
  const divides = operator === '/' || operator === '//' || operator === '%';
  if ((divides && b === 0) || (operator === '**' && a === 0 && b < 0)) fail('Division by zero');
  if (isFloat || operator === '/' || (operator === '**' && b < 0))
    return new Float(onNumbers(operator, Number(a), Number(b)));
  if (typeof a === 'number' && typeof b === 'number' && operator !== '**') {
    const result = onNumbers(operator, a, b);
    // Adding zero turns -0 into 0.
    if (Number.isSafeInteger(result)) return result + 0;
  }
  return narrow(chargeInt(onBigInts(operator, chargeInt(BigInt(a)), chargeInt(BigInt(b)))));
}

function repeated(sequence: Value, count: Value): Value | undefined {
  if (typeof count !== 'number' && typeof count !== 'boolean') return undefined;
  const times = Math.max(0, Number(count));
  if (typeof sequence === 'string') return repeatText(sequence, times);
  const items = sequence instanceof Tuple ? sequence.items : sequence;
  if (!(items instanceof Array)) return undefined;
  checkSize(items.length * times);
  charge(items.length * times);
  const result = new Array<Value>(items.length * times)
    .fill(null)
    .map((_, index) => items[index % items.length] ?? null);
  return sequence instanceof Tuple ? new Tuple(result) : result;
}

function onCollections(operator: ArithmeticOperator, left: Value, right: Value): Value | undefined {
  if (operator === '+') {
    if (typeof left === 'string' && typeof right === 'string') return sized(left + right);
    if (Array.isArray(left) && Array.isArray(right)) return joinLists(left, right);
    if (left instanceof Tuple && right instanceof Tuple) return new Tuple(joinLists(left.items, right.items));
  }
  if (operator === '*') return repeated(left, right) ?? repeated(right, left);
  if (operator === '%' && typeof left === 'string') return percentFormat(left, right);
  if (operator !== '-') return undefined;
  // A dict's keys take any iterable on the other side; a set takes only a set.
  const anyIterable = [left, right].some((side) => side instanceof View && side.typeName === 'dict_keys');
  const [members, removed] = [left, right].map((side) =>
    anyIterable ? new ValueSet(iterate(side)).members : setLike(side),
  );
  return members && removed && new ValueSet(members.keys().filter((key) => !removed.has(key)));
}

export function arithmetic(operator: ArithmeticOperator, left: Value, right: Value): Value {
  charge(1);
  const a = numeric(left);
  const b = numeric(right);
  if (a !== undefined && b !== undefined)
    return calculate(operator, a, b, left instanceof Float || right instanceof Float);
  const result =
    onCollections(operator, left, right) ??
    (left instanceof HostObject ? left.arithmetic?.(operator, right, false) : undefined) ??
    (right instanceof HostObject ? right.arithmetic?.(operator, left, true) : undefined);
  if (result !== undefined) return result;
  for (const side of [left, right]) if (side instanceof Undefined) side.fail();
  return fail(`Cannot apply ${operator} to '${typeName(left)}' and '${typeName(right)}'`);
}

/** Unary minus and plus. */
export function signed(value: Value, sign: -1 | 1): Value {
  if (value instanceof Undefined) value.fail();
  if (numeric(value) === undefined && !(value instanceof HostObject)) fail(`A '${typeName(value)}' cannot have a sign`);
  return arithmetic('*', value, sign);
}
