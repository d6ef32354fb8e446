import type { OpenColumns, Shape } from '../analysis.js';
import type { ColumnPick } from '../plan.js';
import { type SetOperation, spanOf } from '../syntax.js';
import { alignByName } from './by-name.js';
import type { ResolvedRelation, Resolver } from './resolver.js';
import { tablesOf } from './scope.js';

const isOpen = (name: Shape[number] | undefined): name is OpenColumns => typeof name === 'object';
const indexesWhere = (shape: Shape, test: (name: Shape[number], index: number) => boolean): number[] =>
  shape.flatMap((name, index) => (test(name, index) ? [index] : []));

/** The columns of `branch` that may stand at `index` of `first`. Positions are only sure outside the open columns. */
function byPosition(first: Shape, branch: Shape, index: number): ColumnPick {
  const alike = first.length === branch.length && first.every((name, i) => isOpen(name) === isOpen(branch[i]));
  if (alike) return index;
  const [from, to] = [indexesWhere(first, isOpen), indexesWhere(branch, isOpen)];
  const sureBefore = Math.min(from[0] ?? Infinity, to[0] ?? Infinity);
  if (index < sureBefore) return index < branch.length ? index : [];
  const sureAfter = Math.min(first.length - (from.at(-1) ?? -1), branch.length - (to.at(-1) ?? -1)) - 1;
  if (first.length - index <= sureAfter)
    return first.length - index <= branch.length ? branch.length - (first.length - index) : [];
  return indexesWhere(branch, (_, i) => i >= sureBefore && i < branch.length - sureAfter);
}

function checkWidths(resolver: Resolver, operation: SetOperation, shapes: readonly Shape[]): void {
  const widths = [...new Set(shapes.filter((shape) => !shape.some(isOpen)).map(({ length }) => length))];
  if (widths.length < 2) return;
  const message = `The sides of a ${operation.operator} have ${widths.join(' and ')} columns.`;
  resolver.fault({ code: 'unbalanced-union', message, offset: operation.start });
}

export function combineBranches(
  resolver: Resolver,
  operation: SetOperation,
  branches: readonly ResolvedRelation[],
): ResolvedRelation {
  const shapes = branches.map(({ shape }) => shape);
  const [first = []] = shapes;
  resolver.countColumns(first.length * shapes.length);
  if (!operation.byName) checkWidths(resolver, operation, shapes);
  const [shape, picks] = operation.byName
    ? alignByName(resolver, operation, operation.byName, branches)
    : [first, first.map((_, index) => shapes.map((branch) => byPosition(first, branch, index)))];
  const { operator, all } = operation;
  const node = resolver.add({
    kind: 'set',
    operator,
    all,
    ...(operation.byName && { byName: operation.byName.mode }),
    branches: branches.map((each) => each.node),
    shape,
    picks,
    span: spanOf(operation),
  });
  return { node, shape, tables: tablesOf(branches) };
}
