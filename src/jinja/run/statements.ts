import { charge, checkOutput } from '../budget.js';
import { callValue } from '../library/access.js';
import type { Application, Body, Branch, Expr, Statement } from '../syntax/tree.js';
import { toText } from '../values/text.js';
import { Callable, NO_KWARGS, type Value } from '../values/value.js';
import { compileTarget, type Assign } from './assignment.js';
import { compileArguments, compileCondition, compileExpr, compileFilter } from './expressions.js';
import { RETURN, type Run } from './frame.js';
import { compileLoop } from './loop.js';
import { compileMacro } from './macro.js';
import { targetNames, type Scope } from './scope.js';

/** Compiles the body that owns `scope`. */
export function compileBody(body: Body, scope: Scope): Run {
  scope.declareAll(body);
  return compileSequence(body, scope);
}

function compileSequence(body: Body, scope: Scope): Run {
  const runs = body.map((statement) => {
    const run = compileStatement(statement, scope);
    if ('target' in statement && statement.kind !== 'for')
      for (const name of targetNames(statement.target)) scope.noteUse(name, 'set');
    return run;
  });
  return (frame) => {
    charge(runs.length);
    for (const run of runs) {
      const signal = run(frame);
      if (signal !== undefined) return signal;
    }
    return undefined;
  };
}

function compileStatement(statement: Statement, scope: Scope): Run {
  const { line } = statement;
  const write: Assign = (frame, value) => frame.write(toText(value), line);
  switch (statement.kind) {
    case 'text':
      return compileText(statement.text, line);
    case 'print':
      return compileEffect(statement.value, line, scope, write);
    case 'do':
      return compileEffect(statement.value, line, scope, () => undefined);
    case 'set':
      return compileEffect(statement.value, line, scope, compileTarget(statement.target, scope));
    case 'if':
      return compileIf(statement.branches, statement.otherwise, scope);
    case 'for':
      return compileLoop(statement, line, scope, compileBody);
    case 'break':
    case 'continue': {
      const signal = statement.kind;
      return () => signal;
    }
    case 'set-block':
      return compileCapture(statement, scope, compileTarget(statement.target, scope));
    case 'filter-block':
      return compileCapture(statement, scope, write);
    case 'with': {
      const inner = scope.block();
      const bindings = statement.bindings.map(
        ([target, value]) => [compileTarget(target, inner), compileExpr(value, scope)] as const,
      );
      const body = compileBody(statement.body, inner);
      const clear = inner.clearer();
      return (frame) => {
        frame.line = line;
        clear(frame);
        charge(bindings.length);
        for (const [assign, value] of bindings) assign(frame, value(frame));
        return body(frame);
      };
    }
    case 'macro': {
      const { name } = statement.macro;
      const slot = scope.declare(name);
      const macro = compileMacro(statement.macro, scope, compileBody, true);
      return (frame) => {
        frame.slots[slot] = new Callable(name, (args, kwargs) => macro(frame, args, kwargs, frame.runtime));
        return undefined;
      };
    }
    case 'call-block': {
      const callee = compileExpr(statement.call.callee, scope);
      const { positional, named } = compileArguments(statement.call.args, scope);
      const body = compileMacro(statement.caller, scope, compileBody, false);
      return (frame) => {
        frame.line = line;
        const caller = new Callable('caller', (args, kwargs) => body(frame, args, kwargs, frame.runtime));
        write(
          frame,
          callValue(callee(frame), positional(frame), new Map(named(frame)).set('caller', caller), frame.runtime),
        );
        return undefined;
      };
    }
  }
}

function compileText(text: string, line: number): Run {
  return (frame) => {
    const { sourceMap, output } = frame;
    frame.line = line;
    checkOutput(output.length + text.length);
    frame.output = output + text;
    if (!sourceMap) return undefined;
    for (let start = 0, current = line; start < text.length; current++) {
      sourceMap.push(output.length + start, current);
      start = text.indexOf('\n', start) + 1 || text.length;
    }
    return undefined;
  };
}

/** Evaluates an expression and hands its value to `use`. */
function compileEffect(expr: Expr, line: number, scope: Scope, use: Assign): Run {
  const returning = compileReturn(expr, line, scope, use);
  if (returning) return returning;
  const value = compileExpr(expr, scope);
  return (frame) => {
    frame.line = line;
    const result = value(frame);
    frame.line = line;
    use(frame, result);
    return undefined;
  };
}

/** A statement that is only `name(value)` may be a return, which then needs no exception. */
function compileReturn(expr: Expr, line: number, scope: Scope, use: Assign): Run | undefined {
  if (expr.kind !== 'call' || expr.callee.kind !== 'name') return undefined;
  const { positional, named, star, doubleStar } = expr.args;
  if (!positional[0] || positional.length > 1 || named.length > 0 || star || doubleStar) return undefined;
  const callee = compileExpr(expr.callee, scope);
  const argument = compileExpr(positional[0], scope);
  return (frame) => {
    frame.line = line;
    const target = callee(frame);
    const value = argument(frame);
    if (target === RETURN) {
      frame.returned = value;
      return 'return';
    }
    frame.line = expr.line;
    use(frame, callValue(target, [value], NO_KWARGS, frame.runtime));
    return undefined;
  };
}

function compileIf(branches: readonly Branch[], otherwise: Body, scope: Scope): Run {
  scope.branchDepth++;
  const compiled = branches.map(({ test, body, line }) => ({
    test: compileCondition(test, scope),
    body: compileSequence(body, scope),
    line,
  }));
  const fallback = otherwise.length > 0 ? compileSequence(otherwise, scope) : undefined;
  scope.branchDepth--;
  return (frame) => {
    for (const { test, body, line } of compiled) {
      frame.line = line;
      if (test(frame)) return body(frame);
    }
    return fallback?.(frame);
  };
}

interface Capture {
  readonly body: Body;
  readonly filters: readonly Application[];
  readonly line: number;
}

function compileCapture({ body, filters, line }: Capture, outer: Scope, use: Assign): Run {
  const scope = outer.block();
  const run = compileBody(body, scope);
  const clear = scope.clearer();
  const compiled = filters.map((filter) => compileFilter(filter, scope));
  return (frame) => {
    const { output, sourceMap } = frame;
    frame.output = '';
    frame.sourceMap = undefined;
    clear(frame);
    const signal = run(frame);
    let value: Value = frame.output;
    frame.output = output;
    frame.sourceMap = sourceMap;
    if (signal !== undefined) return signal;
    frame.line = line;
    for (const filter of compiled) value = filter(value, frame);
    use(frame, value);
    return undefined;
  };
}
