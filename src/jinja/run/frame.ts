import { charge, checkOutput } from '../budget.js';
import { JinjaError, asLimit } from '../errors.js';
import { Callable, type Runtime, type Value } from '../values/value.js';

/** One run of a template or macro. Variables live in numbered slots, chosen when it was compiled. */
export class Frame {
  readonly slots: (Value | undefined)[];
  output = '';
  returned: Value = null;
  /** Present while the output is the outermost template's own. */
  sourceMap: number[] | undefined;
  /** The variables whose values another run might see differently. */
  varying: Set<string> | undefined;

  constructor(
    readonly runtime: Runtime,
    readonly parent: Frame | undefined,
    slotCount: number,
    public line: number,
  ) {
    this.slots = new Array<Value | undefined>(slotCount);
  }

  vary(names: Iterable<string>): void {
    for (const name of names) (this.varying ??= new Set()).add(name);
  }

  write(text: string, line: number): void {
    if (text === '') return;
    this.sourceMap?.push(this.output.length, line);
    this.output += text;
    checkOutput(this.output.length);
  }
}

/** Why a statement stopped early, if it did. */
export type Signal = 'break' | 'continue' | 'return' | undefined;
export type Run = (frame: Frame) => Signal;
export type Evaluate = (frame: Frame) => Value;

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
  if (value === undefined || extra.length > 0) throw new JinjaError('runtime', 'return() takes one argument');
  return throwReturn(value);
});

/** Gives a template's error its place as it leaves a frame. */
export function placed(thrown: unknown, file: string, line: number): unknown {
  const error = asLimit(thrown);
  return error instanceof JinjaError ? error.leaving(file, line) : error;
}
