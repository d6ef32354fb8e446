import { isAggregate, isPlainScalar, WINDOWED } from '../functions.js';
import { call, literal, type Term } from '../plan.js';
import type { Call, Expr, Window } from '../syntax.js';
import { resolveName, rowArguments } from './names.js';
import type { Resolver, OuterScope } from './resolver.js';
import type { NameScope } from './scope.js';
import { expandStar } from './star.js';

/** Where an expression stands, and the CTEs that its subqueries can read. */
export interface ResolveContext {
  readonly resolver: Resolver;
  readonly scope: NameScope;
  readonly findCte: OuterScope['findCte'];
}

export const within = (place: ResolveContext, change: Partial<NameScope>): ResolveContext => ({
  ...place,
  scope: { ...place.scope, ...change },
});

function resolveArguments(place: ResolveContext, { name, args }: Call): Term[] {
  // `count(*)` and `count(1)` read no column.
  const [first] = args;
  const countsRows =
    first?.kind === 'star' ? first.qualifier.length === 0 : first?.kind === 'literal' && first.text === '1';
  // Inside an aggregate, `having sum(fee) > 0` reads the column, even beside `sum(fee) as fee`.
  const inner = isAggregate(name, []) && place.scope.clause !== 'select' ? within(place, { clause: 'where' }) : place;
  const comparesRows = first?.kind === 'subquery' || (first?.kind === 'call' && first.name === '#row');
  const resolve = (isPlainScalar(name) || name === 'in set') && !comparesRows ? resolveValue : resolveExpression;
  return args.slice(name === 'count' && countsRows ? 1 : 0).map((arg) => resolve(inner, arg));
}

/** An expression that must give one value. Some warehouses can make a struct of a subquery's columns. */
export function resolveValue(place: ResolveContext, expr: Expr): Term {
  const { resolver, scope, findCte } = place;
  if (expr.kind !== 'subquery' || expr.exists || !resolver.dialect.semantics.singleColumnSubqueries)
    return resolveExpression(place, expr);
  const { node, shape } = resolver.query(expr.query, { findCte, outer: scope });
  if (shape.filter((name) => typeof name === 'string').length > 1)
    resolver.fault({
      code: 'invalid-sql',
      message: 'A subquery gives several columns where one is needed.',
      offset: expr.start,
    });
  return { kind: 'subquery', node, exists: false };
}

/** `struct(fee)` names its field after the column, so that name is part of the value. */
function impliedFields({ resolver }: ResolveContext, { name, args }: Call): Term[] {
  if (name !== 'struct' && name !== 'struct_pack') return [];
  const names = args.flatMap((arg) => (arg.kind === 'name' ? arg.parts.slice(-1) : []));
  return names.map((part) => literal(`#field ${resolver.key(part)}`));
}

function windowClauses(place: ResolveContext, window: Window, seen: readonly string[] = []): readonly Expr[] {
  const key = window.base && place.resolver.key(window.base);
  const base = key !== undefined && !seen.includes(key) ? place.scope.windows.get(key) : undefined;
  return base ? [...windowClauses(place, base, [...seen, key ?? '']), ...window.clauses] : window.clauses;
}

const DEFAULT_FRAME = 'range between unbounded preceding and current row';

/** The default frame, written out. Snowflake's ranking and value functions have another. */
function isImplied(inner: Expr, clause: Expr): boolean {
  if (clause.kind !== 'call' || clause.name !== '#frame') return false;
  const frame = clause.args.map((part) => (part.kind === 'literal' ? part.text : '')).join(' ');
  return frame === DEFAULT_FRAME && inner.kind === 'call' && ['sum', 'count', 'avg', 'min', 'max'].includes(inner.name);
}

export function resolveExpression(place: ResolveContext, expr: Expr): Term {
  const { resolver, scope, findCte } = place;
  switch (expr.kind) {
    case 'literal':
      return literal(expr.text);
    case 'name':
      return resolveName(resolver, scope, expr);
    case 'call':
      return call(expr.name, [...resolveArguments(place, expr), ...impliedFields(place, expr)]);
    case 'star':
      return call('#row', rowArguments(expandStar(resolver, scope, expr, (value) => resolveExpression(place, value))));
    case 'over': {
      const inner = expr.call;
      const computed =
        inner.kind === 'call'
          ? call(WINDOWED + inner.name, resolveArguments(place, inner))
          : resolveExpression(place, inner);
      return call('#over', [
        computed,
        ...windowClauses(place, expr.window)
          .filter((clause) => !isImplied(inner, clause))
          .map((clause) => resolveExpression(place, clause)),
      ]);
    }
    case 'lambda': {
      // Named by where they stand, so that renaming a parameter changes nothing.
      const depth = new Set(scope.params.values()).size;
      const names = expr.params.map((param) => resolver.key(param));
      const params = new Map(
        [...scope.params].map(([key, term]) => [names.includes(key) ? `#hidden ${depth} ${key}` : key, term]),
      );
      names.forEach((key, i) => params.set(key, literal(`#param ${depth + i}`)));
      return call(`#lambda ${names.length}`, [resolveExpression(within(place, { params }), expr.body)]);
    }
    case 'subquery':
      return {
        kind: 'subquery',
        node: resolver.query(expr.query, { findCte, outer: scope }).node,
        exists: expr.exists,
      };
  }
}
