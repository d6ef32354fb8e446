/** PIVOT and UNPIVOT, as the grouping and the join that they stand for. */
import { columnKey } from '../names.js';
import { call, itemAt, type JoinTree, literal, type Output, type Term } from '../plan.js';
import { type Expr, type Pivot, type SelectItem, spanOf, type Unpivot } from '../syntax.js';
import { type ResolveContext, resolveExpression } from './expression.js';
import type { Inputs } from './inputs.js';
import type { ResolvedRelation, Resolver } from './resolver.js';
import { without } from './star.js';

function namesIn(resolver: Resolver, expr: Expr): string[] {
  if (expr.kind === 'call') return expr.args.flatMap((arg) => namesIn(resolver, arg));
  return expr.kind === 'name' ? expr.parts.slice(-1).map((part) => resolver.key(part)) : [];
}

function pivotedName(resolver: Resolver, value: SelectItem, aggregate: SelectItem): string {
  const { name: dialect, semantics } = resolver.dialect;
  const written = resolver.sql.slice(value.value.start, value.value.end);
  const label = value.alias
    ? resolver.key(value.alias)
    : columnKey(semantics.pivot.keepsQuotes ? written : written.replace(/^['"]|['"]$/g, ''), dialect, true);
  if (!aggregate.alias) return label;
  return semantics.pivot.aggregateFirst
    ? `${resolver.key(aggregate.alias)}_${label}`
    : `${label}_${resolver.key(aggregate.alias)}`;
}

export function resolvePivot(place: ResolveContext, select: Inputs, from: JoinTree, pivot: Pivot): ResolvedRelation {
  const { resolver } = place;
  const resolve = (expr: Expr): Term => resolveExpression(place, expr);
  const span = spanOf(pivot);
  const used = [pivot.key, ...pivot.aggregates.map(({ value }) => value)].flatMap((expr) => namesIn(resolver, expr));
  const kept = used.reduce(without, place.scope.view.columns.all);
  const cell = (aggregate: SelectItem, value: Expr): Term =>
    call('#pivot', [aggregate.value, pivot.key, value, ...(pivot.otherwise ? [pivot.otherwise] : [])].map(resolve));

  const { values, aggregates } = pivot;
  const pivoted: Output[] =
    'kind' in values
      ? [
          {
            name: { known: [], absent: [] },
            term: call(
              '#pivot',
              aggregates.map((each) => cell(each, values)),
            ),
            span,
          },
        ]
      : values.flatMap((value) =>
          aggregates.map((each) => ({ name: pivotedName(resolver, value, each), term: cell(each, value.value), span })),
        );
  const groupBy = { terms: kept.map(({ term }) => term), whole: kept.length === 0, span };
  return select.finish({ from, groupBy, columns: [...kept, ...pivoted] });
}

export function resolveUnpivot(
  place: ResolveContext,
  select: Inputs,
  from: JoinTree,
  unpivot: Unpivot,
): ResolvedRelation {
  const { resolver } = place;
  const span = spanOf(unpivot);
  const { groups } = unpivot;
  const keys = groups.map(({ columns }) => columns.flatMap((column) => namesIn(resolver, column)));
  const labels = groups.map(({ label }, index) => literal(label ?? String(keys[index])));
  const node = resolver.add({
    kind: 'generator',
    rows: call('#labels', labels),
    columns: [{ name: '', term: literal('0') }],
    span,
  });
  const labelled = select.add({ node, shape: [''], tables: [] }, []);
  const label = itemAt(labelled.view.columns.all, 0).term;

  const values = unpivot.valueNames.map((name, index) => {
    const cells = groups.flatMap(({ columns }) =>
      columns.slice(index, index + 1).map((cell) => resolveExpression(place, cell)),
    );
    return { name: resolver.key(name), term: call('#unpivot', [label, ...cells]), span };
  });
  const key = { name: resolver.key(unpivot.keyName), term: label, span };
  const kept = keys.flat().reduce(without, place.scope.view.columns.all);
  return select.finish({
    from: { type: 'inner', left: from, right: labelled.tree, terms: [], span },
    where: unpivot.keepsNulls
      ? []
      : [
          {
            terms: [
              call(
                '#present',
                values.map(({ term }) => term),
              ),
            ],
            span,
          },
        ],
    columns: resolver.dialect.semantics.unpivotValuesFirst ? [...kept, ...values, key] : [...kept, key, ...values],
  });
}
