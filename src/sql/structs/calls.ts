/**
 * How calls make structs and pass them on. Lineage, fingerprints and names all go by these rules.
 *
 * A struct is a call whose arguments alternate labels and values. Open columns within one are a field of their own,
 * `*0`, holding `#members(open)`; `#fields(struct)` is the reverse, and makes open columns of a struct.
 */
import { builtInName } from '../functions.js';
import type { Term } from '../plan.js';
import { wordSet } from '../words.js';

/** Any element of an array. */
export const ELEMENT = 0;
/** No field: what is left of a struct is only that it is there, and not null. */
export const NO_FIELD = '#none';

/** The way to a part of a value, through fields' keys and arrays' elements. */
export type FieldPath = readonly (string | typeof ELEMENT)[];

const MAX_PATH = 16;
const LABEL = '#as ';

export const labelOf = (key: string): string => LABEL + key;
export const openKey = (ordinal: number): string => `*${ordinal}`;
export const anonymousKey = (position: number): string => `#${position}`;
export const isAnonymous = (key: string): boolean => key.startsWith('#');

/** All that is asked of an argument here: a literal's text, or a call's name and `(`. */
export type HeadOf<T> = (arg: T) => string;

export const headOf: HeadOf<Term> = (term) =>
  term.kind === 'literal' ? term.text : term.kind === 'call' ? `${term.name}(` : '';

/** The fields of a call that makes a struct. `#row` is a table's whole row, or without labels a tuple. */
export function fieldsOf<T>(name: string, args: readonly T[], head: HeadOf<T>): [string, T][] | undefined {
  if (name !== 'struct' && name !== '#row') return undefined;
  const fields: [string, T][] = [];
  for (let index = 0; ; index += 2) {
    const [label, value] = [args[index], args[index + 1]];
    if (!label || !value || !head(label).startsWith(LABEL)) return index > 0 ? fields : undefined;
    fields.push([head(label).slice(LABEL.length), value]);
  }
}

/** A call whose result is made of some of its arguments, whole. */
export interface Carrier {
  /** The positions of those arguments. A null among them is left out. */
  readonly carried: readonly number[];
  /** The part of them that it gives. */
  readonly takes?: FieldPath[number];
  /** It gives an array of them. */
  readonly collects?: true;
  /** It compares them, so each field of its result depends on all of theirs. */
  readonly compares?: true;
}

const CLAUSE = /^#(?:(?:order|limit|filter|having \w+)\($|(?:ignore|respect) nulls$|from \w+$|distinct$|context$)/;

const PASSES_FIRST = wordSet(`#over any_value arbitrary first last first_value last_value nth_value array_concat_agg
  array_reverse list_reverse`);
const RANKS = wordSet('max_by min_by arg_max arg_min argmax argmin');
const PASSES_ALL = wordSet('coalesce ifnull nvl array_concat array_cat list_concat');
const COLLECTS = wordSet('#array array list_value array_agg list collect_list');
const TAKES_ELEMENT = wordSet('unnest explode explode_outer element_at array_first array_last');
const COMPARES = wordSet('max min array_distinct');

export const keyIn = (subscript: string): string | undefined => /^'([^']*)'$/.exec(subscript)?.[1];

export function carrierOf<T>(written: string, args: readonly T[], head: HeadOf<T>): Carrier | undefined {
  const name = builtInName(written);
  const heads = args.map(head);
  const values = heads.flatMap((each, index) => (CLAUSE.test(each) ? [] : [index]));
  const carrier = (isCarried: (position: number) => boolean, how?: Omit<Carrier, 'carried'>): Carrier => ({
    carried: values.filter((index, position) => isCarried(position) && heads[index] !== 'null'),
    ...(heads.includes('#distinct') && { compares: true }),
    ...how,
  });
  const first = (position: number): boolean => position === 0;
  const { length } = values;

  if (name === '[]') {
    const [, subscript = ''] = heads;
    return length === 2 && !/^[:*]+$/.test(subscript)
      ? carrier(first, { takes: keyIn(subscript) ?? ELEMENT })
      : undefined;
  }
  if (name === 'case' || name === 'if') return carrier((position) => position % 2 === 1 || position === length - 1);
  if (name === 'lag' || name === 'lead') return carrier((position) => position !== 1);
  if (RANKS.has(name)) return carrier(first, length > 2 ? { collects: true } : {});
  if (PASSES_FIRST.has(name)) return carrier(first);
  if (PASSES_ALL.has(name)) return carrier(() => true);
  if (COLLECTS.has(name)) return carrier(() => true, { collects: true });
  if (TAKES_ELEMENT.has(name) && length === (name === 'element_at' ? 2 : 1)) return carrier(first, { takes: ELEMENT });
  return COMPARES.has(name) && length === 1 ? carrier(first, { compares: true }) : undefined;
}

/** Where a part of a carrier's result lies in what it carries. */
export function pathInto({ takes, collects }: Omit<Carrier, 'carried'>, path: FieldPath): FieldPath | undefined {
  if (collects) return path[0] === ELEMENT ? path.slice(1) : undefined;
  if (takes === undefined) return path;
  return path.length < MAX_PATH ? [takes, ...path] : undefined;
}
