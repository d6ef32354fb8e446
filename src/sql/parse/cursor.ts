import type { NamePart } from '../analysis.js';
import { type Dialect } from '../dialects/index.js';
import type { Call, Expr, Name, QuerySyntax } from '../syntax.js';
import { SqlSyntaxError, type Token } from '../tokenise.js';
import { wordSet } from '../words.js';

/** The two rules that every other rule may call back into. */
export interface Grammar {
  expression(cursor: Cursor, tighterThan?: number): Expr;
  query(cursor: Cursor): QuerySyntax;
}

export const MAX_NESTING = 200;

/** Words that never start an expression or name a table. */
export const RESERVED = wordSet(`select from where group having order union intersect on and or then else when as by
  distinct join with`);

/** Words that may follow an expression or a table, and so cannot be its alias without `as`. */
const FOLLOWERS = wordSet(`qualify limit offset fetch window except minus into using inner left right full cross natural
  lateral tablesample match_recognize match_condition not is in for`);
const FOLLOWING_PAIRS = wordSet(`start:with connect:by cluster:by distribute:by sort:by asof:join asof:left semi:join
  anti:join positional:join outer:join pivot:( unpivot:( unpivot:include unpivot:exclude sample:( sample:row
  sample:block sample:system sample:bernoulli at:( before:( changes:( version:as timestamp:as`);

const LIST_ENDS = wordSet('from ) ; where union having qualify');

export class Cursor {
  position = 0;
  private depth = 0;
  private readonly endToken: Token;
  /** Expressions that were written in parentheses. */
  readonly parenthesised = new Set<Expr>();

  constructor(
    readonly sql: string,
    private readonly tokens: readonly Token[],
    readonly dialect: Dialect,
    private readonly grammar: Grammar,
  ) {
    const end = tokens.at(-1)?.end ?? 0;
    this.endToken = { kind: 'end', text: '', key: '', start: end, end };
  }

  peek(ahead = 0): Token {
    return this.tokens[this.position + ahead] ?? this.endToken;
  }

  next(): Token {
    return this.tokens[this.position++] ?? this.fail('more SQL');
  }

  /** Where the next token starts. */
  get start(): number {
    return this.peek().start;
  }

  /** Where the last token taken ends. */
  get end(): number {
    return this.peek(-1).end;
  }

  at(key: string, then?: string): boolean {
    return this.peek().key === key && (then === undefined || this.peek(1).key === then);
  }

  take(key: string, then?: string): boolean {
    if (!this.at(key, then)) return false;
    this.position += then === undefined ? 1 : 2;
    return true;
  }

  takeAny(...keys: readonly string[]): string | undefined {
    return keys.includes(this.peek().key) ? this.next().key : undefined;
  }

  expect(key: string): void {
    if (!this.take(key)) this.fail(key);
  }

  fail(expected: string, certain = false): never {
    const { kind, start, end } = this.peek();
    const found = kind === 'end' ? 'the end of the query' : this.sql.slice(start, Math.min(end, start + 40));
    throw new SqlSyntaxError(`Expected ${expected}, but found ${found}.`, start, certain);
  }

  nested<T>(parse: () => T): T {
    if (++this.depth > MAX_NESTING) throw new SqlSyntaxError(`It nests over ${MAX_NESTING} levels deep.`, this.start);
    const result = parse();
    this.depth--;
    return result;
  }

  expression(tighterThan?: number): Expr {
    return this.nested(() => this.grammar.expression(this, tighterThan));
  }

  /** An expression where leaving it out is an error in every dialect. */
  operand(tighterThan?: number): Expr {
    const { kind, key } = this.peek();
    if (kind === 'end' || key === ')' || key === ',' || RESERVED.has(key)) this.fail('an expression', true);
    return this.expression(tighterThan);
  }

  query(): QuerySyntax {
    return this.nested(() => this.grammar.query(this));
  }

