import { charge } from '../budget.js';
import { fail, overLimit, placed } from '../errors.js';
import type { Body, MacroDefinition } from '../syntax/tree.js';
import { Dict, Tuple, Undefined, type Kwargs, type Runtime, type Value } from '../values/value.js';
import { compileExpr } from './expressions.js';
import { Frame, type RunBody } from './frame.js';
import { caughtReturn, throwReturn } from './return.js';
import type { Scope } from './scope.js';

export type CompileBody = (body: Body, scope: Scope) => RunBody;
export type CompiledMacro = (
  parent: Frame | undefined,
  args: readonly Value[],
  kwargs: Kwargs,
  runtime: Runtime,
) => Value;

const NO_CALLER = new Undefined('caller');

/**
 * Runs a body in its own frame, and gives what it wrote or returned.
 * A call block or recursive loop is no macro to `return()`, which passes through it.
 */
export function runFrame(run: RunBody, frame: Frame, file: string, stopsReturn: boolean): Value {
  const { budget, variance } = frame.runtime;
  const { settled, settledMark } = variance;
  try {
    if (++budget.depth > budget.limits.callDepth) {
      overLimit(`Macro calls went more than ${budget.limits.callDepth} deep. Look for endless recursion`);
    }
    charge(4 + (frame.slots.length >>> 2));
    if (run(frame) !== 'return') return frame.output;
    return stopsReturn ? frame.returned : throwReturn(frame.returned);
  } catch (error) {
    const returned = stopsReturn ? caughtReturn(error) : undefined;
    if (returned === undefined) throw placed(error, file, frame.line);
    return returned;
  } finally {
    budget.depth--;
    variance.settled = settled;
    variance.settledMark = settledMark;
  }
}

export function compileMacro(
  macro: MacroDefinition,
  outer: Scope,
  compileBody: CompileBody,
  stopsReturn: boolean,
): CompiledMacro {
  const scope = outer.function();
  const slotOf = new Map(macro.parameters.map(({ name }) => [name, scope.declare(name)]));
  for (const name of slotOf.keys()) scope.noteUse(name, 'parameter');
  const implicit = (name: string) => (macro.reads.has(name) && !slotOf.has(name) ? scope.declare(name) : undefined);
  const varargsSlot = implicit('varargs');
  const kwargsSlot = implicit('kwargs');
  const callerSlot = implicit('caller');
  const defaults = macro.parameters.map(({ name, fallback }) => {
    const missing = new Undefined(name);
    return { slot: scope.declare(name), value: fallback ? compileExpr(fallback, scope) : () => missing };
  });
  const body = compileBody(macro.body, scope);
  const run: RunBody = (frame) => {
    for (const { slot, value } of defaults) if (frame.slots[slot] === undefined) frame.slots[slot] = value(frame);
    return body(frame);
  };
  const count = slotOf.size;

  return (parent, args, kwargs, runtime) => {
    const frame = new Frame(runtime, parent, scope.layout.slotCount, macro.line);
    const { slots } = frame;
    for (let index = Math.min(count, args.length) - 1; index >= 0; index--) slots[index] = args[index];
    if (varargsSlot !== undefined) slots[varargsSlot] = new Tuple(args.slice(count));
    else if (args.length > count)
      fail(`The macro '${macro.name}' takes at most ${count} argument(s), not ${args.length}`);
    if (callerSlot !== undefined) slots[callerSlot] = NO_CALLER;
    const extra = kwargsSlot === undefined ? undefined : (slots[kwargsSlot] = new Dict());
    if (kwargs.size > 0) {
      for (const [name, value] of kwargs) {
        const slot = slotOf.get(name) ?? (name === 'caller' ? callerSlot : undefined);
        if (slot !== undefined && (slot >= args.length || slot === callerSlot)) slots[slot] = value;
        else if (extra) extra.set(name, value);
        else
          fail(
            `The macro '${macro.name}' ${slot === undefined ? 'takes no argument' : 'got two values for'} '${name}'`,
          );
      }
    }
    const { variance } = runtime;
    if (variance.inStatement && args.length + kwargs.size > 0)
      frame.vary(slotOf.keys(), variance.since(variance.settledMark));
    return runFrame(run, frame, scope.file, stopsReturn);
  };
}
