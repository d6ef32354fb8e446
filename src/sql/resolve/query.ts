import { columnKey } from '../names.js';
import { call, literal, type Output } from '../plan.js';
import { type Cte, type QuerySyntax, spanOf } from '../syntax.js';
import { resolveExpression } from './expression.js';
import { Inputs, renamed } from './inputs.js';
import { joinMarked } from './outer-marks.js';
import type { ResolvedRelation, Resolver, OuterScope } from './resolver.js';
import { EMPTY_VIEW, scopeOf } from './scope.js';
import { resolveSelect } from './select.js';
import { combineBranches } from './set-operation.js';

function resolveValues(
  resolver: Resolver,
  query: Extract<QuerySyntax, { kind: 'values' }>,
  around: OuterScope,
): ResolvedRelation {
  const { name: dialect, semantics } = resolver.dialect;
  const place = { resolver, findCte: around.findCte, scope: scopeOf(EMPTY_VIEW, around.outer) };
  const span = spanOf(query);
  const columns = (query.rows[0] ?? []).map((_, index): Output => {
    const cells = query.rows.flatMap((row) =>
      row.slice(index, index + 1).map((cell) => resolveExpression(place, cell)),
    );
    return { name: columnKey(semantics.valuesColumn(index), dialect), term: call('#cells', cells), span };
  });
  const node = resolver.add({ kind: 'generator', rows: literal(`${query.rows.length} rows`), columns, span });
  return { node, shape: columns.map(({ name }) => name), tables: [] };
}

/** A CTE whose later union branches may read the CTE itself, with the first branch's columns. */
function resolveRecursive(resolver: Resolver, cte: Cte, around: OuterScope): ResolvedRelation {
  const own = resolver.key(cte.name);
  let anchor: ResolvedRelation | undefined;
  let recursive: number | undefined;
  const findCte = (key: string): ResolvedRelation | undefined => {
    if (key !== own || !anchor) return around.findCte(key);
    recursive ??= resolver.reserve();
    const node = resolver.add({ kind: 'self', of: recursive, width: anchor.shape.length });
    return renamed(resolver, { ...anchor, node }, cte.columns);
  };
  const resolveBody = (query: QuerySyntax, inside: OuterScope): ResolvedRelation => {
    if (query.kind === 'with') return resolveBody(query.body, withCtes(resolver, query, inside));
    if (query.kind === 'set')
      return combineBranches(
        resolver,
        query,
        query.branches.map((branch) => resolveBody(branch, inside)),
      );
    const branch = resolver.query(query, inside);
    anchor ??= branch;
    return branch;
  };
  const body = resolveBody(cte.query, { ...around, findCte });
  if (recursive === undefined) return body;
  resolver.nodes[recursive] = { kind: 'recursive', body: body.node };
  return { ...body, node: recursive };
}

/** What SEARCH, CYCLE or USING KEY leaves of a recursion's rows, with the columns that it adds. */
function steered(resolver: Resolver, relation: ResolvedRelation, clause: Cte['steering'][number]): ResolvedRelation {
  const select = new Inputs(resolver);
  const { tree, view } = select.add(relation, []);
  const rule = resolveExpression({ resolver, findCte: () => undefined, scope: scopeOf(view) }, clause.rule);
  const span = spanOf(clause);
  const added = clause.adds.map((name, index) => ({
    name: resolver.key(name),
    term: call('#over', [call(`#added ${index}`, [rule])]),
    span,
  }));
  const qualify = [{ terms: [call('#expand', [rule])], span }];
  return select.finish({ from: tree, qualify, columns: [...view.columns.all, ...added] });
}

/** Each CTE is resolved when first read, so one that nothing reads adds nothing. */
function withCtes(resolver: Resolver, query: Extract<QuerySyntax, { kind: 'with' }>, around: OuterScope): OuterScope {
  const { implicitRecursion, checksUnusedCtes } = resolver.dialect.semantics;
  const keys = query.ctes.map(({ name }) => resolver.key(name));
  const resolved = new Map<number, ResolvedRelation | undefined>();
  const resolveAt = (index: number): ResolvedRelation | undefined => {
    const cte = query.ctes[index];
    if (!cte || resolved.has(index)) return resolved.get(index);
    resolved.set(index, undefined);
    const inside = { ...around, findCte: finder(query.recursive ? keys.length : index) };
    const relation =
      query.recursive || implicitRecursion
        ? resolveRecursive(resolver, cte, inside)
        : resolver.query(cte.query, inside);
    const named = renamed(resolver, relation, cte.columns);
    resolved.set(
      index,
      cte.steering.reduce((sofar, clause) => steered(resolver, sofar, clause), named),
    );
    return resolved.get(index);
  };
  const finder = (visible: number) => (key: string) =>
    resolveAt(visible > 0 ? keys.lastIndexOf(key, visible - 1) : -1) ?? around.findCte(key);

  if (checksUnusedCtes) keys.forEach((_, index) => resolveAt(index));
  return { ...around, findCte: finder(keys.length) };
}

export function resolveQuery(resolver: Resolver, query: QuerySyntax, around: OuterScope): ResolvedRelation {
  switch (query.kind) {
    case 'select': {
      const relation = resolveSelect(resolver, query, around);
      if (query.marksOuterJoin) joinMarked(resolver, relation.node);
      return relation;
    }
    case 'values':
      return resolveValues(resolver, query, around);
    case 'set':
      return combineBranches(
        resolver,
        query,
        query.branches.map((branch) => resolver.query(branch, around)),
      );
    case 'with':
      return resolver.query(query.body, withCtes(resolver, query, around));
  }
}