  /** Whether a query starts `ahead` tokens on. `((select 1) + 2)` does not start with one. */
  atQuery(ahead = 0): boolean {
    const { key } = this.peek(ahead);
    if (key !== '(') return key === 'select' || key === 'with' || key === 'from' || this.atValues(ahead);
    if (ahead > MAX_NESTING || !this.atQuery(ahead + 1)) return false;
    const after = this.peek(this.closing(ahead) + 1).key;
    return [')', 'union', 'intersect', 'except', 'minus', 'order', 'limit'].includes(after);
  }

  atValues(ahead = 0): boolean {
    const after = this.peek(ahead + 1);
    return (
      this.peek(ahead).key === 'values' && (after.key === '(' || after.kind === 'number' || after.kind === 'string')
    );
  }

  /** How far ahead the parenthesis that opens `ahead` tokens on is closed. */
  closing(ahead: number): number {
    for (let depth = 0; ; ahead++) {
      const { key, kind } = this.peek(ahead);
      if (key === '(') depth++;
      else if ((key === ')' && --depth === 0) || kind === 'end') return ahead;
    }
  }

  /** Takes a parenthesised run of tokens that names no column, and returns its text. */
  skipParentheses(): string {
    if (!this.at('(')) this.fail('(');
    const from = this.position;
    this.position += this.closing(0) + 1;
    return this.textSince(from);
  }

  textSince(position: number): string {
    const taken = this.tokens.slice(position, this.position);
    return taken.map((token) => token.key || this.sql.slice(token.start, token.end)).join(' ');
  }

  /** Whether a clause's list ends `ahead` tokens on. */
  atListEnd(ahead = 0): boolean {
    const { kind, key } = this.peek(ahead);
    return kind === 'end' || LIST_ENDS.has(key) || this.peek(ahead + 1).key === 'by';
  }

  list<T>(item: () => T): T[] {
    const items = [item()];
    while (this.take(',')) items.push(item());
    return items;
  }

  /** A list up to `close`, which may be empty or end in a comma. */
  listUntil<T>(close: string, item: () => T): T[] {
    const items: T[] = [];
    while (!this.at(close)) {
      items.push(item());
      if (!this.take(',')) break;
    }
    this.expect(close);
    return items;
  }

  inParentheses<T>(parse: () => T): T {
    this.expect('(');
    const result = parse();
    this.expect(')');
    return result;
  }

  /** `a` or `(a, b)` */
  oneOrList<T>(item: () => T): T[] {
    return this.take('(') ? this.listUntil(')', item) : [item()];
  }

  atName(ahead = 0): boolean {
    const { kind } = this.peek(ahead);
    return kind === 'word' || kind === 'quoted';
  }

  namePart(): NamePart {
    if (!this.atName()) this.fail('a name');
    const { text, kind } = this.next();
    return { text, quoted: kind === 'quoted' };
  }

  name(): Name {
    const { start } = this;
    const parts = [this.namePart()];
    while (this.at('.') && this.atName(1)) {
      this.position++;
      parts.push(this.namePart());
    }
    return { kind: 'name', parts, start, end: this.end };
  }

  /** Whether the next word ends what came before it, instead of naming it. */
  atFollower(): boolean {
    const { key } = this.peek();
    return RESERVED.has(key) || FOLLOWERS.has(key) || FOLLOWING_PAIRS.has(`${key}:${this.peek(1).key}`);
  }

  alias(): NamePart | undefined {
    if (!this.take('as')) return this.atName() && !this.atFollower() ? this.namePart() : undefined;
    return this.peek().kind === 'string' ? { text: this.next().text.slice(1, -1), quoted: true } : this.namePart();
  }

  call(name: string, args: readonly Expr[], start: number): Call {
    return { kind: 'call', name, args, start, end: this.end };
  }

  literal(text: string, start = this.peek(-1).start): Expr {
    return { kind: 'literal', text, start, end: this.end };
  }
}
