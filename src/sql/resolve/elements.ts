/** The columns of `unnest(array)`, as parts of its element. */
import type { Shape } from '../analysis.js';
import { call, type Output, type Term } from '../plan.js';
import { ELEMENT } from '../structs/calls.js';
import { wordSet } from '../words.js';
import type { Resolver } from './resolver.js';
import { knownFields, spread } from './structs.js';

/** These give an array that holds no structs. */
const OF_SCALARS = wordSet(`split regexp_extract_all generate_array generate_date_array generate_timestamp_array
  json_extract_array json_extract_string_array json_query_array json_value_array to_code_points`);

function holdsScalars(array: Term): boolean {
  if (array.kind !== 'call') return false;
  const isConstant = (item: Term): boolean => item.kind === 'literal' && /^[\d'"]/.test(item.text);
  return OF_SCALARS.has(array.name) || (array.name === '#array' && array.args.some(isConstant));
}

/** `listed` are the columns as far as the alias tells. Undefined where it is not sure which part each one is. */
export function elementColumns(
  resolver: Resolver,
  array: Term,
  element: Term,
  listed: Shape,
  hasColumnList: boolean,
): Output[] | undefined {
  const { constructors, unnestSpreads } = resolver.dialect.structs;
  const [first] = listed;
  if (constructors.length === 0) return undefined;
  const whole = typeof first === 'string' ? [{ name: first, term: element }] : undefined;
  if (unnestSpreads !== 'in-from') return listed.length === 1 ? whole : undefined;

  const fields = knownFields(resolver, array, [ELEMENT]);
  if (hasColumnList) {
    // Athena may give one column of rows where Trino gives their fields.
    if (!fields?.every((key) => typeof key === 'string') || fields.length === 1) return undefined;
    if (listed.length === 1) return whole;
    if (listed.length !== fields.length) return undefined;
    return spread(element, fields).map(({ name, term }, index) => ({ name: listed[index] ?? name, term }));
  }
  if (fields) return spread(element, fields);
  if (whole && holdsScalars(array)) return whole;
  return listed.map((name) => ({ name, term: typeof name === 'string' ? element : call('#fields', [element]) }));
}
