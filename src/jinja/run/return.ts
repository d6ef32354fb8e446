import { charge } from '../budget.js';
import { fail } from '../errors.js';
import { Callable, type Value } from '../values/value.js';

/** Unwinds to the running macro. There is one instance, so that no return pays for a stack trace. */
class EarlyReturn extends Error {
  value: Value = null;
}
const EARLY_RETURN = new EarlyReturn('return() was called outside a macro');

export function throwReturn(value: Value): never {
  charge(60);
  EARLY_RETURN.value = value;
  throw EARLY_RETURN;
}

/** The value that `error` carries, if it is an early return. */
export function caughtReturn(error: unknown): Value | undefined {
  if (error !== EARLY_RETURN) return undefined;
  const { value } = EARLY_RETURN;
  EARLY_RETURN.value = null;
  return value;
}

export const RETURN = new Callable('return', (args, kwargs) => {
  const [value, ...extra] = [...args, ...kwargs.values()];
  if (value === undefined || extra.length > 0) fail('return() takes one argument');
  return throwReturn(value);
});
