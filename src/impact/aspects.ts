/** Which parts of a query's result a stretch of its SQL decides. */
import type { Asset, Query } from '../estate/index.js';
import { querySteps, type Step } from '../sql/index.js';

/** A column's key, or `ROWS`. */
export type Aspect = string;

/** No column has this key. */
export const ROWS: Aspect = '\0rows';

interface Span {
  readonly start: number;
  readonly end: number;
}

const overlaps = (a: Span, b: Span): boolean =>
  a.start === a.end ? b.start <= a.start && a.start <= b.end : a.start < b.end && b.start < a.end;

const encloses = (outer: Span, inner: Span, orEquals = false): boolean =>
  outer.start <= inner.start &&
  inner.end <= outer.end &&
  (orEquals || outer.end - outer.start > inner.end - inner.start);

/** A stretch that is part of no column or clause, such as a `config()` call, may decide anything. */
export function aspectFinder({ shape }: Asset, { plan }: Query): (span: Span) => Aspect[] {
  if (plan === undefined) return () => [ROWS];
  const steps = querySteps(plan);
  const rows = steps.rows();
  const columns = shape.filter((key) => typeof key === 'string').map((key) => ({ key, steps: steps.column(key) }));
  return (span) => {
    const touched = (some: readonly Step[]) => some.map((step) => step.span).filter((each) => overlaps(span, each));
    const items = columns.flatMap((column) => touched(column.steps).map((item) => ({ key: column.key, item })));
    // A join or a grouping may hold whole select lists, whose items do not decide the rows for that reason alone.
    const isInItem = (clause: Span) => items.some(({ item }) => encloses(clause, item) && encloses(item, span, true));
    const decidesRows = items.length === 0 || touched(rows).some((clause) => !isInItem(clause));
    return [...(decidesRows ? [ROWS] : []), ...new Set(items.map(({ key }) => key))];
  };
}
