import { charge, checkSize, joinText, sized } from '../budget.js';
import { fail } from '../errors.js';
import { View } from './collections.js';
import { chargeInt, floatText } from './numbers.js';
import { Dict, typeName, Undefined, type Value } from './value.js';

export function toText(value: Value): string {
  if (typeof value === 'string') return value;
  if (typeof value === 'object' && value !== null && !Array.isArray(value)) {
    if (value.kind === 'undefined') return '';
    if (value.kind === 'host' && value.text) return value.text();
  }
  return repr(value);
}

export function expectText(value: Value): string {
  if (typeof value === 'string') return value;
  return value instanceof Undefined ? value.fail() : fail(`Expected a string, not ${typeName(value)}`);
}

/** A replacement by pattern, charged for each match and stopped before the result is too large. */
export function replaceEach(text: string, pattern: RegExp, replacement: (match: string) => string): string {
  let size = text.length;
  return sized(
    text.replace(pattern, (match) => {
      const replaced = replacement(match);
      charge(4);
      checkSize((size += replaced.length - match.length));
      return replaced;
    }),
  );
}

const ESCAPES = new Map(Object.entries({ '\n': '\\n', '\r': '\\r', '\t': '\\t', '\\': '\\\\', "'": "\\'" }));

export function escapeCodePoint(char: string): string {
  const hex = (char.codePointAt(0) ?? 0).toString(16);
  return hex.length <= 2
    ? `\\x${hex.padStart(2, '0')}`
    : hex.length <= 4
      ? `\\u${hex.padStart(4, '0')}`
      : `\\U${hex.padStart(8, '0')}`;
}

function quoted(text: string): string {
  const quote = text.includes("'") && !text.includes('"') ? '"' : "'";
  const escape = (char: string) =>
    char === "'" && quote === '"' ? char : (ESCAPES.get(char) ?? escapeCodePoint(char));
  charge(text.length >>> 1);
  return quote + replaceEach(text, /(?! )[\\'\p{C}\p{Z}]/gu, escape) + quote;
}

export function repr(value: Value): string {
  return describe(value, []);
}

/** `open` holds the containers being printed, so that one inside itself prints as `[...]`. */
function describe(value: Value, open: readonly Value[]): string {
  charge(2);
  if (typeof value === 'string') return quoted(value);
  if (typeof value === 'boolean') return value ? 'True' : 'False';
  if (typeof value === 'number') return String(value);
  if (typeof value === 'bigint') return String(chargeInt(value));
  if (value === null) return 'None';
  if (open.includes(value)) return Array.isArray(value) ? '[...]' : '{...}';
  charge(4 + open.length);
  const inner = [...open, value];
  const list = (items: readonly Value[]) =>
    joinText(
      items.map((item) => describe(item, inner)),
      ', ',
    );
  if (Array.isArray(value)) return `[${list(value)}]`;
  switch (value.kind) {
    case 'undefined':
      return 'Undefined';
    case 'float':
      return floatText(value.value);
    case 'tuple':
      return `(${list(value.items)}${value.items.length === 1 ? ',' : ''})`;
    case 'set':
      return value.members.size > 0 ? `{${list(value.members.keys())}}` : 'set()';
    case 'dict':
      return `{${joinText(
        value.entries().map(([key, item]) => `${describe(key, inner)}: ${describe(item, inner)}`),
        ', ',
      )}}`;
    case 'namespace':
      return `<Namespace ${describe(new Dict(value.attributes), inner)}>`;
    case 'callable':
      return `<function ${value.name}>`;
    case 'host':
      if (value instanceof View) return `${value.typeName}(${list(value.shown)})`;
      return value.repr?.() ?? value.text?.() ?? `<${value.typeName} object>`;
  }
}
