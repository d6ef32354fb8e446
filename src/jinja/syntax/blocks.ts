import { endOfString, matchAt, normaliseNewlines, RAW_END, RAW_START, syntaxError, TAG_START } from './lexer.js';

export interface Block {
  readonly tag: string;
  readonly name: string;
  readonly file: string;
  /** From the opening tag to the end of the closing one, with `\n` line endings. */
  readonly source: string;
  readonly line: number;
  /** What lies between the two tags, after their white-space control. */
  readonly body: string;
  readonly bodyLine: number;
}

interface Tag {
  readonly keyword: string;
  readonly name: string;
  readonly start: number;
  readonly end: number;
}

const TAG_HEAD = /\{%[-+]?\s*(\w*)\s*([\p{ID_Continue}]*)/uy;
const STATEMENT_END = /["']|%\}/g;
const EXPRESSION_END = /["']|\}\}/g;

/** The offset after a tag's closing delimiter, skipping its strings, or -1. */
function endOfTag(source: string, from: number, pattern: RegExp): number {
  for (let at = from; at >= 0;) {
    const found = matchAt(pattern, source, at);
    if (!found) break;
    if (found[0].length === 2) return found.index + 2;
    at = endOfString(source, found.index);
  }
  return -1;
}

function* statementTags(source: string, failAt: (message: string, offset: number) => never): Generator<Tag> {
  for (let found = matchAt(TAG_START, source, 0); found;) {
    const start = found.index;
    let end: number;
    if (found[0] === '{#') {
      end = source.indexOf('#}', start + 2) + 2;
      if (end < 2) failAt('This {# comment has no closing #}', start);
    } else if (matchAt(RAW_START, source, start)) {
      const close = matchAt(RAW_END, source, start) ?? failAt('This {% raw %} has no {% endraw %}', start);
      end = close.index + close[0].length;
    } else {
      const head = matchAt(TAG_HEAD, source, start);
      end = endOfTag(source, start + 2, head ? STATEMENT_END : EXPRESSION_END);
      if (end < 0) failAt(`This tag has no closing ${head ? '%}' : '}}'}, or a string in it is not closed`, start);
      if (head) yield { keyword: head[1] ?? '', name: head[2] ?? '', start, end };
    }
    found = matchAt(TAG_START, source, end);
  }
}

function countNewlines(text: string): number {
  let count = 0;
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) count++;
  return count;
}

export function scanBlocks(text: string, file: string, tags: readonly string[]): Block[] {
  const source = normaliseNewlines(text);
  let counted = 0;
  let line = 1;
  const lineAt = (offset: number) => {
    line += countNewlines(source.slice(counted, offset));
    counted = offset;
    return line;
  };
  const failAt = (message: string, offset: number): never => {
    throw syntaxError(message, file, lineAt(offset));
  };
  const between = (open: Tag, close: Tag): Block => {
    const whole = source.slice(open.end, close.start);
    const trimmed = source[open.end - 3] === '-' ? whole.trimStart() : whole;
    return {
      tag: open.keyword,
      name: open.name,
      file,
      source: source.slice(open.start, close.end),
      line: lineAt(open.start),
      body: source[close.start + 2] === '-' ? trimmed.trimEnd() : trimmed,
      bodyLine: lineAt(close.start - trimmed.length),
    };
  };

  const blocks: Block[] = [];
  let open: Tag | undefined;
  let depth = 0;
  for (const tag of statementTags(source, failAt)) {
    if (!open && tags.includes(tag.keyword)) {
      if (!tag.name) failAt(`This {% ${tag.keyword} %} needs a name`, tag.start);
      open = tag;
    }
    if (!open) continue;
    if (tag.keyword === open.keyword) depth++;
    else if (tag.keyword === `end${open.keyword}` && --depth === 0) {
      blocks.push(between(open, tag));
      open = undefined;
    }
  }
  if (open) failAt(`This {% ${open.keyword} %} has no {% end${open.keyword} %}`, open.start);
  return blocks;
}
