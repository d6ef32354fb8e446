import { MAX_INT_DIGITS, narrow } from '../values/numbers.js';
import { Float, type ArithmeticOperator } from '../values/value.js';
import type { JinjaCursor } from './cursor.js';
import type { Application, Arguments, Comparison, JinjaExpr } from './tree.js';

export const CONSTANTS = new Map(
  Object.entries({ true: true, True: true, false: false, False: false, none: null, None: null }),
);
const COMPARISONS: readonly Comparison[] = ['==', '!=', '<', '<=', '>', '>=', 'in'];
const SUMS: readonly ArithmeticOperator[] = ['+', '-'];
const PRODUCTS: readonly ArithmeticOperator[] = ['*', '/', '//', '%'];
const POWERS: readonly ArithmeticOperator[] = ['**'];
const NO_ARGUMENTS: Arguments = { positional: [], named: [] };
const NONE: JinjaExpr = { kind: 'constant', value: null };

/** One method for each level of Jinja's precedence, loosest first. */
export class ExpressionParser {
  /** Every name read so far, in order. */
  readonly reads: string[] = [];

  constructor(private readonly cursor: JinjaCursor) {}

  /** An expression, or several with commas between, which make a tuple. */
  tuple(allowConditional = true): JinjaExpr {
    const { cursor } = this;
    const item = () => (allowConditional ? this.expression() : this.or());
    const first = item();
    if (!cursor.at(',')) return first;
    const items = [first];
    while (cursor.skip(',') && !cursor.at(')') && !cursor.atType('}}') && !cursor.atType('%}')) items.push(item());
    return { kind: 'tuple', items };
  }

  expression(): JinjaExpr {
    return this.cursor.nested(() => {
      let then = this.or();
      while (this.cursor.skip('if')) {
        const { line } = this.cursor.current;
        const test = this.or();
        const otherwise = this.cursor.skip('else') ? this.expression() : undefined;
        then = { kind: 'conditional', test, then, otherwise, line };
      }
      return then;
    });
  }

  filter(): Application {
    return { name: this.dottedName(), args: this.cursor.at('(') ? this.arguments() : NO_ARGUMENTS };
  }

  private or(): JinjaExpr {
    let left = this.and();
    while (this.cursor.skip('or')) left = { kind: 'or', left, right: this.and() };
    return left;
  }

  private and(): JinjaExpr {
    let left = this.not();
    while (this.cursor.skip('and')) left = { kind: 'and', left, right: this.not() };
    return left;
  }

  private not(): JinjaExpr {
    return this.cursor.skip('not') ? { kind: 'not', operand: this.cursor.nested(() => this.not()) } : this.compare();
  }

  private compare(): JinjaExpr {
    const first = this.sum();
    const rest: [Comparison, JinjaExpr][] = [];
    for (let operator = this.comparison(); operator; operator = this.comparison()) rest.push([operator, this.sum()]);
    return rest.length > 0 ? { kind: 'compare', first, rest } : first;
  }

  private comparison(): Comparison | undefined {
    if (!this.cursor.at('not') || !this.cursor.followedBy('in')) return this.operator(COMPARISONS);
    this.cursor.next();
    this.cursor.next();
    return 'not in';
  }

  private sum(): JinjaExpr {
    return this.arithmetic(SUMS, this.concat);
  }

  private readonly concat = (): JinjaExpr => {
    const first = this.arithmetic(PRODUCTS, this.power);
    if (!this.cursor.at('~')) return first;
    const items = [first];
    while (this.cursor.skip('~')) items.push(this.arithmetic(PRODUCTS, this.power));
    return { kind: 'concat', items };
  };

  private readonly power = (): JinjaExpr => this.arithmetic(POWERS, this.filtered);

  private arithmetic(operators: readonly ArithmeticOperator[], operand: () => JinjaExpr): JinjaExpr {
    let left = operand();
    for (let operator = this.operator(operators); operator; operator = this.operator(operators)) {
      left = { kind: 'arithmetic', operator, left, right: operand() };
    }
    return left;
  }

  private operator<T extends string>(operators: readonly T[]): T | undefined {
    for (const operator of operators) if (this.cursor.skip(operator)) return operator;
    return undefined;
  }

  private readonly filtered = (): JinjaExpr => {
    const { cursor } = this;
    for (let operand = this.unary(); ;) {
      if (cursor.skip('|')) operand = { kind: 'filter', operand, applied: this.filter() };
      else if (cursor.skip('is')) operand = this.test(operand);
      else if (cursor.at('(')) operand = this.call(operand);
      else return operand;
    }
  };

  private test(operand: JinjaExpr): JinjaExpr {
    const { cursor } = this;
    const negated = cursor.skip('not');
    const name = this.dottedName();
    let args = NO_ARGUMENTS;
    if (cursor.at('(')) args = this.arguments();
    else if (this.atTestArgument()) args = { positional: [this.postfix(this.primary())], named: [] };
    const test: JinjaExpr = { kind: 'test', operand, applied: { name, args } };
    return negated ? { kind: 'not', operand: test } : test;
  }

