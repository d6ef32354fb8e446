import { charge } from '../budget.js';
import { fail } from '../errors.js';
import { armOf, namesIn } from '../syntax/arm.js';
import type { ForLoop } from '../syntax/tree.js';
import { iterate } from '../values/collections.js';
import { equals } from '../values/compare.js';
import { toText } from '../values/text.js';
import { Callable, HostObject, Tuple, Undefined, type Value } from '../values/value.js';
import { compileTarget } from './assignment.js';
import { compileChoice } from './choice.js';
import { compileCondition, compileExpr } from './expressions.js';
import { Frame, type RunBody, type Signal } from './frame.js';
import { runFrame, type CompileBody } from './macro.js';
import type { Scope } from './scope.js';

type Recurse = (source: Value) => Value;

/** The `loop` variable. Like Jinja's, it applies the loop's condition no further ahead than it is asked to look. */
class Loop extends HostObject {
  readonly typeName = 'LoopContext';
  index = -1;
  private readonly accepted: Value[] = [];
  private examined = 0;
  private lastSeen: Value | undefined;

  constructor(
    private readonly source: readonly Value[],
    private readonly accepts: ((item: Value) => boolean) | undefined,
    private readonly depth: number,
    private readonly recurse: Recurse | undefined,
  ) {
    super();
  }

  at(index: number): Value | undefined {
    if (!this.accepts) return this.source[index];
    while (this.accepted.length <= index && this.examined < this.source.length) {
      const item = this.source[this.examined++] ?? null;
      if (this.accepts(item)) this.accepted.push(item);
    }
    return this.accepted[index];
  }

  override length(): number {
    if (!this.accepts) return this.source.length;
    this.at(Infinity);
    return this.accepted.length;
  }

  attribute(name: string): Value | undefined {
    switch (name) {
      case 'last':
        return this.at(this.index + 1) === undefined;
      case 'first':
        return this.index === 0;
      case 'index':
        return this.index + 1;
      case 'index0':
        return this.index;
      case 'length':
        return this.length();
      case 'revindex':
        return this.length() - this.index;
      case 'revindex0':
        return this.length() - this.index - 1;
      case 'depth':
        return this.depth + 1;
      case 'depth0':
        return this.depth;
      case 'previtem':
        return this.at(this.index - 1);
      case 'nextitem':
        return this.at(this.index + 1);
      case 'cycle':
        return new Callable(name, (args) =>
          args.length > 0 ? (args[this.index % args.length] ?? null) : fail('cycle() needs items'),
        );
      case 'changed':
        return new Callable(name, (args) => {
          const previous = this.lastSeen;
          this.lastSeen = new Tuple(args);
          return previous === undefined || !equals(previous, this.lastSeen);
        });
      default:
        return undefined;
    }
  }

  override call([source = new Undefined('iterable')]: readonly Value[]): Value {
    return this.recurse ? this.recurse(source) : fail("Mark the loop 'recursive' to call loop()");
  }
}

function compileAcceptor({ target, condition }: ForLoop, outer: Scope) {
  if (!condition) return undefined;
  const scope = outer.block();
  const assign = compileTarget(target, scope);
  const test = compileCondition(condition, scope);
  return (frame: Frame) => (item: Value) => {
    assign(frame, item);
    return test(frame);
  };
}

export function compileLoop(statement: ForLoop, line: number, outer: Scope, compileBody: CompileBody): RunBody {
  const source = compileExpr(statement.source, outer);
  const home = statement.recursive ? outer.function() : outer;
  const acceptor = compileAcceptor(statement, home);
  const scope = home.block();
  const assign = compileTarget(statement.target, scope);
  const loopSlot = scope.declare('loop');
  const body = compileBody(statement.body, scope);
  const clear = scope.clearer();
  const elseScope = home.block();
  const otherwise = compileBody(statement.otherwise, elseScope);
  const clearElse = elseScope.clearer();
  const chose = compileChoice(outer, () => [armOf(line, [statement.source], statement.body)]);

  const run = (frame: Frame, items: readonly Value[], depth: number, recurse?: Recurse): Signal => {
    const loop = new Loop(items, acceptor?.(frame), depth, recurse);
    // Jinja runs `else` unless some pass reached the end of the body.
    let completed = false;
    for (let item = loop.at(0); item !== undefined; item = loop.at(loop.index + 1)) {
      loop.index++;
      clear(frame);
      frame.line = line;
      frame.slots[loopSlot] = loop;
      assign(frame, item);
      const signal = body(frame);
      if (signal === 'return') return signal;
      if (signal === 'break') break;
      completed ||= signal === undefined;
    }
    if (completed) return undefined;
    clearElse(frame);
    return otherwise(frame);
  };

  return (frame) => {
    frame.line = line;
    charge(2);
    if (!statement.recursive) {
      const items = iterate(source(frame));
      const { variance } = frame.runtime;
      const [varies, origins] = [variance.inStatement, variance.since(variance.settledMark)];
      if (varies) frame.vary(namesIn(statement.target), origins);
      chose(frame, items.length > 0 ? 0 : -1, varies, origins);
      return run(frame, items, 0);
    }
    const descend = (items: Value, depth: number): Value => {
      const level: RunBody = (inner) => run(inner, iterate(items), depth, (next) => descend(next, depth + 1));
      return runFrame(level, new Frame(frame.runtime, frame, home.layout.slotCount, line), outer.file, false);
    };
    frame.write(toText(descend(source(frame), 0)), line);
    return undefined;
  };
}
