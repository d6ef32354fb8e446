/** Reads the `definition` of a selector as dbt does. */
import { impliedMethod } from '../../estate/index.js';
import { digestOf } from '../cache/digest.js';
import { hasJinja } from '../context/values.js';
import { entriesOf, isData, mapLeaves, type Data } from '../project/data.js';
import { isMethod } from './methods.js';

export interface Criterion {
  readonly kind: 'criterion';
  /** Absent where Jinja decides it. */
  readonly method?: string;
  /** What follows the method's name, as in `config.meta.team`. */
  readonly keys: readonly string[];
  readonly value: unknown;
  /** How many generations to add. */
  readonly parents: number;
  readonly children: number;
  /** `@`. */
  readonly childrensParents: boolean;
  readonly templated: boolean;
}

interface Combination {
  readonly kind: 'union' | 'intersection' | 'difference';
  readonly parts: readonly SelectorDefinition[];
}

export type SelectorDefinition = (Criterion | Combination) & { readonly digest: string };

/** Why dbt would refuse a definition. */
export class InvalidDefinition extends Error {}

const SHORTHAND = /^(@)?(?:(\d*)\+)?(?:([\w.]+):)?(.*?)(?:\+(\d*))?$/s;

export const isTemplated = (value: unknown): value is string => typeof value === 'string' && hasJinja(value);

const sealed = (criterion: Criterion): SelectorDefinition => ({ ...criterion, digest: digestOf(criterion) });

function combined(kind: Combination['kind'], parts: readonly SelectorDefinition[]): SelectorDefinition {
  const digests = parts.map(({ digest }) => digest);
  return { kind, parts, digest: digestOf(kind, kind === 'difference' ? digests : digests.sort()) };
}

/** Jinja may turn it into anything, graph operators included. */
function templated(written: unknown, method?: unknown): SelectorDefinition {
  const [name = '', ...keys] = typeof method === 'string' && !hasJinja(method) ? method.split('.') : [];
  return sealed({
    kind: 'criterion',
    ...(isMethod(name) && { method: name }),
    keys,
    value: mapLeaves(written),
    parents: Infinity,
    children: Infinity,
    childrensParents: false,
    templated: true,
  });
}

function generations(wanted: unknown, depth: unknown): number {
  if (depth && !/^\s*[-+]?\d+\s*$/.test(typeof depth === 'string' ? depth : '0'))
    throw new InvalidDefinition('has a depth that is not a number');
  return !wanted ? 0 : depth ? Number(depth) : Infinity;
}

function criterion(fields: Data): SelectorDefinition {
  const { value, childrens_parents: childrensParents, indirect_selection: indirect = 'eager' } = fields;
  const [parents, children] = [fields.parents, fields.children];
  const deciding = [fields.method, parents, children, childrensParents, fields.parents_depth, fields.children_depth];
  if (deciding.some(isTemplated)) return templated(fields, fields.method);
  if (fields.method === null && isTemplated(value)) return templated(fields);
  const written = fields.method ?? (typeof value === 'string' ? impliedMethod(value) : undefined);
  if (typeof written !== 'string') throw new InvalidDefinition('has a `method` that is not text');
  const [method = '', ...keys] = written.split('.');
  if (!isMethod(method)) throw new InvalidDefinition(`uses \`${method}\`, which is not a selection method`);
  if (children && childrensParents) throw new InvalidDefinition('joins `@` with a `+` suffix');
  if (!isTemplated(indirect) && !['eager', 'cautious', 'buildable', 'empty'].some((mode) => mode === indirect))
    throw new InvalidDefinition('has an `indirect_selection` that is not eager, cautious, buildable or empty');
  return sealed({
    kind: 'criterion',
    method,
    keys,
    value: mapLeaves(value),
    parents: generations(parents, fields.parents_depth),
    children: generations(children, fields.children_depth),
    childrensParents: Boolean(childrensParents),
    templated: isTemplated(value),
  });
}

/** Unlike on the command line, a space or a comma is part of the value. */
function shorthand(text: string): SelectorDefinition {
  const [, at, parents, method, value, children] = SHORTHAND.exec(text) ?? [];
  if (hasJinja(text)) return templated(text, method);
  return criterion({
    method,
    value,
    childrens_parents: at,
    parents: parents !== undefined,
    parents_depth: parents,
    children: children !== undefined,
    children_depth: children,
  });
}

/** `earlier` holds the selectors above this one, which it may inherit. Throws `InvalidDefinition`. */
export function parseDefinition(root: unknown, earlier: ReadonlyMap<string, SelectorDefinition>): SelectorDefinition {
  const itemsOf = (data: Data, key: string): readonly unknown[] => {
    const items = data[key];
    if (isTemplated(items)) return [items];
    if (!Array.isArray(items)) throw new InvalidDefinition(`has a value for \`${key}\` that is not a list`);
    return items;
  };
  const without = (included: SelectorDefinition, excluded: readonly unknown[]): SelectorDefinition =>
    excluded.length === 0 ? included : combined('difference', [included, ...excluded.map(parse)]);

  function group(data: Data, kind: 'union' | 'intersection'): SelectorDefinition {
    const included: SelectorDefinition[] = [];
    let excluded: readonly unknown[] = [];
    for (const item of itemsOf(data, kind)) {
      // dbt reads only the `exclude` of an item that has one, and applies it to the whole list.
      if (!isData(item) || !('exclude' in item)) included.push(parse(item));
      else if (excluded.length === 0) excluded = itemsOf(item, 'exclude');
      else throw new InvalidDefinition(`has more than one \`exclude\` in one \`${kind}\``);
    }
    return without(combined(kind, included), excluded);
  }

  function inherited(data: Data): SelectorDefinition {
    if (isTemplated(data.value)) return combined('union', [templated(data), ...earlier.values()]);
    const found = typeof data.value === 'string' ? earlier.get(data.value) : undefined;
    if (!found) throw new InvalidDefinition('inherits a selector that is not defined above it');
    return found;
  }

  function parse(written: unknown): SelectorDefinition {
    if (typeof written === 'string') return shorthand(written);
    if (!isData(written)) throw new InvalidDefinition('has a definition that is neither text nor a mapping');
    if ('union' in written) return group(written, 'union');
    if ('intersection' in written) return group(written, 'intersection');
    const [first, second] = entriesOf(written);
    if (first && !second) return criterion({ method: first[0], value: first[1] });
    if (written.method === 'selector') return inherited(written);
    if (!('method' in written && 'value' in written))
      throw new InvalidDefinition('has a definition of several keys without both `method` and `value`');
    return without(criterion(written), 'exclude' in written ? itemsOf(written, 'exclude') : []);
  }

  if (isData(root) && ('union' in root || 'intersection' in root) && entriesOf(root).length > 1)
    throw new InvalidDefinition('has other keys beside its outermost `union` or `intersection`');
  return parse(root);
}
