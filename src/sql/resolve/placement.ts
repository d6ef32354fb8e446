/** Aggregates and windows where no warehouse takes them. */
import { isAggregate } from '../functions.js';
import type { CallTerm, Clause, Term } from '../plan.js';
import type { SelectTerms } from './grouping.js';
import type { Resolver } from './resolver.js';

const isWindow = ({ name }: CallTerm): boolean => name === '#over';
/** These are also plain functions in some warehouse, or might be a user's. */
const isSurelyAggregate = ({ name, args }: CallTerm): boolean =>
  isAggregate(name, args) && /^(count|count_if|sum|avg|min|max|median|listagg|array_agg|string_agg)$/.test(name);

export interface Placed {
  readonly where: readonly Clause[];
  readonly groupBy: Clause | undefined;
  readonly having: readonly Clause[];
  readonly values: readonly Clause[];
}

/** Aliases are not followed, as a name that might be one may also be a column that we cannot list. */
function holds(terms: readonly Term[], test: (call: CallTerm) => boolean): boolean {
  return terms.some((term) => term.kind === 'call' && (test(term) || holds(term.args, test)));
}

/** In a subquery, an aggregate may belong to the query around it. */
export function checkPlacement(resolver: Resolver, select: SelectTerms, placed: Placed, isNested: boolean): void {
  const check = (clauses: readonly Clause[], test: (call: CallTerm) => boolean, message: string): void => {
    const clause = clauses.find(({ terms }) => holds(terms, test));
    if (clause) resolver.fault({ code: 'invalid-sql', message, offset: clause.span.start });
  };
  const { where, groupBy, having, values } = placed;
  check([...where, ...having], isWindow, 'A window function cannot stand in WHERE or HAVING.');
  if (isNested) return;
  check(where, isSurelyAggregate, 'An aggregate cannot stand in WHERE.');
  check(
    values,
    (call) => isSurelyAggregate(call) && holds(call.args, isSurelyAggregate),
    'An aggregate cannot hold another.',
  );
  const keys = groupBy ? [{ ...groupBy, terms: groupBy.terms.map((key) => select.definitionOf(key)) }] : [];
  check(
    keys,
    (call) => isWindow(call) || isSurelyAggregate(call),
    'An aggregate or window cannot be a key of GROUP BY.',
  );
}
