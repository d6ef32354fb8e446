import { checkOutput } from '../budget.js';
import type { Runtime, Value } from '../values/value.js';
import type { ValueOrigin } from '../variance.js';

/** One run of a template or macro. Variables live in numbered slots, chosen when it was compiled. */
export class Frame {
  readonly slots: (Value | undefined)[];
  output = '';
  returned: Value = null;
  /** Present while the output is the outermost template's own. */
  sourceMap: number[] | undefined;
  /** The variables whose values another run might see differently, and what they were made from. */
  varying: Map<string, readonly ValueOrigin[]> | undefined;

  constructor(
    readonly runtime: Runtime,
    readonly parent: Frame | undefined,
    slotCount: number,
    public line: number,
  ) {
    this.slots = new Array<Value | undefined>(slotCount);
  }

  vary(names: Iterable<string>, origins: readonly ValueOrigin[]): void {
    for (const name of names) (this.varying ??= new Map()).set(name, origins);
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
export type RunBody = (frame: Frame) => Signal;
export type Evaluate = (frame: Frame) => Value;
