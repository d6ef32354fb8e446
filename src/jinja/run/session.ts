import { Budget, DEFAULT_LIMITS, withBudget, type Limits } from '../budget.js';
import { JinjaError, placed } from '../errors.js';
import { callValue } from '../library/access.js';
import { NO_KWARGS, type Callable, type Kwargs, type Runtime, type Value } from '../values/value.js';
import { Variance, type VarianceListener } from '../variance.js';
import { Frame } from './frame.js';
import { caughtReturn, throwReturn } from './return.js';
import type { Compiled, Expression, Template } from './template.js';

export interface SessionOptions {
  /** Asked on every read of a name that the template in `file` did not set, ahead of Jinja's own globals. */
  readonly globals: (name: string, file: string) => Value | undefined;
  /** Filters beyond Jinja's own. Each gets its operand as the first argument. */
  readonly filters?: ReadonlyMap<string, Callable>;
  /** Makes attributes, items and calls of an undefined value undefined too, instead of errors. */
  readonly lenient?: boolean;
  readonly limits?: Partial<Limits>;
  /** Told of each call of a macro made by `defineMacro`. */
  readonly onMacroCall?: (name: string, file: string) => void;
  readonly onVariance?: VarianceListener<Value>;
}

export interface Rendered {
  readonly text: string;
  /** Flat pairs of output offset and template line: one for each line of literal text, and for each `{{ }}`. */
  readonly sourceMap: readonly number[];
}

/** One set of globals and one budget. */
export class Session implements Runtime {
  readonly budget: Budget;
  readonly variance: Variance<Value>;
  readonly lenient: boolean;
  readonly global: SessionOptions['globals'];

  constructor(private readonly options: SessionOptions) {
    this.budget = new Budget({ ...DEFAULT_LIMITS, ...options.limits });
    this.variance = new Variance(options.onVariance);
    this.lenient = options.lenient ?? false;
    this.global = options.globals;
  }

  get steps(): number {
    return this.budget.steps;
  }

  render(template: Template): Rendered {
    return this.enter(template, (frame) => {
      const sourceMap: number[] = (frame.sourceMap = []);
      if (template.code(frame) === 'return') throwReturn(frame.returned);
      return { text: frame.output, sourceMap };
    });
  }

  evaluate(expression: Expression): Value {
    return this.enter(expression, expression.code);
  }

  call(callee: Value, args: readonly Value[], kwargs: Kwargs = NO_KWARGS): Value {
    return withBudget(this.budget, () => callValue(callee, args, kwargs, this));
  }

  hostFilter(name: string): Callable | undefined {
    return this.options.filters?.get(name);
  }

  macroCalled(name: string, file: string): void {
    this.options.onMacroCall?.(name, file);
  }

  private enter<T>({ file, firstLine, slotCount }: Compiled<unknown>, run: (frame: Frame) => T): T {
    const frame = new Frame(this, undefined, slotCount, firstLine);
    try {
      return withBudget(this.budget, () => run(frame));
    } catch (error) {
      const strayReturn = caughtReturn(error) !== undefined;
      throw placed(
        strayReturn ? new JinjaError('runtime', 'return() works only inside a macro') : error,
        file,
        frame.line,
      );
    }
  }
}
