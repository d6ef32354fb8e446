import { JinjaError } from '../errors.js';
import type { JinjaCursor } from './cursor.js';
import { CONSTANTS, ExpressionParser } from './expressions.js';
import type {
  Application,
  Body,
  IfBranch,
  JinjaExpr,
  MacroDefinition,
  Parameter,
  JinjaStatement,
  AssignTarget,
} from './tree.js';

const NEEDS_LOADER = new Set(['extends', 'include', 'import', 'from', 'block', 'autoescape']);

export class StatementParser {
  private readonly expressions: ExpressionParser;
  private inLoop = false;

  constructor(private readonly cursor: JinjaCursor) {
    this.expressions = new ExpressionParser(cursor);
  }

  template(): Body {
    return this.statementsUntil([]);
  }

  /** A whole `{% tag name(parameters) %}...{% endtag %}`, read as a macro. */
  macroLike(): MacroDefinition {
    const { line } = this.cursor.current;
    this.cursor.expectType('{%');
    return this.macro(this.cursor.expectType('name'), line);
  }

  /** Stops at the end of the template, or with the cursor on one of the `closers`. */
  private statementsUntil(closers: readonly string[]): Body {
    const { cursor } = this;
    const body: JinjaStatement[] = [];
    while (!cursor.atType('end')) {
      const { type, value, line } = cursor.next();
      if (type === 'text') body.push({ kind: 'text', text: value, line });
      else if (type === '{{') {
        body.push({ kind: 'print', value: this.expressions.tuple(), line });
        cursor.expectType('}}');
      } else if (closers.some((closer) => cursor.at(closer))) break;
      else {
        body.push(this.statement(line, closers));
        cursor.expectType('%}');
      }
    }
    return body;
  }

  /** The rest of an opening tag and its body, up to the name of the tag that ends or continues it. */
  private body(tag: string, line: number, ...continuations: string[]): Body {
    const { cursor } = this;
    cursor.skip(':');
    cursor.expectType('%}');
    const body = cursor.nested(() => this.statementsUntil([`end${tag}`, ...continuations]));
    if (cursor.atType('end')) cursor.fail(`This {% ${tag} %} has no {% end${tag} %}`, line);
    return body;
  }

  private closedBody(tag: string, line: number): Body {
    const body = this.body(tag, line);
    this.cursor.next();
    return body;
  }

  private statement(line: number, closers: readonly string[]): JinjaStatement {
    const tag = this.cursor.expectType('name');
    switch (tag) {
      case 'if':
        return this.if(line);
      case 'for':
        return this.for(line);
      case 'set':
        return this.set(line);
      case 'with':
        return this.with(line);
      case 'call':
        return this.callBlock(line);
      case 'do':
      case 'print':
        return { kind: tag, value: this.expressions.tuple(), line };
      case 'macro':
        return { kind: 'macro', macro: this.macro(tag, line), line };
      case 'filter': {
        const filters = [this.expressions.filter(), ...this.filters()];
        return { kind: 'filter-block', filters, body: this.closedBody(tag, line), line };
      }
      case 'break':
      case 'continue':
        return this.inLoop ? { kind: tag, line } : this.cursor.fail(`{% ${tag} %} is outside any loop`, line);
      default:
        if (NEEDS_LOADER.has(tag)) {
          throw new JinjaError('unsupported', `{% ${tag} %} is not supported`).leaving(this.cursor.file, line);
        }
        return this.cursor.fail(
          `Unexpected tag '${tag}'${closers[0] ? `. The open block ends with '${closers[0]}'` : ''}`,
          line,
        );
    }
  }

  private if(line: number): JinjaStatement {
    const branches: IfBranch[] = [];
    do {
      const branchLine = this.cursor.current.line;
      branches.push({
        test: this.expressions.tuple(false),
        body: this.body('if', line, 'elif', 'else'),
        line: branchLine,
      });
    } while (this.cursor.skip('elif'));
    return { kind: 'if', branches, otherwise: this.otherwise('if', line), line };
  }

