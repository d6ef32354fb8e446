/** Reads the objects in a stream that holds one, an array of them, or one a line. */
import { type ParsedTokenInfo, Tokenizer, TokenParser, TokenType } from '@streamparser/json';

export type ReadEvent = { readonly line: number } & (
  { readonly value: unknown; readonly bytes: number } | { readonly fault: string }
);

interface OpenObject {
  readonly line: number;
  readonly offset: number;
  readonly parser: TokenParser;
  depth: number;
  /** Whether a field starts on the line of its first brace, as it does not when JSON is indented. */
  isCompact?: boolean;
  value?: unknown;
  fault?: string;
}

const CUT_SHORT = 'is cut short';
const INVALID = 'is not valid JSON';
const MAX_WORD_BYTES = 256;

/** A broken object is reported, and reading goes on: after it, or at the next line if even its tokens are broken. */
export class EventReader {
  private readonly entries: ReadEvent[] = [];
  /** Absent from a broken token until reading goes on. */
  private tokenizer?: Tokenizer;
  private open?: OpenObject;
  private inArray = false;
  private line = 1;
  private atMargin = true;
  /** In indented JSON, the rest of a broken object is skipped too, up to a line like this. */
  private resumesAt?: RegExp;
  private indent = '';
  /** The bytes that the tokenizer has been given, and where the last token that it found starts. */
  private written = 0;
  private lastToken = -1;

  constructor(private readonly maxBytes: number) {}

  push(chunk: string): ReadEvent[] {
    for (const text of chunk.split(/(\r?\n)/).filter(Boolean)) {
      if (this.atMargin) this.startLine(text);
      this.atMargin = text.endsWith('\n');
      try {
        this.write(Buffer.from(text));
      } catch {
        // The library's message quotes the event, which may hold SQL.
        const isCut = this.atMargin || (this.open?.isCompact && this.open.line < this.line);
        this.abandon(isCut ? CUT_SHORT : this.inArray ? `${INVALID}, and events after it may be lost` : INVALID);
      }
      if (this.atMargin) this.line++;
    }
    return this.entries.splice(0);
  }

  end(): ReadEvent[] {
    const { line } = this;
    // Ends a last token that could still have gone on.
    const last = this.push('\n');
    if (this.open) this.abandon(CUT_SHORT);
    else if (this.inArray && this.tokenizer) this.entries.push({ line, fault: `list ${CUT_SHORT}` });
    return [...last, ...this.entries];
  }

  /** A bare word, such as Python's `NaN`, spoils only the object that holds it. */
  private write(text: Buffer): void {
    for (let rest = text; this.tokenizer;) {
      try {
        this.tokenizer.write(rest);
        this.written += rest.length;
        return;
      } catch (error) {
        const from = Math.max(0, this.lastToken + 1 - this.written);
        const word = /^\s*-?[a-z]+/i.exec(rest.toString('latin1', from, from + MAX_WORD_BYTES));
        const isValue = from === 0 || ':,['.includes(rest.toString('latin1', from - 1, from));
        if (!this.open || !word || !isValue) throw error;
        this.open.fault ??= INVALID;
        this.tokenizer = this.newTokenizer();
        rest = rest.subarray(from + word[0].length);
      }
    }
  }

  private startLine(text: string): void {
    if (this.open?.isCompact && text.startsWith('{')) this.abandon(CUT_SHORT);
    if (this.resumesAt?.test(text) === false) return;
    this.tokenizer ??= this.newTokenizer();
    this.resumesAt = undefined;
    if (!this.open) this.indent = /^[ \t]*/.exec(text)?.[0] ?? '';
  }

  private newTokenizer(): Tokenizer {
    [this.written, this.lastToken] = [0, -1];
    const tokenizer = new Tokenizer();
    tokenizer.onToken = (token) => this.take(token);
    return tokenizer;
  }

  private take(info: ParsedTokenInfo): void {
    const { token, offset } = info;
    this.lastToken = offset;
    if (!this.open) {
      if (token === TokenType.LEFT_BRACE) this.open = this.newObject(offset);
      else if (token === TokenType.LEFT_BRACKET) this.inArray = true;
      else if (token === TokenType.RIGHT_BRACKET) this.inArray = false;
      else if (token !== TokenType.COMMA) throw new SyntaxError('Not an object');
    }
    const { open } = this;
    if (!open) return;
    const bytes = offset - open.offset + 1;
    if (bytes > this.maxBytes) open.fault ??= 'is over the size limit';
    if (!open.fault) open.parser.write(info);
    if (token === TokenType.STRING) open.isCompact ??= this.line === open.line;
    if (token === TokenType.LEFT_BRACE) open.depth++;
    if (token !== TokenType.RIGHT_BRACE || --open.depth > 0) return;
    const { line, value, fault } = open;
    this.entries.push(fault ? { line, fault } : { line, value, bytes });
    this.open = undefined;
  }

  private newObject(offset: number): OpenObject {
    const open: OpenObject = { line: this.line, offset, parser: new TokenParser({ paths: ['$'] }), depth: 0 };
    open.parser.onValue = ({ value }) => (open.value = value);
    open.parser.onError = () => (open.fault = INVALID);
    return open;
  }

  private abandon(fault: string): void {
    const { open } = this;
    this.entries.push(open ? { line: open.line, fault } : { line: this.line, fault: 'must be a JSON object' });
    this.resumesAt = open?.isCompact === false ? new RegExp(`^(\\]|${this.indent}\\{)`) : undefined;
    this.open = this.tokenizer = undefined;
  }
}
