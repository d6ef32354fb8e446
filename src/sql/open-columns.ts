/** Where a query's open columns come from, and what its running shows about them. */
import type { Shape } from './analysis.js';
import { isDatePart } from './parse/date-parts.js';
import { itemAt, type JoinTree, type Plan, type PlanNode, selectAt, type Term } from './plan.js';
import { readPlan } from './plan-text.js';
import { EACH } from './stand-ins.js';

/** The open columns at `index` of a table's shape. */
export interface OpenOrigin {
  readonly table: string;
  readonly index: number;
}

interface ColumnAt {
  readonly node: number;
  readonly index: number;
}

export function shapeAt(plan: Pick<Plan, 'nodes'>, index: number): Shape {
  const node = itemAt(plan.nodes, index);
  if (node.kind === 'recursive') return shapeAt(plan, node.body);
  if (node.kind === 'self') return shapeAt(plan, node.of);
  return 'shape' in node ? node.shape : node.columns.map(({ name }) => name);
}

/** The input's column that `term` names or passes on. */
export function inputColumn(plan: Plan, term: Term): ColumnAt | undefined {
  if (term.kind === 'member') return inputColumn(plan, term.of);
  if (term.kind === 'column')
    return { node: itemAt(selectAt(plan.nodes, term.scope).inputs, term.input).node, index: term.index };
  const [inner, label] = term.kind === 'call' && term.name === '#without' ? term.args : [];
  // `* ilike` keeps a part that cannot be told, and so does a template's loop.
  const isWhole = label?.kind === 'literal' && !label.text.startsWith('#ilike') && label.text !== EACH;
  return inner && isWhole ? inputColumn(plan, inner) : undefined;
}

/** Follows open columns back to the node that makes them: a table, a table function, a pivot or a union by name. */
export function makerOf(plan: Plan, at: ColumnAt): ColumnAt {
  const { index } = at;
  const node = itemAt(plan.nodes, at.node);
  switch (node.kind) {
    case 'select': {
      const input = inputColumn(plan, itemAt(node.columns, index).term);
      return input ? makerOf(plan, input) : at;
    }
    case 'set':
      return node.byName ? at : makerOf(plan, { node: itemAt(node.branches, 0), index });
    case 'recursive':
      return makerOf(plan, { node: node.body, index });
    case 'self':
      return makerOf(plan, { node: node.of, index });
    case 'table':
    case 'generator':
      return at;
  }
}

/** Undefined where the columns are no one table's. */
export function originAt(plan: Plan, at: ColumnAt): OpenOrigin | undefined {
  const { node, index } = makerOf(plan, at);
  const maker = itemAt(plan.nodes, node);
  return maker.kind === 'table' ? { table: maker.id, index } : undefined;
}

/** Where the open columns at `index` of a query's result come from. */
export function openOrigin(serialisedPlan: string, index: number): OpenOrigin | undefined {
  const plan = readPlan(serialisedPlan);
  return typeof plan.shape[index] === 'object' ? originAt(plan, { node: plan.root, index }) : undefined;
}

const joinTerms = (tree: JoinTree | undefined): Term[] =>
  typeof tree === 'object' ? [...joinTerms(tree.left), ...joinTerms(tree.right), ...tree.terms] : [];

export function termsOf(node: PlanNode | undefined): Term[] {
  if (node?.kind === 'generator') return [node.rows];
  if (node?.kind !== 'select') return [];
  const clauses = [...node.where, node.groupBy, ...node.having, ...node.qualify, node.distinct];
  return [
    ...node.columns.map(({ term }) => term),
    ...joinTerms(node.from),
    ...clauses.flatMap((clause) => clause?.terms ?? []),
    ...node.orderBy,
  ];
}

/** The names that only one table's open columns could hold: if the query runs, that table has them. */
export function provenColumns(serialisedPlan: string): (OpenOrigin & { readonly key: string })[] {
  const plan = readPlan(serialisedPlan);
  const within = (term: Term): (OpenOrigin & { key: string })[] => {
    if (term.kind === 'call') return term.args.flatMap(within);
    // A bare `month` may be the argument of a date function that the parser does not know.
    if (term.kind !== 'member' || isDatePart(term.name.toLowerCase())) return [];
    const input = inputColumn(plan, term);
    const origin = input && originAt(plan, input);
    return origin ? [{ ...origin, key: term.name }] : [];
  };
  return plan.nodes.flatMap(termsOf).flatMap(within);
}

/** A set operation that pairs columns by position, and whose widths cannot all be counted. */
export interface OpenUnion {
  readonly operator: string;
  readonly offset: number;
  /** Each is as wide as its open columns were at their origins, plus `extra`: those it names less those it excludes. */
  readonly branches: readonly { readonly open: readonly (OpenOrigin | undefined)[]; readonly extra: number }[];
}

export function openUnions(serialisedPlan: string): OpenUnion[] {
  const plan = readPlan(serialisedPlan);
  const widthOf = (node: number): OpenUnion['branches'][number] => {
    const shape = shapeAt(plan, node);
    return {
      open: shape.flatMap((name, index) => (typeof name === 'string' ? [] : [originAt(plan, { node, index })])),
      extra: shape.reduce((sum, name) => sum + (typeof name === 'string' ? 1 : -new Set(name.absent).size), 0),
    };
  };
  return plan.nodes.flatMap((node) => {
    if (node?.kind !== 'set' || node.byName) return [];
    const branches = node.branches.map(widthOf);
    return branches.some(({ open }) => open.length > 0)
      ? [{ operator: node.operator, offset: node.span.start, branches }]
      : [];
  });
}
