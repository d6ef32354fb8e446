import { MAX_NESTING } from '../budget.js';
import { JinjaError } from '../errors.js';
import { syntaxError, type JinjaToken } from './lexer.js';

const END: JinjaToken = { type: 'end', value: '', line: 1 };

/** A position in a list of tokens. */
export class JinjaCursor {
  current: JinjaToken;
  private index = 0;
  private depth = 0;

  constructor(
    private readonly tokens: readonly JinjaToken[],
    readonly file: string,
  ) {
    this.current = tokens[0] ?? END;
  }

  next(): JinjaToken {
    const token = this.current;
    this.current = this.tokens[++this.index] ?? token;
    return token;
  }

  atType(type: JinjaToken['type']): boolean {
    return this.current.type === type;
  }

  /** Whether the current token is this operator or word. */
  at(value: string): boolean {
    return isSymbol(this.current, value);
  }

  followedBy(value: string): boolean {
    return isSymbol(this.tokens[this.index + 1] ?? END, value);
  }

  skip(value: string): boolean {
    if (!this.at(value)) return false;
    this.next();
    return true;
  }

  expect(value: string): void {
    if (!this.skip(value)) this.unexpected(`'${value}'`);
  }

  expectType(type: JinjaToken['type']): string {
    if (this.current.type !== type)
      this.unexpected(type === 'name' ? 'a name' : type === 'end' ? 'the end' : `'${type}'`);
    return this.next().value;
  }

  /** Reads comma-separated items, allowing a trailing comma, up to and including `closer`. */
  listUntil<T>(closer: string, item: () => T): T[] {
    const items: T[] = [];
    while (!this.skip(closer)) {
      items.push(item());
      if (!this.skip(',') && !this.at(closer)) this.unexpected(`',' or '${closer}'`);
    }
    return items;
  }

  nested<T>(parse: () => T): T {
    if (++this.depth > MAX_NESTING) {
      const message = `The template is nested more than ${MAX_NESTING} levels deep`;
      throw new JinjaError('limit', message).leaving(this.file, this.current.line);
    }
    const result = parse();
    this.depth--;
    return result;
  }

  unexpected(wanted: string): never {
    const { type, value } = this.current;
    const found = type === 'end' ? 'the end' : type === 'string' || type === 'text' ? `a ${type}` : `'${value}'`;
    return this.fail(`Expected ${wanted}, found ${found}`);
  }

  fail(message: string, line = this.current.line): never {
    throw syntaxError(message, this.file, line);
  }
}

function isSymbol(token: JinjaToken, value: string): boolean {
  return token.value === value && (token.type === 'operator' || token.type === 'name');
}
