import { call, type JoinTree, literal, type PlanNode } from '../plan.js';
import { type Alias, type From, type Join, type Name, spanOf } from '../syntax.js';
import { type ResolveContext, resolveExpression, within } from './expression.js';
import { Inputs, renamed } from './inputs.js';
import { resolveMatchRecognize } from './match-recognize.js';
import { resolvePivot, resolveUnpivot } from './pivot.js';
import type { ResolvedRelation } from './resolver.js';
import { Columns, EMPTY_VIEW, type NameScope, scopeOf, sourcesNamed, type FromView } from './scope.js';
import { resolveTableFunction } from './table-function.js';
import { mergeKeys } from './using.js';

interface Resolved {
  readonly tree: JoinTree;
  readonly view: FromView;
}

const beside = (left: FromView, right: FromView): FromView =>
  left.sources.length === 0
    ? right
    : {
        sources: [...left.sources, ...right.sources],
        columns: new Columns([...left.columns.all, ...right.columns.all]),
      };

/** `place` offers what stands to the left of the join, for lateral inputs. */
function resolveJoin(place: ResolveContext, select: Inputs, join: Join): Resolved {
  const left = resolveFrom(place, select, join.left);
  const right = resolveFrom(within(place, { view: beside(place.scope.view, left.view) }), select, join.right);
  const { conditions, columns, sources } = mergeKeys(place.resolver, join, left.view, right.view);
  const view = { sources, columns: new Columns(columns) };
  const outer = place.scope.view === EMPTY_VIEW ? place.scope.outer : place.scope;
  const terms = [
    ...conditions,
    ...join.on.map((condition) => resolveExpression(within(place, { view, outer, clause: 'where' }), condition)),
  ];
  const tree = { type: join.type, left: left.tree, right: right.tree, terms, span: spanOf(join) };
  return { tree, view: join.type === 'semi' || join.type === 'anti' ? left.view : view };
}

/** `from orders o, o.lines` unnests a column. */
function namesColumn({ resolver, scope }: ResolveContext, { parts: [first, second, third] }: Name): boolean {
  // dbt quotes each part of a relation, whose database may be spelled like an alias.
  if (first?.quoted && third) return false;
  if (!first || !second || !resolver.dialect.semantics.implicitUnnest) return false;
  for (let at: NameScope | undefined = scope; at; at = at.outer) {
    if (sourcesNamed(at.view, [resolver.key(first)]).some(({ path }) => path.length === 1)) return true;
  }
  return false;
}

function resolveTable({ resolver, findCte }: ResolveContext, name: Name): ResolvedRelation {
  const [only] = name.parts;
  const cte = only && name.parts.length === 1 ? findCte(resolver.key(only)) : undefined;
  const label = name.parts.slice(-1).map((part) => resolver.key(part))[0];
  if (cte) return { ...cte, label };
  const { id, shape } = resolver.context.findTable(name.parts);
  return { node: resolver.add({ kind: 'table', id, shape, span: spanOf(name) }), shape, tables: [id], label };
}

const readsScope = (nodes: readonly PlanNode[], scope: number): boolean =>
  JSON.stringify(nodes).includes(`"scope":${scope},`);

/** Resolves `input` as the only input of a select of its own. */
function isolate(place: ResolveContext, input: From): { inner: ResolveContext; select: Inputs; tree: JoinTree } {
  const select = new Inputs(place.resolver);
  const alone = { ...place, scope: scopeOf(EMPTY_VIEW, place.scope.outer) };
  const { tree, view } = resolveFrom(alone, select, input);
  return { inner: within(alone, { view }), select, tree };
}

export function resolveFrom(place: ResolveContext, select: Inputs, from: From): Resolved {
  const { resolver, scope, findCte } = place;
  const add = (relation: ResolvedRelation, alias: Alias, lateral = false, path: readonly string[] = []): Resolved =>
    select.add(renamed(resolver, relation, alias.columns), alias.name ? [resolver.key(alias.name)] : path, lateral);

  switch (from.kind) {
    case 'join':
      return resolveJoin(place, select, from);
    case 'table': {
      const { name, start, end } = from;
      if (namesColumn(place, name)) {
        const alias = { ...from.alias, name: from.alias.name ?? name.parts.at(-1) };
        return resolveFrom(place, select, {
          kind: 'function',
          call: { kind: 'call', name: 'unnest', args: [name], start, end },
          alias,
          start,
          end,
        });
      }
      return add(
        resolveTable(place, name),
        from.alias,
        false,
        name.parts.map((part) => resolver.key(part)),
      );
    }
    case 'derived': {
      const firstNode = resolver.nodes.length;
      const implicit = resolver.dialect.semantics.implicitLateral && scope.view !== EMPTY_VIEW;
      const outer = from.lateral ? scope : implicit ? { ...scope, lastResort: true } : scope.outer;
      const relation = resolver.query(from.query, { findCte, outer });
      return add(
        relation,
        from.alias,
        from.lateral || (implicit && readsScope(resolver.nodes.slice(firstNode), select.scope)),
      );
    }
    case 'function':
      return add(
        resolveTableFunction(place, from),
        from.alias,
        true,
        from.call.kind === 'call' ? [resolver.key({ text: from.call.name, quoted: false })] : [],
      );
    case 'sampled': {
      const { inner, select: sample, tree } = isolate(place, from.input);
      const where = [{ terms: [call('#sample', [literal(from.how)])], span: spanOf(from) }];
      return select.add(
        sample.finish({ from: tree, where, columns: inner.scope.view.columns.all }),
        inner.scope.view.sources[0]?.path ?? [],
      );
    }
    case 'match': {
      const { inner, select: own, tree } = isolate(place, from.input);
      return add(resolveMatchRecognize(inner, own, tree, from), from.alias, false, inner.scope.view.sources[0]?.path);
    }
    case 'pivot':
    case 'unpivot': {
      const { inner, select: own, tree } = isolate(place, from.input);
      const relation =
        from.kind === 'pivot' ? resolvePivot(inner, own, tree, from) : resolveUnpivot(inner, own, tree, from);
      return add(relation, from.alias, false, inner.scope.view.sources[0]?.path);
    }
  }
}