  private otherwise(tag: string, line: number): Body {
    return this.cursor.next().value === 'else' ? this.closedBody(tag, line) : [];
  }

  private for(line: number): JinjaStatement {
    const { cursor } = this;
    const target = this.targets(false);
    cursor.expect('in');
    const source = this.expressions.tuple(false);
    const condition = cursor.skip('if') ? this.expressions.expression() : undefined;
    const recursive = cursor.skip('recursive');
    const body = this.within(true, () => this.body('for', line, 'else'));
    const otherwise = this.within(this.inLoop && !recursive, () => this.otherwise('for', line));
    return { kind: 'for', target, source, condition, recursive, body, otherwise, line };
  }

  private within(inLoop: boolean, parse: () => Body): Body {
    const outer = this.inLoop;
    this.inLoop = inLoop;
    const body = parse();
    this.inLoop = outer;
    return body;
  }

  private set(line: number): JinjaStatement {
    const target = this.targets(true);
    if (this.cursor.skip('=')) return { kind: 'set', target, value: this.expressions.tuple(), line };
    return { kind: 'set-block', target, filters: this.filters(), body: this.closedBody('set', line), line };
  }

  private with(line: number): JinjaStatement {
    const bindings: [AssignTarget, JinjaExpr][] = [];
    while (!this.cursor.atType('%}')) {
      if (bindings.length > 0) this.cursor.expect(',');
      const target = this.targets(false);
      this.cursor.expect('=');
      bindings.push([target, this.expressions.expression()]);
    }
    return { kind: 'with', bindings, body: this.closedBody('with', line), line };
  }

  private callBlock(line: number): JinjaStatement {
    const parameters = this.parameters();
    const call = this.expressions.expression();
    if (call.kind !== 'call') return this.cursor.fail('{% call %} needs a call, such as name()', line);
    return { kind: 'call-block', call, caller: this.definition('caller', parameters, 'call', line), line };
  }

  private macro(tag: string, line: number): MacroDefinition {
    return this.definition(this.assignableName(), this.parameters(), tag, line);
  }

  private definition(name: string, parameters: readonly Parameter[], tag: string, line: number): MacroDefinition {
    const firstRead = this.expressions.reads.length;
    const body = this.within(false, () => this.closedBody(tag, line));
    return { name, parameters, body, reads: new Set(this.expressions.reads.slice(firstRead)), line };
  }

  private parameters(): Parameter[] {
    const { cursor } = this;
    if (!cursor.skip('(')) return [];
    let hasDefaults = false;
    return cursor.listUntil(')', () => {
      const name = this.assignableName();
      if (!cursor.skip('='))
        return hasDefaults ? cursor.fail(`'${name}' needs a default, as it follows one`) : { name };
      hasDefaults = true;
      return { name, fallback: this.expressions.expression() };
    });
  }

  private filters(): Application[] {
    const filters: Application[] = [];
    while (this.cursor.skip('|')) filters.push(this.expressions.filter());
    return filters;
  }

  private targets(allowAttribute: boolean): AssignTarget {
    const { cursor } = this;
    const first = this.target(allowAttribute);
    if (!cursor.at(',')) return first;
    const targets = [first];
    while (cursor.skip(',') && !cursor.at(')') && !cursor.at('in')) targets.push(this.target(allowAttribute));
    return { kind: 'unpack', targets };
  }

  private target(allowAttribute: boolean): AssignTarget {
    const { cursor } = this;
    if (cursor.skip('(')) {
      const inner = cursor.nested(() => this.targets(false));
      cursor.expect(')');
      return inner;
    }
    const name = this.assignableName();
    if (allowAttribute && cursor.skip('.')) return { kind: 'attribute', owner: name, name: cursor.expectType('name') };
    return { kind: 'name', name };
  }

  private assignableName(): string {
    const name = this.cursor.expectType('name');
    return CONSTANTS.has(name) ? this.cursor.fail(`Cannot assign to '${name}'`) : name;
  }
}
