import { LRUCache } from 'lru-cache';
import { RE2JS } from 're2js';
import { charge } from '../budget.js';
import { fail, overLimit, unsupported } from '../errors.js';

export const FLAGS = { IGNORECASE: 2, MULTILINE: 8, DOTALL: 16, UNICODE: 32, VERBOSE: 64, ASCII: 256 } as const;

const MAX_PATTERN = 10_000;
const TOKEN =
  /\\u[\da-fA-F]{4}|\\[^]|\[\^?\]?(?:\\[^]|[^\]\\])*\]|\(\?#[^)]*\)|\(\?(?:[=!>(]|<[=!]|P=)|\{,\d+\}|[*+?]\+|[^]/g;
const NEEDS_BACKTRACKING = /^(?:\\[1-9]|\(\?[^#].?|[*+?]\+)$/;
const UNICODE_CLASSES = new Map(Object.entries({ '\\w': '\\p{L}\\p{N}_', '\\d': '\\p{Nd}', '\\s': '\\s\\v\\p{Z}' }));

function translateEscape(escape: string, unicode: boolean, inClass: boolean): string {
  if (escape.startsWith('\\u')) return `\\x{${escape.slice(2)}}`;
  if (escape === '\\Z') return '\\z';
  if (/\P{ASCII}/u.test(escape)) return escape.slice(1);
  const members = unicode ? UNICODE_CLASSES.get(escape.toLowerCase()) : undefined;
  const negated = escape !== escape.toLowerCase();
  if (!members || (inClass && negated)) return escape;
  return inClass ? members : `[${negated ? '^' : ''}${members}]`;
}

/** Rewrites Python's syntax as RE2's. */
function translate(source: string, flags: number, unicode: boolean): string {
  const [opening = '', letters = ''] = /^\(\?([aimsux]+)\)/.exec(source) ?? [];
  const verbose = (flags & FLAGS.VERBOSE) !== 0 || letters.includes('x');
  const wide = unicode && !(flags & FLAGS.ASCII) && !letters.includes('a');
  const modes =
    letters.replace(/[aux]/g, '') +
    (flags & FLAGS.IGNORECASE ? 'i' : '') +
    (flags & FLAGS.MULTILINE ? 'm' : '') +
    (flags & FLAGS.DOTALL ? 's' : '');
  const body = verbose
    ? source.slice(opening.length).replace(/(\\[^]|\[(?:\\[^]|[^\]\\])*\])|\s|#.*/g, '$1')
    : source.slice(opening.length);
  const translated = body.replace(TOKEN, (token) => {
    if (NEEDS_BACKTRACKING.test(token)) {
      unsupported(`The regular expression uses '${token}', which cannot be matched in linear time`);
    }
    if (wide && /^\\[bB]$/.test(token)) unsupported('Word boundaries are supported only among ASCII letters');
    if (token.startsWith('\\')) return translateEscape(token, wide, false);
    if (token.startsWith('['))
      return token.replace(/\\u[\da-fA-F]{4}|\\[^]/g, (escape) => translateEscape(escape, wide, true));
    return token.startsWith('(?#') ? '' : token.replace('{,', '{0,');
  });
  return modes ? `(?${modes})${translated}` : translated;
}

/** Bounded by instructions too, as a short pattern such as `(ab){1000}` compiles to thousands. */
const cache = new LRUCache<string, RE2JS>({
  max: 200,
  maxSize: 200_000,
  sizeCalculation: (program) => program.programSize(),
});

function compile(source: string, flags: number, unicode: boolean): RE2JS {
  if (source.length > MAX_PATTERN) overLimit(`A regular expression may have at most ${MAX_PATTERN} characters`);
  const key = `${flags} ${unicode} ${source}`;
  let program = cache.get(key);
  if (!program) {
    const translated = translate(source, flags, unicode);
    try {
      program = RE2JS.compile(translated);
    } catch (error) {
      const reason = error instanceof Error ? error.message : String(error);
      if (/repeat count|too large|too deeply|Perl syntax/.test(reason))
        unsupported(`Unsupported regular expression: ${reason}`);
      fail(`Invalid regular expression: ${reason}`);
    }
    cache.set(key, program);
  }
  // The same charge on a hit, so that what the cache holds never decides whether a template fits its budget.
  charge(100 + 10 * (source.length + program.programSize()));
  return program;
}

/** Start and end offsets, for the whole match and then each group; -1 for a group that took no part. */
export type GroupSpans = readonly (readonly [number, number])[];
export type Anchor = 'anywhere' | 'start' | 'whole';

/** A Python regular expression, matched in time linear in the text. */
export class Regex {
  readonly groupCount: number;
  readonly groupNames: ReadonlyMap<string, number>;
  private readonly ascii: RE2JS;
  private readonly hasDollar: boolean;

  constructor(
    readonly source: string,
    readonly flags: number,
  ) {
    this.ascii = compile(source, flags, false);
    this.groupCount = this.ascii.groupCount();
    this.groupNames = new Map(Object.entries(this.ascii.namedGroups()));
    this.hasDollar = source.match(TOKEN)?.includes('$') ?? false;
  }

  /** Matches from left to right, at most `limit` of them. */
  matches(text: string, anchor: Anchor, limit: number): GroupSpans[] {
    const program = /(?!\p{ASCII})[\p{L}\p{N}\p{Z}]/u.test(text) ? compile(this.source, this.flags, true) : this.ascii;
    // Python's `$` also matches before a final newline, and RE2's does not.
    const subjects = this.hasDollar && anchor !== 'whole' && text.endsWith('\n') ? [text, text.slice(0, -1)] : [text];
    const matchers = subjects.map((subject) => program.matcher(subject));
    const found: GroupSpans[] = [];
    for (let from = 0; from <= text.length && found.length < limit;) {
      // Any one search may read all the rest of the text, though after the first few do.
      charge(30 + Math.floor(((text.length - from) * program.programSize()) / (from === 0 ? 2 : 16)));
      const [matcher] = matchers
        .filter((each) =>
          anchor === 'whole'
            ? each.matches()
            : anchor === 'start'
              ? each.lookingAt()
              : from <= each.inputLength() && each.find(from),
        )
        .sort((a, b) => a.start() - b.start());
      if (!matcher) break;
      found.push(Array.from({ length: this.groupCount + 1 }, (_, group) => [matcher.start(group), matcher.end(group)]));
      const end = matcher.end();
      from = end > matcher.start() ? end : end + ((text.codePointAt(end) ?? 0) > 0xffff ? 2 : 1);
    }
    return found;
  }
}
