import { charge, joinText, repeatText, sized } from '../budget.js';
import { fail, unsupported } from '../errors.js';
import { asMapping, codePoints, isIterable, isTruthy, iterate, sliceText } from '../values/collections.js';
import { sortBy } from '../values/compare.js';
import { percentFormat } from '../values/format.js';
import { method, variadic, type MethodEntry } from '../values/host.js';
import { jsonDumps, unicodeEscape } from '../values/json.js';
import { expectInt, optionalInt } from '../values/numbers.js';
import { expectText, replaceEach, repr, toText } from '../values/text.js';
import { Dict, Tuple, Undefined, type Value } from '../values/value.js';
import { capitalise, justify, replace, splitLines, strip } from './strings.js';

type Filter = MethodEntry<Value>;

const ENTITIES = new Map(Object.entries({ '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&#34;', "'": '&#39;' }));
const NAMED_ENTITIES = new Map(Object.entries({ amp: '&', lt: '<', gt: '>', quot: '"', apos: "'", nbsp: '\u00a0' }));

const onText = (change: (text: string) => Value): Filter => method([], (value) => change(sized(toText(value))));
const escapeHtml = (text: string) => replaceEach(text, /[&<>"']/g, (char) => ENTITIES.get(char) ?? char);

function stripTags(text: string): string {
  const plain = replaceEach(
    replaceEach(text, /<[^<>]*>/g, () => ''),
    /\s+/g,
    () => ' ',
  ).trim();
  return replaceEach(plain, /&(?:#\d{1,5}|[a-z]{2,4});/g, (entity) =>
    entity[1] === '#'
      ? String.fromCodePoint(Number(entity.slice(2, -1)))
      : (NAMED_ENTITIES.get(entity.slice(1, -1)) ?? entity),
  );
}

function quoteUrl(value: Value, inQuery: boolean): string {
  const escape = (char: string) =>
    inQuery && char === ' ' ? '+' : Buffer.from(char).toString('hex').toUpperCase().replace(/../g, '%$&');
  charge(8 * toText(value).length);
  return replaceEach(toText(value), inQuery ? /[^\w.~-]/gu : /[^\w.~/-]/gu, escape);
}

function wrapLine(line: string, width: number, breakLongWords: boolean, breakOnHyphens: boolean): string[] {
  charge(line.length);
  const lines: string[] = [];
  let current = '';
  const flush = () => {
    if (current.trim()) lines.push(current.trimEnd());
    current = '';
  };
  for (let chunk of line.split(breakOnHyphens ? /(\s+)|(?<=\p{L}{2}-)(?=\p{L}{2})/u : /(\s+)/).filter(Boolean)) {
    while (breakLongWords && chunk.length > width) {
      const room = Math.max(0, width - current.length);
      current += chunk.slice(0, room);
      chunk = chunk.slice(room);
      flush();
    }
    if (current.length + chunk.length > width) flush();
    if (current || lines.length === 0 || chunk.trim()) current += chunk;
  }
  flush();
  return lines;
}

function withSortedKeys(value: Value): Value {
  charge(4);
  if (Array.isArray(value)) return value.map(withSortedKeys);
  if (!(value instanceof Dict)) return value;
  return new Dict(sortBy(value.entries(), ([key]) => key, false).map(([key, item]) => [key, withSortedKeys(item)]));
}

export const TEXT_FILTERS: Record<string, Filter> = {
  string: method([], toText),
  safe: method([], toText),
  upper: onText((text) => text.toUpperCase()),
  lower: onText((text) => text.toLowerCase()),
  capitalize: onText(capitalise),
  title: onText((text) => replaceEach(text, /[^-\s({[<]+/g, capitalise)),
  escape: onText(escapeHtml),
  e: onText(escapeHtml),
  forceescape: onText(escapeHtml),
  striptags: onText(stripTags),
  wordcount: onText((text) => {
    charge(text.length);
    return text.match(/[\p{L}\p{N}_]+/gu)?.length ?? 0;
  }),
  trim: method(['chars?'], (value, [chars]) => strip(toText(value), chars, 'both')),
  center: method(['width?'], (value, [width]) => justify(toText(value), optionalInt(width, 80), ' ', 'centre')),
  replace: method(['old', 'new', 'count?'], (value, [old, replacement, count]) =>
    replace(toText(value), toText(old), toText(replacement), optionalInt(count, -1)),
  ),
  format: variadic((value, args, kwargs) => {
    if (args.length > 0 && kwargs.size > 0) fail('format takes positional or named arguments, not both');
    return percentFormat(toText(value), kwargs.size > 0 ? new Dict(kwargs) : new Tuple(args));
  }),
  indent: method(['width?', 'first?', 'blank?'], (value, [width = 4, first = false, blank = false]) => {
    const margin = typeof width === 'string' ? width : repeatText(' ', expectInt(width));
    const indents = (line: string, index: number) => (index === 0 ? isTruthy(first) : line !== '' || isTruthy(blank));
    return joinText(
      splitLines(`${expectText(value)}\n`).map((line, index) => (indents(line, index) ? margin + line : line)),
      '\n',
    );
  }),
  truncate: method(
    ['length?', 'killwords?', 'end?', 'leeway?'],
    (value, [length, killWords = false, end = '...', leeway]) => {
      const [text, limit, ending] = [
        value instanceof Undefined ? '' : expectText(value),
        optionalInt(length, 255),
        expectText(end),
      ];
      if (limit < ending.length) fail(`truncate needs a length of at least ${ending.length}`);
      if (codePoints(text).length <= limit + optionalInt(leeway, 5)) return text;
      const kept = sliceText(text, 0, limit - ending.length);
      return (isTruthy(killWords) || !kept.includes(' ') ? kept : kept.slice(0, kept.lastIndexOf(' '))) + ending;
    },
  ),
  wordwrap: method(
    ['width?', 'break_long_words?', 'wrapstring?', 'break_on_hyphens?'],
    (value, [size, breakLongWords = true, wrapString, breakOnHyphens = true]) => {
      const [width, newline] = [optionalInt(size, 79), expectText(wrapString ?? '\n')];
      if (width < 1) fail('wordwrap needs a positive width');
      const wrap = (line: string) =>
        joinText(wrapLine(line, width, isTruthy(breakLongWords), isTruthy(breakOnHyphens)), newline);
      return joinText(splitLines(expectText(value)).map(wrap), newline);
    },
  ),
  urlencode: method([], (value) => {
    if (typeof value === 'string' || !isIterable(value)) return quoteUrl(value, false);
    const pairs = asMapping(value)?.entries() ?? iterate(value).map(iterate);
    return joinText(
      pairs.map(([key = null, item = null]) => `${quoteUrl(key, true)}=${quoteUrl(item, true)}`),
      '&',
    );
  }),
  urlize: variadic(() => unsupported("The 'urlize' filter is not supported")),
  xmlattr: method(['autospace?'], (value, [autospace = true]) => {
    const entries = (asMapping(value) ?? fail('xmlattr needs a mapping')).entries();
    const present = entries.filter(([, item]) => item !== null && !(item instanceof Undefined));
    const text = joinText(
      present.map(([key, item]) => `${escapeHtml(toText(key))}="${escapeHtml(toText(item))}"`),
      ' ',
    );
    return text && isTruthy(autospace) ? ` ${text}` : text;
  }),
  pprint: method([], (value) => repr(withSortedKeys(value))),
  tojson: method(['indent?'], (value, [indent = null]) => {
    const json = jsonDumps(value, {
      sortKeys: true,
      indent: indent === null ? undefined : typeof indent === 'string' ? indent : expectInt(indent),
    });
    return replaceEach(json, /[<>&']/g, unicodeEscape);
  }),
};
