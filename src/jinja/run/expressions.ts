import { charge, sized } from '../budget.js';
import { fail } from '../errors.js';
import { callValue, findMethod, getAttribute, getItem, getSlice } from '../library/access.js';
import { findFilter, findTest } from '../library/filters.js';
import { armOf, spellingOf } from '../syntax/arm.js';
import type { Application, Arguments, CallExpr, JinjaExpr } from '../syntax/tree.js';
import { arithmetic, signed } from '../values/arithmetic.js';
import { asMapping, isTruthy, iterate } from '../values/collections.js';
import { COMPARISONS } from '../values/compare.js';
import { toText } from '../values/text.js';
import { HostObject, Dict, NO_KWARGS, Tuple, Undefined, type Kwargs, type Value } from '../values/value.js';
import { compileChoice } from './choice.js';
import type { Evaluate, Frame } from './frame.js';
import type { Scope } from './scope.js';

const NO_ELSE = new Undefined('the result of an inline if without else');
const NO_ARGS: readonly Value[] = [];

/** Two of these may agree on one run's value and differ on another's, as `n * 2` and `n * 3` do on 0. */
const OPERATIONS = new Set<JinjaExpr['kind']>([
  'slice',
  'filter',
  'test',
  'not',
  'negative',
  'and',
  'or',
  'arithmetic',
]);

type Computed = (frame: Frame, searched?: readonly Value[]) => void;

function compileComputed(expr: JinjaExpr): Computed {
  let spelling: string | undefined;
  return (frame, searched = NO_ARGS) =>
    frame.runtime.variance.listener?.computed((spelling ??= spellingOf(expr)), searched);
}

export function compileExpr(expr: JinjaExpr, scope: Scope): Evaluate {
  const evaluate = compileNode(expr, scope);
  if (!OPERATIONS.has(expr.kind)) return evaluate;
  const computed = compileComputed(expr);
  return (frame) => {
    const { variance } = frame.runtime;
    const { mark } = variance;
    const value = evaluate(frame);
    if (variance.mark > mark) computed(frame);
    return value;
  };
}

/** Nodes that do real work charge a step, so that one huge expression in a loop cannot outrun the budget. */
function compileNode(expr: JinjaExpr, scope: Scope): Evaluate {
  switch (expr.kind) {
    case 'constant': {
      const { value } = expr;
      return () => value;
    }
    case 'name':
      return scope.reader(expr.name);
    case 'list':
      return compileList(expr.items, scope);
    case 'tuple': {
      const items = compileList(expr.items, scope);
      return (frame) => new Tuple(items(frame));
    }
    case 'dict': {
      const entries = expr.entries.map(([key, value]) => [compileExpr(key, scope), compileExpr(value, scope)] as const);
      return (frame) => {
        charge(8);
        const dict = new Dict();
        for (const [key, value] of entries) dict.set(key(frame), value(frame));
        return dict;
      };
    }
    case 'concat': {
      const items = expr.items.map((item) => compileExpr(item, scope));
      return (frame) => {
        charge(items.length);
        let text = '';
        for (const item of items) text += toText(item(frame));
        return sized(text);
      };
    }
    case 'attribute': {
      const owner = compileExpr(expr.owner, scope);
      const { name } = expr;
      const computed = compileComputed(expr);
      return (frame) => {
        const { variance, lenient } = frame.runtime;
        const { mark } = variance;
        const self = owner(frame);
        if (variance.mark > mark) computed(frame);
        return getAttribute(self, name, lenient);
      };
    }
    case 'item': {
      const owner = compileExpr(expr.owner, scope);
      const key = compileExpr(expr.key, scope);
      const computed = compileComputed(expr);
      return (frame) => {
        const { variance, lenient } = frame.runtime;
        const start = variance.mark;
        const self = owner(frame);
        const beforeKey = variance.mark;
        const index = key(frame);
        if (variance.mark > start) computed(frame, variance.mark > beforeKey ? [self] : NO_ARGS);
        return getItem(self, index, lenient);
      };
    }
    case 'slice': {
      const owner = compileExpr(expr.owner, scope);
      const bounds = compileList([expr.start, expr.stop, expr.step], scope);
      return (frame) => getSlice(owner(frame), bounds(frame), frame.runtime.lenient);
    }
    case 'call':
      return compileCall(expr, scope);
    case 'filter': {
      const operand = compileExpr(expr.operand, scope);
      const filter = compileFilter(expr.applied, scope);
      return (frame) => filter(operand(frame), frame);
    }
    case 'test': {
      const operand = compileExpr(expr.operand, scope);
      const test = findTest(expr.applied.name);
      const { positional, named } = compileArguments(expr.applied.args, scope);
      return (frame) => {
        charge(1);
        const value = operand(frame);
        if (value instanceof HostObject) value.inspected?.();
        return test(value, positional(frame), named(frame), frame.runtime);
      };
    }
    case 'not': {
      const operand = compileCondition(expr.operand, scope);
      return (frame) => !operand(frame);
    }
    case 'negative':
    case 'positive': {
      const operand = compileExpr(expr.operand, scope);
      const sign = expr.kind === 'negative' ? -1 : 1;
      return (frame) => signed(operand(frame), sign);
    }
    case 'and':
    case 'or': {
      const left = compileExpr(expr.left, scope);
      const right = compileExpr(expr.right, scope);
      const decidedBy = expr.kind === 'or';
      return (frame) => {
        charge(1);
        const value = left(frame);
        return isTruthy(value) === decidedBy ? value : right(frame);
      };
    }
    case 'arithmetic': {
      const left = compileExpr(expr.left, scope);
      const right = compileExpr(expr.right, scope);
      const { operator } = expr;
      return (frame) => arithmetic(operator, left(frame), right(frame));
    }
    case 'compare':
      return compileComparison(expr, scope);
    case 'conditional': {
      const test = compileCondition(expr.test, scope);
      const then = compileExpr(expr.then, scope);
      const otherwise = expr.otherwise ? compileExpr(expr.otherwise, scope) : () => NO_ELSE;
      const chose = compileChoice(scope, () =>
        [expr.then, expr.otherwise].map((arm) => armOf(expr.line, [expr.test], arm)),
      );
      return (frame) => {
        const { variance } = frame.runtime;
        const { reads, mark } = variance;
        const holds = test(frame);
        chose(frame, holds ? 0 : 1, variance.reads > reads, variance.since(mark));
        return holds ? then(frame) : otherwise(frame);
      };
    }
  }
}

