/** Python's string operations that both methods and filters need. */
import { charge, chargeSearch, chargeText, joinText, repeatText, sized } from '../budget.js';
import { fail } from '../errors.js';
import { codePoints, sliceText } from '../values/collections.js';
import { expectText } from '../values/text.js';
import type { Value } from '../values/value.js';

export function strip(text: string, chars: Value | undefined, side: 'both' | 'start' | 'end'): string {
  chargeText(text.length);
  if (chars === undefined || chars === null) {
    return side === 'both' ? text.trim() : side === 'start' ? text.trimStart() : text.trimEnd();
  }
  const set = expectText(chars);
  const points = codePoints(text);
  const strips = (index: number) => {
    chargeText(set.length);
    return set.includes(points[index] ?? '');
  };
  let [start, end] = [0, points.length];
  while (side !== 'end' && start < end && strips(start)) start++;
  while (side !== 'start' && end > start && strips(end - 1)) end--;
  return sliceText(text, start, end);
}

export function splitAll(text: string, separator: string): string[] {
  chargeSearch(text, separator);
  const parts = separator === '' ? ['', ...text, ''] : text.split(separator);
  charge(parts.length);
  return parts;
}

/** Splits at most `limit` times; a negative limit is none. */
export function split(text: string, separator: string, limit: number): string[] {
  const parts = splitAll(text, separator);
  if (limit < 0 || parts.length <= limit + 1) return parts;
  return [...parts.slice(0, limit), parts.slice(limit).join(separator)];
}

export function replace(text: string, old: string, replacement: string, limit: number): string {
  return joinText(split(text, old, limit), replacement);
}

// eslint-disable-next-line no-control-regex -- Python ends a line at each of these
const LINE_END = /(\r\n|[\n\r\v\f\x1c-\x1e\x85\u2028\u2029])/;

export function splitLines(text: string, keepEnds = false): string[] {
  const parts = sized(text).split(LINE_END);
  charge(parts.length);
  const lines: string[] = [];
  for (let index = 0; index < parts.length; index += 2)
    lines.push(parts[index] + (keepEnds ? (parts[index + 1] ?? '') : ''));
  if (parts.at(-1) === '') lines.pop();
  return lines;
}

export function capitalise(text: string): string {
  const [first = ''] = text;
  return sized(first.toUpperCase() + text.slice(first.length).toLowerCase());
}

export function justify(text: string, width: number, fill: string, side: 'left' | 'right' | 'centre'): string {
  if (codePoints(fill).length !== 1) fail('The fill must be one character');
  const room = Math.max(0, width - codePoints(text).length);
  const before = side === 'left' ? 0 : side === 'right' ? room : Math.floor(room / 2) + (room & width & 1);
  return sized(repeatText(fill, before) + text + repeatText(fill, room - before));
}
