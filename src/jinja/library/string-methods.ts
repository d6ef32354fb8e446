import { charge, chargeSearch, chargeText, joinText, repeatText, sized } from '../budget.js';
import { fail } from '../errors.js';
import { codePoints, isTruthy, iterate, sliceText } from '../values/collections.js';
import { method, methodTable, type MethodEntry } from '../values/host.js';
import { expectInt, optionalInt } from '../values/numbers.js';
import { expectText, replaceEach } from '../values/text.js';
import { Tuple, type Value } from '../values/value.js';
import { capitalise, justify, replace, split, splitAll, splitLines, strip } from './strings.js';

type Entry = MethodEntry<string>;
type Optional = Value | undefined;

function between(text: string, start: Optional, end: Optional): string {
  return start === undefined && end === undefined
    ? text
    : sliceText(text, optionalInt(start, 0), optionalInt(end, Infinity));
}

function finder(fromEnd: boolean, mustFind: boolean): Entry {
  return method(['sub', 'start?', 'end?'], (text, [sub, start, end]) => {
    const [part, needle] = [between(text, start, end), expectText(sub)];
    chargeSearch(part, needle);
    if (fromEnd) chargeText(Math.min(2 ** 31, part.length * needle.length));
    const at = fromEnd ? part.lastIndexOf(needle) : part.indexOf(needle);
    if (at < 0 || optionalInt(start, 0) > text.length) return mustFind ? fail('The substring was not found') : -1;
    return codePoints(between(text, 0, start ?? 0) + part.slice(0, at)).length;
  });
}

function affixTest(holds: (text: string, affix: string) => boolean): Entry {
  return method(['affix', 'start?', 'end?'], (text, [affix, start, end]) => {
    const part = between(text, start, end);
    chargeText(part.length);
    return (affix instanceof Tuple ? affix.items : [affix]).some((item) => holds(part, sized(expectText(item))));
  });
}

function splitWords(text: string, limit: number): string[] {
  const words: string[] = [];
  chargeText(text.length);
  for (const word of text.matchAll(/\S+/g)) {
    charge(4);
    if (words.length === limit) return [...words, text.slice(word.index)];
    words.push(word[0]);
  }
  return words;
}

function separatorOf(value: Value): string {
  return expectText(value) || fail('The separator is empty');
}

function reversed(text: string): string {
  charge(text.length);
  return [...text].reverse().join('');
}

function splitFrom(fromEnd: boolean, text: string, separator: string | null, limit: number): string[] {
  if (!fromEnd) return separator === null ? splitWords(text, limit) : split(text, separator, limit);
  return splitFrom(false, reversed(text), separator && reversed(separator), limit)
    .map(reversed)
    .reverse();
}

function splitter(fromEnd: boolean): Entry {
  return method(['sep?', 'maxsplit?'], (text, [separator = null, limit]) =>
    splitFrom(fromEnd, text, separator === null ? null : separatorOf(separator), optionalInt(limit, -1)),
  );
}

function partitioner(fromEnd: boolean): Entry {
  return method(['sep'], (text, [separator]) => {
    const [before = '', after] = splitFrom(fromEnd, text, separatorOf(separator), 1);
    return new Tuple(after !== undefined ? [before, separator, after] : fromEnd ? ['', '', text] : [text, '', '']);
  });
}

function justifier(side: 'left' | 'right' | 'centre'): Entry {
  return method(['width', 'fillchar?'], (text, [width, fill = ' ']) =>
    justify(text, expectInt(width), expectText(fill), side),
  );
}

function predicate(holds: (text: string) => boolean): Entry {
  return method([], (text) => {
    charge(text.length >>> 1);
    return holds(text);
  });
}

function madeOf(other: RegExp): Entry {
  return predicate((text) => text !== '' && !other.test(text));
}

function title(text: string): string {
  return replaceEach(text, /\p{Cased}+/gu, capitalise);
}

