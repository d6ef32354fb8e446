import { JinjaError } from '../errors.js';

export interface JinjaToken {
  readonly type: 'text' | '{{' | '}}' | '{%' | '%}' | 'name' | 'string' | 'int' | 'float' | 'operator' | 'end';
  readonly value: string;
  readonly line: number;
}

export function syntaxError(message: string, file: string, line: number): JinjaError {
  return new JinjaError('syntax', message).leaving(file, line);
}

export function normaliseNewlines(source: string): string {
  return source.replace(/\r\n?/g, '\n');
}

/** The offset after the quote that closes the string opened at `start`, or -1. */
export function endOfString(source: string, start: number): number {
  const quote = source[start];
  for (let at = start + 1; at < source.length; at++) {
    if (source[at] === quote) return at + 1;
    if (source[at] === '\\') at++;
  }
  return -1;
}

export function matchAt(pattern: RegExp, source: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(source);
}

export const TAG_START = /\{[{%#]/g;
export const RAW_START = /\{%[-+]?\s*raw\s*(-?)%\}/y;
export const RAW_END = /\{%([-+]?)\s*endraw\s*([-+]?)%\}/g;
const SPACE = /\s*/y;
const NAME = /[A-Za-z_]\w*(?![\w\u0080-\uffff])|[\p{ID_Start}_]\p{ID_Continue}*/uy;
const FLOAT = /(?<!\.)\d+(?:_\d+)*(?:(?:\.\d+(?:_\d+)*)?e[+-]?\d+(?:_\d+)*|\.\d+(?:_\d+)*)/iy;
const INT = /0b(?:_?[01])+|0o(?:_?[0-7])+|0x(?:_?[\da-f])+|[1-9](?:_?\d)*|0(?:_?0)*/iy;
const OPERATOR = /\*\*|\/\/|[=!<>]=|[-+*/%~[\](){}<>=.:|,;]/y;
const CLOSERS = new Map(Object.entries({ '(': ')', '[': ']', '{': '}' }));
const ESCAPE = /\\(?:x([\da-fA-F]{2})|u([\da-fA-F]{4})|U([\da-fA-F]{8})|([0-7]{1,3})|([^]))/g;
const SIMPLE_ESCAPES = new Map(
  Object.entries({
    '\n': '',
    '\\': '\\',
    "'": "'",
    '"': '"',
    a: '\x07',
    b: '\b',
    f: '\f',
    n: '\n',
    r: '\r',
    t: '\t',
    v: '\v',
  }),
);

class Lexer {
  readonly tokens: JinjaToken[] = [];
  private at = 0;

  constructor(
    private readonly source: string,
    private readonly file: string,
    private line: number,
  ) {}

  run(isExpression: boolean): JinjaToken[] {
    if (isExpression) this.code(undefined);
    while (this.at < this.source.length) this.textAndTag();
    this.push('end', '');
    return this.tokens;
  }

  private textAndTag(): void {
    const { source } = this;
    const tag = matchAt(TAG_START, source, this.at);
    if (!tag) return this.text(source.length, false);
    const sign = source[tag.index + 2];
    this.text(tag.index, sign === '-');
    const raw = tag[0] === '{%' && matchAt(RAW_START, source, this.at);
    if (raw) return this.raw(raw);
    this.at += sign === '-' || sign === '+' ? 3 : 2;
    if (tag[0] === '{#') return this.comment();
    this.push(tag[0] === '{{' ? '{{' : '{%', tag[0]);
    this.code(tag[0] === '{{' ? '}}' : '%}');
  }

  private text(end: number, trimEnd: boolean): void {
    const text = this.source.slice(this.at, end);
    const kept = trimEnd ? text.trimEnd() : text;
    if (kept) this.push('text', kept);
    this.advance(end);
  }

  private raw(start: RegExpExecArray): void {
    const end = matchAt(RAW_END, this.source, this.at) ?? this.fail('This {% raw %} has no {% endraw %}');
    this.advance(this.at + start[0].length);
    if (start[1]) this.skipSpace();
    this.text(end.index, end[1] === '-');
    this.advance(end.index + end[0].length);
    if (end[2] === '-') this.skipSpace();
  }

  private comment(): void {
    const end = this.source.indexOf('#}', this.at);
    if (end < 0) this.fail('This {# comment has no closing #}');
    const trims = end > this.at && this.source[end - 1] === '-';
    this.advance(end + 2);
    if (trims) this.skipSpace();
  }

  private code(closer: '}}' | '%}' | undefined): void {
    const { source, line } = this;
    const open: string[] = [];
    for (this.skipSpace(); this.at < source.length; this.skipSpace()) {
      const char = source.charAt(this.at);
      if (closer && open.length === 0) {
        const signed = char === '-' || (char === '+' && closer === '%}');
        if (source.startsWith(closer, signed ? this.at + 1 : this.at)) {
          this.push(closer, closer);
          this.at += signed ? 3 : 2;
          if (char === '-') this.skipSpace();
          return;
        }
      }
      if (char === '"' || char === "'") this.string();
      else if (char >= '0' && char <= '9') {
        if (!this.take(FLOAT, 'float')) this.take(INT, 'int');
      } else if (this.take(OPERATOR, 'operator')) this.balance(char, open);
      else if (!this.take(NAME, 'name')) this.fail(`Unexpected character ${JSON.stringify(char)}`);
    }
    if (closer) throw syntaxError(`This tag has no closing ${closer}`, this.file, line);
  }

  private balance(char: string, open: string[]): void {
    const closer = CLOSERS.get(char);
    if (closer) open.push(closer);
    else if (')]}'.includes(char)) {
      const expected = open.pop();
      if (expected !== char) this.fail(`Unexpected '${char}'${expected ? `, expected '${expected}'` : ''}`);
    }
  }

  private string(): void {
    const end = endOfString(this.source, this.at);
    if (end < 0) this.fail('This string has no closing quote');
    const body = this.source.slice(this.at + 1, end - 1);
    this.push('string', body.includes('\\') ? this.unescape(body) : body);
    this.advance(end);
  }

  private unescape(body: string): string {
    return body.replace(ESCAPE, (whole, x?: string, u?: string, wide?: string, octal?: string, char?: string) => {
      if (char !== undefined && !'xuU'.includes(char)) return SIMPLE_ESCAPES.get(char) ?? whole;
      const code = octal ? parseInt(octal, 8) : parseInt(x ?? u ?? wide ?? '', 16);
      return code <= 0x10ffff
        ? String.fromCodePoint(code)
        : this.fail(`Bad escape ${whole}. Write \\\\ for a backslash`);
    });
  }

  private take(pattern: RegExp, type: JinjaToken['type']): boolean {
    pattern.lastIndex = this.at;
    if (!pattern.test(this.source)) return false;
    this.push(type, this.source.slice(this.at, pattern.lastIndex));
    this.at = pattern.lastIndex;
    return true;
  }

  private skipSpace(): void {
    const code = this.source.charCodeAt(this.at);
    if (code > 32 && code < 127) return;
    SPACE.lastIndex = this.at;
    if (SPACE.test(this.source)) this.advance(SPACE.lastIndex);
  }

  private advance(to: number): void {
    for (; this.at < to; this.at++) if (this.source.charCodeAt(this.at) === 10) this.line++;
  }

  private push(type: JinjaToken['type'], value: string): void {
    this.tokens.push({ type, value, line: this.line });
  }

  private fail(message: string): never {
    throw syntaxError(message, this.file, this.line);
  }
}

/** As in Jinja, every line ending becomes `\n` and one at the very end is dropped. */
export function tokenise(source: string, file: string, firstLine: number, isExpression = false): JinjaToken[] {
  const text = normaliseNewlines(source);
  return new Lexer(text.endsWith('\n') ? text.slice(0, -1) : text, file, firstLine).run(isExpression);
}
