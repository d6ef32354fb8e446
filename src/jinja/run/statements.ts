import { charge, checkOutput } from '../budget.js';
import { callValue } from '../library/access.js';
import { armOf, mayLeave, namesIn, namesSetIn } from '../syntax/arm.js';
import type { Application, Body, JinjaExpr, JinjaStatement, AssignTarget } from '../syntax/tree.js';
import { toText } from '../values/text.js';
import { Callable, NO_KWARGS, type Value } from '../values/value.js';
import type { Arm } from '../variance.js';
import { compileTarget, type Assign } from './assignment.js';
import { compileChoice } from './choice.js';
import { compileArguments, compileCondition, compileExpr, compileFilter } from './expressions.js';
import type { RunBody } from './frame.js';
import { compileLoop } from './loop.js';
import { compileMacro } from './macro.js';
import { RETURN } from './return.js';
import { targetNames, type Scope } from './scope.js';

/** The statements that follow one, to the end of its scope. */
type Rest = () => Body;

/** `do` prints nothing, but may change what is printed later. */
const PRINTING = new Set<JinjaStatement['kind']>(['print', 'do', 'call-block', 'filter-block']);

/** Compiles the body that owns `scope`. */
export function compileBody(body: Body, scope: Scope): RunBody {
  scope.declareAll(body);
  return compileSequence(body, scope, () => []);
}

function compileSequence(body: Body, scope: Scope, rest: Rest): RunBody {
  const runs = body.map((statement, index) => {
    const compiled = compileStatement(statement, scope, () => [...body.slice(index + 1), ...rest()]);
    const run = PRINTING.has(statement.kind) ? tellingOrigins(compiled) : compiled;
    if ('target' in statement && statement.kind !== 'for')
      for (const name of targetNames(statement.target)) scope.noteUse(name, 'set');
    return run;
  });
  return (frame) => {
    charge(runs.length);
    const { variance } = frame.runtime;
    for (const run of runs) {
      variance.settled = variance.reads;
      variance.settledMark = variance.mark;
      const signal = run(frame);
      if (signal !== undefined) return signal;
    }
    return undefined;
  };
}

function compileStatement(statement: JinjaStatement, scope: Scope, rest: Rest): RunBody {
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
      return varyingWith(
        statement.target,
        compileEffect(statement.value, line, scope, compileTarget(statement.target, scope)),
      );
    case 'if':
      return compileIf(statement, scope, rest);
    case 'for':
      return compileLoop(statement, line, scope, compileBody);
    case 'break':
    case 'continue': {
      const signal = statement.kind;
      return () => signal;
    }
    case 'set-block':
      return varyingWith(statement.target, compileCapture(statement, scope, compileTarget(statement.target, scope)));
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

/** What an assignment sets varies if anything that it read does. */
function varyingWith(target: AssignTarget, assignment: RunBody): RunBody {
  let names: readonly string[] | undefined;
  return (frame) => {
    const { variance } = frame.runtime;
    const { reads, mark } = variance;
    const signal = assignment(frame);
    if (variance.reads > reads) frame.vary((names ??= namesIn(target)), variance.since(mark));
    return signal;
  };
}

function tellingOrigins(statement: RunBody): RunBody {
  return (frame) => {
    if (!frame.sourceMap) return statement(frame);
    const { variance } = frame.runtime;
    const [start, mark] = [frame.output.length, variance.mark];
    const signal = statement(frame);
    if (variance.mark > mark) variance.listener?.printed(start, frame.output.length, variance.since(mark));
    return signal;
  };
}

function compileText(text: string, line: number): RunBody {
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
function compileEffect(expr: JinjaExpr, line: number, scope: Scope, use: Assign): RunBody {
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
function compileReturn(expr: JinjaExpr, line: number, scope: Scope, use: Assign): RunBody | undefined {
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

type If = Extract<JinjaStatement, { kind: 'if' }>;

/** Where one arm returns, what follows the `if` belongs to the others. */
function armsOf({ branches, otherwise, line }: If, rest: Rest): Arm[] {
  const ways = [...branches, { body: otherwise, line }];
  const tests = branches.map(({ test }) => test);
  const after = ways.some(({ body }) => mayLeave(body)) ? rest() : [];
  return ways.map(({ body, line }, index) =>
    armOf(line, tests.slice(0, index + 1), mayLeave(body) ? body : [...body, ...after]),
  );
}

function compileIf(statement: If, scope: Scope, rest: Rest): RunBody {
  const { branches, otherwise } = statement;
  scope.branchDepth++;
  const compiled = branches.map(({ test, body, line }) => ({
    test: compileCondition(test, scope),
    body: compileSequence(body, scope, rest),
    line,
  }));
  const fallback = otherwise.length > 0 ? compileSequence(otherwise, scope, rest) : undefined;
  scope.branchDepth--;
  const chose = compileChoice(scope, () => armsOf(statement, rest));
  let assigned: readonly string[] | undefined;
  return (frame) => {
    let taken = 0;
    for (const { test, line } of compiled) {
      frame.line = line;
      if (test(frame)) break;
      taken++;
    }
    const { variance } = frame.runtime;
    const varies = variance.inStatement;
    const origins = variance.since(variance.settledMark);
    chose(frame, taken, varies, origins);
    if (varies) {
      assigned ??= namesSetIn([...branches.map(({ body }) => body), otherwise]);
      if (assigned.length > 0) frame.vary(assigned, variance.since(variance.settledMark));
    }
    return (compiled[taken]?.body ?? fallback)?.(frame);
  };
}

interface Capture {
  readonly body: Body;
  readonly filters: readonly Application[];
  readonly line: number;
}

function compileCapture({ body, filters, line }: Capture, outer: Scope, use: Assign): RunBody {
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