export function compileCondition(expr: JinjaExpr, scope: Scope): (frame: Frame) => boolean {
  const value = compileExpr(expr, scope);
  return (frame) => {
    charge(1);
    return isTruthy(value(frame));
  };
}

function compileList(exprs: readonly JinjaExpr[], scope: Scope): (frame: Frame) => Value[] {
  const items = exprs.map((item) => compileExpr(item, scope));
  return (frame) => {
    charge(1 + items.length);
    return items.map((item) => item(frame));
  };
}

function compileComparison(expr: Extract<JinjaExpr, { kind: 'compare' }>, scope: Scope): Evaluate {
  const start = compileExpr(expr.first, scope);
  const links = expr.rest.map(([operator, operand]) => ({
    holds: COMPARISONS[operator],
    operand: compileExpr(operand, scope),
  }));
  const computed = compileComputed(expr);
  return (frame) => {
    const { variance } = frame.runtime;
    const { mark } = variance;
    let left = start(frame);
    const leftVaries = variance.mark > mark;
    for (const { holds, operand } of links) {
      const right = operand(frame);
      if (variance.mark > mark) computed(frame, leftVaries ? [right] : [left]);
      if (!holds(left, right)) return false;
      left = right;
    }
    return true;
  };
}

interface CompiledArguments {
  readonly positional: (frame: Frame) => readonly Value[];
  readonly named: (frame: Frame) => Kwargs;
}

export function compileArguments(args: Arguments, scope: Scope): CompiledArguments {
  const listed = args.positional.length > 0 ? compileList(args.positional, scope) : () => NO_ARGS;
  const star = args.star && compileExpr(args.star, scope);
  const pairs = args.named.map(([name, value]) => ({ name, value: compileExpr(value, scope) }));
  const doubleStar = args.doubleStar && compileExpr(args.doubleStar, scope);
  const positional = (frame: Frame) => {
    const all = listed(frame).concat(iterate(star ? star(frame) : []));
    charge(all.length);
    return all;
  };
  const named = (frame: Frame) => {
    charge(2 * pairs.length);
    const kwargs = new Map<string, Value>();
    for (const { name, value } of pairs) kwargs.set(name, value(frame));
    if (doubleStar) spreadInto(kwargs, doubleStar(frame));
    return kwargs;
  };
  return { positional: star ? positional : listed, named: pairs.length > 0 || doubleStar ? named : () => NO_KWARGS };
}

function spreadInto(kwargs: Map<string, Value>, mapping: Value): void {
  for (const [name, value] of (asMapping(mapping) ?? fail('The argument after ** must be a mapping')).entries()) {
    if (typeof name !== 'string') fail('The keys of a ** argument must be strings');
    if (kwargs.has(name)) fail(`The argument '${name}' is given twice`);
    kwargs.set(name, value);
  }
}

function compileCall(expr: CallExpr, scope: Scope): Evaluate {
  const { callee, args, line } = expr;
  const { positional, named } = compileArguments(args, scope);
  const call = (target: Value, frame: Frame) => {
    const values = positional(frame);
    const kwargs = named(frame);
    frame.line = line;
    return callValue(target, values, kwargs, frame.runtime);
  };
  if (callee.kind !== 'attribute') {
    const target = compileExpr(callee, scope);
    return (frame) => call(target(frame), frame);
  }
  // `text.upper()` runs the method at once, with no bound callable in between.
  const owner = compileExpr(callee.owner, scope);
  const { name } = callee;
  const computed = compileComputed(expr);
  const invoke = (self: Value, frame: Frame): Value => {
    const method = findMethod(self, name);
    if (!method) return call(getAttribute(self, name, frame.runtime.lenient), frame);
    charge(2);
    return method(positional(frame), named(frame), frame.runtime);
  };
  return (frame) => {
    const { variance } = frame.runtime;
    const start = variance.mark;
    const self = owner(frame);
    const beforeArguments = variance.mark;
    const result = invoke(self, frame);
    if (name === 'get' && variance.mark > beforeArguments) computed(frame, [self]);
    else if (beforeArguments > start) computed(frame);
    return result;
  };
}

export function compileFilter({ name, args }: Application, scope: Scope): (operand: Value, frame: Frame) => Value {
  const filter = findFilter(name);
  const { positional, named } = compileArguments(args, scope);
  return (operand, frame) => {
    charge(2);
    return filter(operand, positional(frame), named(frame), frame.runtime);
  };
}
