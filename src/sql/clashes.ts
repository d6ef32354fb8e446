/** Names that a query would have twice if some open columns held them. */
import type { OpenColumns } from './analysis.js';
import { DIALECT } from './dialects/index.js';
import { inputColumn, makerOf, type OpenOrigin, originAt, shapeAt } from './open-columns.js';
import { itemAt, type Lookup, type Plan, type Term, termIdentity } from './plan.js';
import { readPlan } from './plan-text.js';
import { definitionOf } from './trace.js';

export interface OpenOption extends OpenColumns {
  readonly origin?: OpenOrigin;
}

export interface NameClash {
  /**
   * `ambiguous`: a bare name that several inputs may have. `duplicate`: a name that one relation may have twice.
   * `alias`: a key of GROUP BY that names an alias, unless an input has such a column.
   */
  readonly kind: 'ambiguous' | 'duplicate' | 'alias';
  /** Absent where two stars may share any name. */
  readonly key?: string;
  readonly offset: number;
  /** The places that have the name or may: each is an input, or for a `duplicate`, a column or a star. */
  readonly places: readonly { readonly named: boolean; readonly open: readonly OpenOption[] }[];
  /** Whether the warehouse refuses the query if two places have it. */
  readonly strict: boolean;
  /** Whether it is in the query's result, and not only read along the way. */
  readonly inResult?: boolean;
  /** Whether the query itself gives a column this name, as opposed to passing it on with a star. */
  readonly written?: boolean;
  /** Whether that column stands after every star that may have the name. */
  readonly afterStars?: boolean;
}

function openOption(plan: Plan, node: number, index: number): OpenOption[] {
  const name = itemAt(shapeAt(plan, node), index);
  if (typeof name === 'string') return [];
  // BigQuery's `unnest(tags) as tag` is open only in case its elements are structs.
  const maker = itemAt(plan.nodes, makerOf(plan, { node, index }).node);
  if (maker.kind === 'generator' && maker.columns.length > 1) return [];
  return [{ ...name, origin: originAt(plan, { node, index }) }];
}

/** The clashes within the columns of one node. Those that a table brings with it are that table's own. */
function duplicatesIn(plan: Plan, node: number): (key?: string) => Omit<NameClash, 'strict'>[] {
  const shape = shapeAt(plan, node);
  const all = shape.flatMap((_, index) =>
    openOption(plan, node, index).map((option) => ({ option, index, maker: makerOf(plan, { node, index }) })),
  );
  const stars = all
    .filter(({ maker }) => !all.some((other) => other.maker.node === maker.node && other.maker.index < maker.index))
    .map((star) => ({ ...star, lacks: new Set([...star.option.absent, ...shapeAt(plan, star.maker.node)]) }));
  return (key) => {
    const own = stars.filter(({ lacks }) => key === undefined || !lacks.has(key));
    const position = key === undefined ? -1 : shape.indexOf(key);
    const places = [
      ...(position < 0 ? [] : [{ named: true, open: [] }]),
      ...own.map(({ option }) => ({ named: false, open: [option] })),
    ];
    if (places.length < 2) return [];
    const { span } = position < 0 ? {} : definitionOf(plan, node, position);
    const afterStars = own.every(({ index }) => index < position);
    return [{ kind: 'duplicate', key, offset: span?.start ?? 0, places, written: span !== undefined, afterStars }];
  };
}

/** Which input of which select `term` is a column of. Anything else, such as a merged key, is a place of its own. */
const placeOf = (term: Term, index: number): string => /^\d+ \d+/.exec(termIdentity(term))?.[0] ?? `computed ${index}`;

function clashesOf(plan: Plan, { key, at: offset, options, strict }: Lookup): NameClash[] {
  const byPlace = new Map<string, Term[]>();
  for (const [index, term] of options.entries()) {
    const place = placeOf(term, index);
    byPlace.set(place, [...(byPlace.get(place) ?? []), term]);
  }
  const [only] = options;
  if (byPlace.size === 1) {
    const node = only && inputColumn(plan, only)?.node;
    return node === undefined ? [] : duplicatesIn(plan, node)(key).map((clash) => ({ ...clash, offset, strict }));
  }
  const openIn = (term: Term): OpenOption[] => {
    const input = inputColumn(plan, term);
    if (term.kind !== 'member') return [];
    return input ? openOption(plan, input.node, input.index) : [{ known: [], absent: [] }];
  };
  const places = [...byPlace.values()]
    .map((terms) => ({ named: terms.some(({ kind }) => kind !== 'member'), open: terms.flatMap(openIn) }))
    .filter(({ named, open }) => named || open.length > 0);
  const isAlias = only?.kind === 'output';
  return places.length < 2
    ? []
    : [{ kind: isAlias ? 'alias' : 'ambiguous', key, offset, places, strict, written: isAlias }];
}

export function nameClashes(serialisedPlan: string): NameClash[] {
  const plan = readPlan(serialisedPlan);
  const { pseudoColumns, renamesDuplicates } = DIALECT[plan.dialect].semantics;
  const named = plan.shape.filter((name) => typeof name === 'string');
  const inResult =
    named.length === plan.shape.length ? [] : [undefined, ...named].flatMap(duplicatesIn(plan, plan.root));
  // A name is one clash however often it is read among the same inputs.
  const lookups = new Map<string, Lookup>();
  for (const lookup of plan.lookups ?? []) {
    const id = JSON.stringify([lookup.key, lookup.options.map(placeOf)]);
    if (!lookups.get(id)?.strict) lookups.set(id, lookup);
  }
  return [
    ...inResult.map((clash) => ({ ...clash, inResult: true, strict: true })),
    ...[...lookups.values()].flatMap((lookup) => clashesOf(plan, lookup)),
  ]
    .filter(({ key = '' }) => !pseudoColumns.includes(key))
    .map((clash) => (clash.kind === 'duplicate' && renamesDuplicates ? { ...clash, strict: false } : clash));
}
