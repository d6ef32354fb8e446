import { isAggregate, isPlainScalar, WINDOWED } from '../functions.js';
import { call, literal, type Output, type Term } from '../plan.js';
import { anonymousKey, keyIn } from '../structs/calls.js';
import { type Call, type Expr, firstSelect, type QuerySyntax, type Window } from '../syntax.js';
import { SqlSyntaxError, tokensOf } from '../tokenise.js';
import { Inputs } from './inputs.js';
import { resolveName } from './names.js';
import type { Resolver, OuterScope } from './resolver.js';
import type { NameScope } from './scope.js';
import { expandStar } from './star.js';
import { readField, rowArguments, structOf, withFieldNames } from './structs.js';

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
    first?.kind === 'star'
      ? first.qualifier.length === 0 && !first.of
      : first?.kind === 'literal' && first.text === '1';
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

/** A constructor's arguments, each with the name written for it. Undefined where the names are not all constants. */
function writtenFields({ name, args }: Call): { readonly name?: string; readonly value: Expr }[] | undefined {
  if (name === '#object' || name === 'named_struct') {
    const fields = args.flatMap((value, index) => {
      const label = args[index - 1];
      const key =
        index % 2 === 1 && label?.kind === 'literal' ? /^'?([a-z_][^']*)'?$/i.exec(label.text)?.[1] : undefined;
      return key === undefined ? [] : [{ name: key, value }];
    });
    return fields.length * 2 === args.length ? fields : undefined;
  }
  const aliasIn = (arg?: Expr) => (arg?.kind === 'literal' ? /^#as (.*)$/s.exec(arg.text)?.[1] : undefined);
  return args.flatMap((arg, index) => {
    if (aliasIn(arg) !== undefined) return [];
    const [value] = arg.kind === 'call' && arg.name.startsWith('#named ') ? arg.args : [];
    if (arg.kind === 'call' && value) return [{ name: arg.name.slice('#named '.length), value }];
    const implied = arg.kind === 'name' && name !== 'row' ? arg.parts.at(-1)?.text : undefined;
    return [{ name: aliasIn(args[index + 1]) ?? implied, value: arg }];
  });
}

function resolveCall(place: ResolveContext, expr: Call): Term {
  const { resolver, scope } = place;
  const resolve = (value: Expr): Term => resolveExpression(place, value);
  const fields = resolver.dialect.structs.constructors.some((name) => name === expr.name) && writtenFields(expr);
  if (fields) {
    const columns = fields.flatMap(({ name, value }, index): readonly Output[] => {
      if (value.kind !== 'star') return [{ name: name?.toLowerCase() ?? anonymousKey(index), term: resolve(value) }];
      const all = expandStar(resolver, scope, value, resolve);
      // `row(t.*)` does not keep the names.
      return expr.name === 'row' ? [{ name: anonymousKey(index), term: call('#row', rowArguments(all)) }] : all;
    });
    const written = fields.flatMap(({ name }) => name ?? []);
    return structOf(columns, written);
  }
  const args = resolveArguments(place, expr);
  const [struct, subscript] = args;
  const key = expr.name === '[]' && args.length === 2 && subscript?.kind === 'literal' && keyIn(subscript.text);
  return struct && key ? readField(resolver, struct, key, expr.start) : withFieldNames(resolver, expr.name, args);
}

/** `select as value` is a plain select where one value is wanted. */
function asOneValue(query: QuerySyntax): QuerySyntax {
  if (query.kind === 'with') return { ...query, body: asOneValue(query.body) };
  if (query.kind === 'set') return { ...query, branches: query.branches.map(asOneValue) };
  return query.kind === 'select' && query.as === 'value' ? { ...query, as: undefined } : query;
}

function resolveSubquery({ resolver, scope, findCte }: ResolveContext, query: QuerySyntax): number {
  const first = firstSelect(query);
  const relation = resolver.query(first?.as ? asOneValue(query) : query, { findCte, outer: scope });
  if (first?.as !== 'struct') return relation.node;
  const select = new Inputs(resolver);
  const { tree, view } = select.add(relation, []);
  const written = first.items.flatMap(
    ({ alias, value }) => (alias ?? (value.kind === 'name' ? value.parts.at(-1) : undefined))?.text ?? [],
  );
  return select.finish({ from: tree, columns: [{ name: '', term: structOf(view.columns.all, written) }] }).node;
}

/** Some warehouses let a select use a window that another defines, so only a name that none defines is a fault. */
function refuseWindow(resolver: Resolver, name: string, offset: number): void {
  const tokens = tokensOf(resolver.sql, resolver.dialect.name) ?? [];
  const isDefined = tokens.some(
    ({ text }, at) =>
      text.toLowerCase() === name.toLowerCase() &&
      ['window', ','].includes(tokens[at - 1]?.key ?? '') &&
      tokens[at + 1]?.key === 'as',
  );
  if (isDefined) throw new SqlSyntaxError('A window from another select, or from itself, is not supported.', offset);
  resolver.fault({ code: 'invalid-sql', message: `Window \`${name}\` is not defined.`, offset });
}

function windowClauses(
  place: ResolveContext,
  window: Window,
  at: number,
  seen: readonly string[] = [],
): readonly Expr[] {
  if (!window.base) return window.clauses;
  const key = place.resolver.key(window.base);
  const base = seen.includes(key) ? undefined : place.scope.windows.get(key);
  if (!base) refuseWindow(place.resolver, window.base.text, at);
  return base ? [...windowClauses(place, base, at, [...seen, key]), ...window.clauses] : window.clauses;
}

const DEFAULT_FRAME = 'range between unbounded preceding and current row';

/** The default frame, written out. Snowflake's ranking and value functions have another. */
function isImplied(inner: Expr, clause: Expr): boolean {
  if (clause.kind !== 'call' || clause.name !== '#frame') return false;
  const frame = clause.args.map((part) => (part.kind === 'literal' ? part.text : '')).join(' ');
  return frame === DEFAULT_FRAME && inner.kind === 'call' && ['sum', 'count', 'avg', 'min', 'max'].includes(inner.name);
}

export function resolveExpression(place: ResolveContext, expr: Expr): Term {
  const { resolver, scope } = place;
  switch (expr.kind) {
    case 'literal':
      return literal(expr.text);
    case 'name':
      return resolveName(resolver, scope, expr);
    case 'call':
      return resolveCall(place, expr);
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
        ...windowClauses(place, expr.window, expr.start)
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
        node: resolveSubquery(place, expr.query),
        exists: expr.exists,
      };
  }
}
