/** Finds the objects in a stream that holds one, an array of them, or one a line. A broken one costs only itself. */

export type Piece = { readonly line: number } & ({ readonly text: string } | { readonly fault: string });

interface OpenObject {
  readonly line: number;
  text: string;
  /** 0 while text that is no object is skipped to the end of its line. */
  depth: number;
  /** Whether a field starts on the line of its first brace, as it does not when JSON is laid out for reading. */
  compact?: boolean;
}

const CUT_SHORT = 'is cut short';

export class JsonSplitter {
  private line = 1;
  private inArray = false;
  private open?: OpenObject;
  private inString = false;
  private escaped = false;
  private previous = '\n';

  constructor(private readonly maxLength: number) {}

  *push(chunk: string): Generator<Piece> {
    let from = 0;
    for (let at = 0; at < chunk.length; at++) {
      const char = chunk.charAt(at);
      if (this.open && this.breaksOff(char, this.open)) yield* this.abandon();
      if (!this.open) {
        this.begin(char);
        from = at;
      } else if (this.open.depth > 0 && this.closes(char, this.open)) {
        const text = this.open.text + chunk.slice(from, at + 1);
        const { line } = this.open;
        this.open = undefined;
        yield text.length > this.maxLength ? { line, fault: 'is over the size limit' } : { line, text };
      }
      if (char === '\n') this.line++;
      this.previous = char;
    }
    if (this.open && this.open.text.length <= this.maxLength) this.open.text += chunk.slice(from);
  }

  *end(): Generator<Piece> {
    if (this.open) yield* this.abandon();
    else if (this.inArray) yield { line: this.line, fault: `list ${CUT_SHORT}` };
  }

  private begin(char: string): void {
    if (char === '[' || char === ']') this.inArray = char === '[';
    else if (!/[\s,]/.test(char)) this.open = { line: this.line, text: '', depth: Number(char === '{') };
  }

  /** JSON has no line break in a string, and a brace at the margin within a compact object starts the next. */
  private breaksOff(char: string, { depth, compact = false }: OpenObject): boolean {
    if (char === '\n') return this.inString || depth === 0;
    return char === '{' && this.previous === '\n' && compact;
  }

  private closes(char: string, open: OpenObject): boolean {
    if (char === '"') open.compact ??= this.line === open.line;
    if (this.escaped) this.escaped = false;
    else if (char === '"') this.inString = !this.inString;
    else if (this.inString) this.escaped = char === '\\';
    else if (char === '{') open.depth++;
    else if (char === '}') open.depth--;
    return open.depth === 0;
  }

  private *abandon(): Generator<Piece> {
    if (this.open) yield { line: this.open.line, fault: this.open.depth > 0 ? CUT_SHORT : 'must be a JSON object' };
    this.open = undefined;
    this.inString = this.escaped = false;
  }
}
