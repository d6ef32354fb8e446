/**
 * A template that loops over what only the warehouse knows is run on one stand-in, which its SQL shows as one of
 * these marks. A select item with a mark in its name stands for any number of columns.
 */
import { call, literal, type Output, type Term } from './plan.js';

/** A value from a query's result. */
export const ANY_VALUE = '‹value›';
/** Each column of a relation that cannot be listed. */
export const ANY_COLUMN = '‹column›';

/** Labels open columns that keep the names of an input's, though they may be only some of them. */
export const EACH = '#each';

export const holdsStandIn = (text: string): boolean => /‹(?:value|column)›/i.test(text);
export const isAnyColumn = (name: string): boolean => name.toLowerCase() === ANY_COLUMN;

/** `term` with each read of the stand-in column blanked, and what else it reads. */
function split(term: Term, opens: Term[], others: Term[]): Term {
  if (term.kind === 'call')
    return call(
      term.name,
      term.args.map((arg) => split(arg, opens, others)),
    );
  if (term.kind === 'member' && isAnyColumn(term.name)) {
    opens.push(term.of);
    return literal(ANY_COLUMN);
  }
  if (term.kind !== 'literal') others.push(term);
  return term;
}

/** The open columns that a select item stands for, if a stand-in names it. */
export function asOpenColumns(column: Output): Output {
  const { name, term } = column;
  if (typeof name !== 'string' || !holdsStandIn(name)) return column;
  const [opens, others]: [Term[], Term[]] = [[], []];
  const formula = split(term, opens, others);
  const [open] = opens;
  // In `trim(c) as c`, each column comes from the input's column of the same name.
  const keepsNames = open && isAnyColumn(name) && others.length === 0 && new Set(opens).size === 1;
  return {
    ...column,
    name: { known: [], absent: [] },
    term: keepsNames ? call('#without', [open, literal(EACH), formula]) : call(EACH, [literal(name), term]),
  };
}
