/** MATCH_RECOGNIZE, as a select whose rows depend on the keys, the pattern and its definitions. */
import { columnKey } from '../names.js';
import { call, type JoinTree, literal, type Output } from '../plan.js';
import { type Expr, type MatchRecognize, spanOf } from '../syntax.js';
import { wordSet } from '../words.js';
import { type ResolveContext, resolveExpression, within } from './expression.js';
import type { Inputs } from './inputs.js';
import type { ResolvedRelation } from './resolver.js';
import { Columns } from './scope.js';
import { without } from './star.js';

const MATCH_FACTS = wordSet('classifier match_number match_sequence_number');
const NAVIGATION = wordSet('prev next first last');

/** `expr` with each pattern variable as syntax around a plain column: `up.price` is `#of up(price)`. */
function withoutVariables(place: ResolveContext, match: MatchRecognize, expr: Expr): Expr {
  const { resolver, scope } = place;
  const variables = new Set(match.variables.map((variable) => resolver.key(variable)));
  const rewrite = (each: Expr): Expr => {
    const syntax = (name: string, args: Expr[] = []): Expr => ({ kind: 'call', name, args, ...spanOf(each) });
    switch (each.kind) {
      case 'name': {
        const [first, ...parts] = each.parts;
        const key = first ? resolver.key(first) : '';
        if (parts.length > 0) return variables.has(key) ? syntax(`#of ${key}`, [{ ...each, parts }]) : each;
        const isFact = MATCH_FACTS.has(key.toLowerCase()) && scope.view.columns.named(key).length === 0;
        return isFact ? syntax(`#${key.toLowerCase()}`) : each;
      }
      case 'star': {
        const key = each.qualifier.map((part) => resolver.key(part)).join('.');
        return variables.has(key) ? syntax(`#rows of ${key}`) : each;
      }
      case 'call': {
        const [first] = each.args;
        if (each.name === 'classifier' && first?.kind === 'name')
          return syntax(`#classifier ${first.parts.map((part) => resolver.key(part)).join('.')}`);
        const name = MATCH_FACTS.has(each.name) || NAVIGATION.has(each.name) ? `#${each.name}` : each.name;
        return { ...each, name, args: each.args.map(rewrite) };
      }
      case 'over':
        return {
          ...each,
          call: rewrite(each.call),
          window: { ...each.window, clauses: each.window.clauses.map(rewrite) },
        };
      case 'lambda':
        return { ...each, body: rewrite(each.body) };
      case 'literal':
      case 'subquery':
        return each;
    }
  };
  return rewrite(expr);
}

function keyColumn(place: ResolveContext, key: Expr): Output {
  const { resolver } = place;
  const part = key.kind === 'name' ? key.parts.at(-1) : undefined;
  const name = part ? resolver.key(part) : columnKey(resolver.sql.slice(key.start, key.end), resolver.dialect.name);
  return { name, term: resolveExpression(place, key) };
}

/** The columns that come before the measures, and those that come after. */
function columnsAround(
  place: ResolveContext,
  match: MatchRecognize,
  partition: readonly Output[],
): [readonly Output[], readonly Output[]] {
  const { all } = place.scope.view.columns;
  if (!match.allRows) return [partition, []];
  if (!place.resolver.dialect.semantics.matchKeysFirst) return [all, []];
  const sorted = match.orderBy.flatMap((key) => (key.kind === 'call' ? key.args.slice(0, 1) : []));
  const keys = [...partition, ...sorted.map((key) => keyColumn(place, key))];
  return [keys, keys.flatMap(({ name }) => (typeof name === 'string' ? [name] : [])).reduce(without, all)];
}

const mayHold = (columns: Columns, key: string): boolean => columns.named(key).length + columns.open.length > 0;

export function resolveMatchRecognize(
  place: ResolveContext,
  select: Inputs,
  from: JoinTree,
  match: MatchRecognize,
): ResolvedRelation {
  const { resolver, scope } = place;
  const partition = match.partitionBy.map((key) => keyColumn(place, key));
  const [before, after] = columnsAround(place, match, partition);
  const readable: Output[] = [];
  const measures = match.measures.map((measure, index): Output => {
    const view = { ...scope.view, columns: new Columns([...scope.view.columns.all, ...readable]) };
    const value = resolveExpression(within(place, { view }), withoutVariables(place, match, measure.value));
    const name = resolver.key(measure.alias);
    // A later measure may read it, where the input has no column of its name.
    if (!mayHold(scope.view.columns, name))
      readable.push({ name, term: { kind: 'output', scope: select.scope, index: before.length + index } });
    // It is computed over the rows of its match, as a window is over those of its frame.
    return { name, term: call('#over', [call('#measure', [value])]), span: spanOf(measure) };
  });
  const rows = call('#expand', [
    call(
      '#partition',
      partition.map(({ term }) => term),
    ),
    call(
      '#order',
      match.orderBy.map((key) => resolveExpression(place, key)),
    ),
    literal(`${match.allRows ? 'all rows' : 'one row'} ${match.rules}`),
    ...match.definitions.map(({ variable, condition }) =>
      call(`#define ${resolver.key(variable)}`, [resolveExpression(place, withoutVariables(place, match, condition))]),
    ),
  ]);

  return select.finish({
    from,
    qualify: [{ terms: [rows], span: spanOf(match) }],
    columns: [...before, ...measures, ...after],
  });
}