function expandTabs(text: string, size: number): string {
  let column = 0;
  return replaceEach(text, /[\t\r\n]|[^\t\r\n]+/g, (piece) => {
    const expanded = piece === '\t' ? repeatText(' ', size > 0 ? size - (column % size) : 0) : piece;
    column = piece === '\r' || piece === '\n' ? 0 : column + expanded.length;
    return expanded;
  });
}

export const STRING_METHODS = methodTable<string>({
  upper: method([], (text) => sized(text.toUpperCase())),
  lower: method([], (text) => sized(text.toLowerCase())),
  casefold: method([], (text) => sized(text.toUpperCase().toLowerCase())),
  capitalize: method([], capitalise),
  title: method([], title),
  swapcase: method([], (text) =>
    replaceEach(text, /\p{Cased}/gu, (char) => (char === char.toLowerCase() ? char.toUpperCase() : char.toLowerCase())),
  ),
  strip: method(['chars?'], (text, [chars]) => strip(text, chars, 'both')),
  lstrip: method(['chars?'], (text, [chars]) => strip(text, chars, 'start')),
  rstrip: method(['chars?'], (text, [chars]) => strip(text, chars, 'end')),
  split: splitter(false),
  rsplit: splitter(true),
  partition: partitioner(false),
  rpartition: partitioner(true),
  splitlines: method(['keepends?'], (text, [keepEnds = false]) => splitLines(text, isTruthy(keepEnds))),
  join: method(['iterable'], (text, [items]) => joinText(iterate(items).map(expectText), text)),
  replace: method(['old', 'new', 'count?'], (text, [old, replacement, count]) =>
    replace(text, expectText(old), expectText(replacement), optionalInt(count, -1)),
  ),
  startswith: affixTest((text, affix) => text.startsWith(affix)),
  endswith: affixTest((text, affix) => text.endsWith(affix)),
  removeprefix: method(['prefix'], (text, [value]) => {
    const prefix = expectText(value);
    return sized(text).startsWith(prefix) ? text.slice(prefix.length) : text;
  }),
  removesuffix: method(['suffix'], (text, [value]) => {
    const suffix = expectText(value);
    return sized(text).endsWith(suffix) ? text.slice(0, text.length - suffix.length) : text;
  }),
  find: finder(false, false),
  rfind: finder(true, false),
  index: finder(false, true),
  rindex: finder(true, true),
  count: method(
    ['sub', 'start?', 'end?'],
    (text, [sub, start, end]) => splitAll(between(text, start, end), expectText(sub)).length - 1,
  ),
  ljust: justifier('left'),
  rjust: justifier('right'),
  center: justifier('centre'),
  zfill: method(['width'], (text, [width]) => {
    const sign = /^[+-]/.test(text) ? text.charAt(0) : '';
    return sign + justify(text.slice(sign.length), expectInt(width) - sign.length, '0', 'right');
  }),
  expandtabs: method(['tabsize?'], (text, [size]) => expandTabs(text, optionalInt(size, 8))),
  isdigit: madeOf(/[^\p{Nd}²³¹]/u),
  isdecimal: madeOf(/\P{Nd}/u),
  isnumeric: madeOf(/\P{N}/u),
  isalpha: madeOf(/\P{L}/u),
  isalnum: madeOf(/[^\p{L}\p{N}]/u),
  isspace: madeOf(/\S/),
  isascii: predicate((text) => !/\P{ASCII}/u.test(text)),
  isprintable: predicate((text) => !/(?! )[\p{C}\p{Z}]/u.test(text)),
  isidentifier: predicate((text) => /^[\p{ID_Start}_]/u.test(text) && !/\P{ID_Continue}/u.test(text)),
  islower: predicate((text) => /\p{Ll}/u.test(text) && !/[\p{Lu}\p{Lt}]/u.test(text)),
  isupper: predicate((text) => /\p{Lu}/u.test(text) && !/[\p{Ll}\p{Lt}]/u.test(text)),
  istitle: predicate((text) => /\p{Cased}/u.test(text) && title(text) === text),
});
