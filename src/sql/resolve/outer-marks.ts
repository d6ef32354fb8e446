/** `from a, b where a.id = b.id (+)`, as the `a left join b on a.id = b.id` that it stands for. */
import { call, type Clause, itemAt, type JoinTree, selectAt, type Term } from '../plan.js';
import { SqlSyntaxError } from '../tokenise.js';
import type { Resolver } from './resolver.js';

const isMark = (term: Term): boolean => term.kind === 'call' && term.name === '#optional';

function partsOf(term: Term): Term[] {
  return [term, ...(term.kind === 'call' ? term.args.flatMap(partsOf) : [])];
}

function unmarked(term: Term): Term {
  if (term.kind !== 'call') return term;
  return isMark(term) ? itemAt(term.args, 0) : call(term.name, term.args.map(unmarked));
}

/** The inputs of the select `scope` that a name may be from. */
function inputsOf(term: Term, scope: number): number[] {
  if (term.kind === 'member') return inputsOf(term.of, scope);
  if (term.kind === 'choice') return term.options.flatMap((option) => inputsOf(option, scope));
  return term.kind === 'column' && term.scope === scope ? [term.input] : [];
}

const isCommaList = (tree: JoinTree | undefined): boolean =>
  typeof tree === 'number' ||
  (tree?.type === 'inner' && tree.terms.length === 0 && isCommaList(tree.left) && isCommaList(tree.right));

function refuse(what: string, { span }: Clause): never {
  throw new SqlSyntaxError(`(+) ${what} is not supported.`, span.start);
}

interface MarkedCondition extends Clause {
  /** The input that is padded with nulls, and the others that the condition reads. */
  readonly optional: number;
  readonly others: readonly number[];
}

function readCondition(clause: Clause, scope: number): MarkedCondition {
  const parts = clause.terms.flatMap(partsOf);
  const marked = parts.filter(isMark).map(unmarked);
  const [optional, second] = new Set(marked.flatMap((term) => inputsOf(term, scope)));
  if (optional === undefined || second !== undefined) refuse('on anything but the columns of one known table', clause);
  if (
    parts.some(
      (part) => part.kind === 'subquery' || part.kind === 'output' || (part.kind === 'call' && part.name === 'or'),
    )
  )
    refuse('beside OR, an alias or a subquery', clause);
  const plain = parts.filter((part) => !marked.includes(part)).map((part) => inputsOf(part, scope));
  if (plain.some((inputs) => inputs.length === 1 && inputs[0] === optional))
    refuse("on only some of a table's columns in one condition", clause);
  const others = plain.flat().filter((input) => input !== optional);
  return { terms: clause.terms.map(unmarked), span: clause.span, optional, others };
}

/** Moves the marked conditions of the select `scope` from its WHERE into left joins. */
export function joinMarked(resolver: Resolver, scope: number): void {
  const select = selectAt(resolver.nodes, scope);
  // A mark on a column that does not exist has been reported, and joins nothing.
  const joins = ({ terms }: Clause): boolean =>
    terms
      .flatMap(partsOf)
      .some((part) => isMark(part) && partsOf(part).every((each) => each.kind !== 'call' || each.name !== '#missing'));
  const conditions = select.where.filter(joins).map((clause) => readCondition(clause, scope));
  const [first] = conditions;
  if (!first) return;
  if (!isCommaList(select.from) || select.inputs.some(({ lateral }) => lateral))
    refuse('beside a JOIN or a lateral table', first);

  const optional = new Set(conditions.map((condition) => condition.optional));
  const [start, ...kept] = [...select.inputs.keys()].filter((input) => !optional.has(input));
  if (start === undefined) refuse('on every table', first);
  let from = kept.reduce<JoinTree>(
    (left, right) => ({ type: 'inner', left, right, terms: [], span: first.span }),
    start,
  );
  const on = (input: number) => conditions.filter((condition) => condition.optional === input);
  while (optional.size > 0) {
    const next = [...optional].find((input) => {
      const others = on(input).flatMap((condition) => condition.others);
      return others.length > 0 && !others.some((other) => optional.has(other));
    });
    if (next === undefined) refuse('in a circle, or on a table that it joins to no other,', first);
    const own = on(next);
    const span = { start: itemAt(own, 0).span.start, end: itemAt(own, own.length - 1).span.end };
    from = { type: 'left', left: from, right: next, terms: own.flatMap(({ terms }) => terms), span };
    optional.delete(next);
  }
  resolver.nodes[scope] = { ...select, from, where: select.where.filter((clause) => !joins(clause)) };
}
