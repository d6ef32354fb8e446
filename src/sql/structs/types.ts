/** Types that name fields: `struct<a int64>`, `array(row(a bigint))`, `struct(a int)[]`. */
import { wordSet } from '../words.js';
import { anonymousKey } from './calls.js';

export interface NestedType {
  readonly fields?: readonly (readonly [key: string, type: string])[];
  readonly element?: string;
}

/** The second words of types, which would otherwise make the first a field's name. */
const CONTINUATIONS = wordSet('with without precision varying unsigned year month day hour minute second');

function splitAtCommas(words: readonly string[]): string[][] {
  const items: string[][] = [[]];
  let depth = 0;
  for (const word of words) {
    depth += Number('(<['.includes(word)) - Number(')>]'.includes(word));
    if (word === ',' && depth === 0) items.push([]);
    else items.at(-1)?.push(word);
  }
  return items;
}

function fieldOf(words: readonly string[], position: number): [string, string] {
  const [name = '', next = ''] = words;
  if (!/^[a-z:"`]/i.test(next) || CONTINUATIONS.has(next)) return [anonymousKey(position), words.join(' ')];
  return [name.replace(/^["`]|["`]$/g, '').toLowerCase(), words.slice(next === ':' ? 2 : 1).join(' ')];
}

/** The outermost level of a type as the parser spells it, with a space between its tokens. */
export function nestedType(text: string): NestedType {
  if (!/\b(?:struct|row) [(<]/.test(text)) return {};
  const words: string[] = text.match(/"[^"]*"|`[^`]*`|\S+/g) ?? [];
  if (words.at(-1) === ']') return { element: words.slice(0, words.lastIndexOf('[')).join(' ') };
  const inner = words.slice(2, -1);
  if (words[0] === 'array') return { element: inner.join(' ') };
  return words[0] === 'struct' || words[0] === 'row' ? { fields: splitAtCommas(inner).map(fieldOf) } : {};
}