  /** A test takes one argument without brackets: `n is divisibleby 3`. */
  private atTestArgument(): boolean {
    const { type, value } = this.cursor.current;
    if (this.cursor.at('is')) this.cursor.fail("Tests cannot be chained with 'is'");
    if (type === 'name') return value !== 'else' && value !== 'or' && value !== 'and';
    return type === 'string' || type === 'int' || type === 'float' || this.cursor.at('[') || this.cursor.at('{');
  }

  private unary(): JinjaExpr {
    const sign = this.operator(SUMS);
    if (!sign) return this.postfix(this.primary());
    return { kind: sign === '-' ? 'negative' : 'positive', operand: this.cursor.nested(() => this.unary()) };
  }

  private postfix(start: JinjaExpr): JinjaExpr {
    const { cursor } = this;
    for (let owner = start; ;) {
      if (cursor.skip('.')) {
        owner = cursor.atType('int')
          ? { kind: 'item', owner, key: this.primary() }
          : { kind: 'attribute', owner, name: cursor.expectType('name') };
      } else if (cursor.skip('[')) owner = this.subscript(owner);
      else if (cursor.at('(')) owner = this.call(owner);
      else return owner;
    }
  }

  private subscript(owner: JinjaExpr): JinjaExpr {
    const { cursor } = this;
    const bound = () => (cursor.at(':') || cursor.at(']') ? NONE : this.expression());
    if (cursor.skip(']')) return { kind: 'item', owner, key: { kind: 'tuple', items: [] } };
    const start = bound();
    if (cursor.skip(',')) {
      return { kind: 'item', owner, key: { kind: 'tuple', items: [start, ...this.itemsUntil(']')] } };
    }
    const result: JinjaExpr = cursor.skip(':')
      ? { kind: 'slice', owner, start, stop: bound(), step: cursor.skip(':') ? bound() : NONE }
      : { kind: 'item', owner, key: start };
    cursor.expect(']');
    return result;
  }

  private call(callee: JinjaExpr): JinjaExpr {
    return { kind: 'call', callee, line: this.cursor.current.line, args: this.arguments() };
  }

  private arguments(): Arguments {
    const { cursor } = this;
    const positional: JinjaExpr[] = [];
    const named = new Map<string, JinjaExpr>();
    let star: JinjaExpr | undefined;
    let doubleStar: JinjaExpr | undefined;
    cursor.expect('(');
    cursor.listUntil(')', () => {
      if (doubleStar) cursor.fail('No argument may follow **kwargs');
      if (cursor.skip('**')) doubleStar = this.expression();
      else if (!star && cursor.skip('*')) star = this.expression();
      else if (cursor.atType('name') && cursor.followedBy('=')) {
        const name = cursor.next().value;
        if (named.has(name)) cursor.fail(`The argument '${name}' is given twice`);
        cursor.next();
        named.set(name, this.expression());
      } else if (star || named.size > 0) cursor.fail('A positional argument may not follow a named one or *args');
      else positional.push(this.expression());
    });
    return { positional, named: [...named], star, doubleStar };
  }

  private primary(): JinjaExpr {
    const { cursor } = this;
    const { type, value } = cursor.current;
    if (type === 'name') {
      cursor.next();
      const constant = CONSTANTS.get(value);
      if (constant !== undefined) return { kind: 'constant', value: constant };
      this.reads.push(value);
      return { kind: 'name', name: value };
    }
    if (type === 'string') {
      let text = '';
      while (cursor.atType('string')) text += cursor.next().value;
      return { kind: 'constant', value: text };
    }
    if (type === 'int' || type === 'float') {
      if (value.length > MAX_INT_DIGITS) cursor.fail(`A number may have at most ${MAX_INT_DIGITS} digits`);
      const digits = cursor.next().value.replaceAll('_', '');
      return { kind: 'constant', value: type === 'int' ? narrow(BigInt(digits)) : new Float(Number(digits)) };
    }
    if (cursor.skip('[')) return { kind: 'list', items: this.itemsUntil(']') };
    if (cursor.skip('{')) return { kind: 'dict', entries: cursor.listUntil('}', () => this.entry()) };
    if (!cursor.skip('(')) cursor.unexpected('an expression');
    const inner: JinjaExpr = cursor.at(')') ? { kind: 'tuple', items: [] } : this.tuple();
    cursor.expect(')');
    return inner;
  }

  private itemsUntil(closer: string): JinjaExpr[] {
    return this.cursor.listUntil(closer, () => this.expression());
  }

  private entry(): [JinjaExpr, JinjaExpr] {
    const key = this.expression();
    this.cursor.expect(':');
    return [key, this.expression()];
  }

  private dottedName(): string {
    let name = this.cursor.expectType('name');
    while (this.cursor.skip('.')) name += `.${this.cursor.expectType('name')}`;
    return name;
  }
}
