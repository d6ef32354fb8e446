/**
 * What the analysis knows about calls. A function that is on no list may be volatile, may be an aggregate, and may
 * depend on the order of its input.
 */
import {
  CLOCKS,
  ORDER_FREE_AGGREGATES,
  ORDERED_AGGREGATES,
  OTHER_REPEATABLE,
  PURE_SCALARS,
  SET_RETURNING,
  VOLATILE,
  WINDOW_FUNCTIONS,
} from './function-names.js';
import type { CallTerm, Term } from './plan.js';
import { wordSet } from './words.js';

/** A call that may give another result when it is evaluated again. A `clock` is stable within one statement. */
export interface UnrepeatableCall {
  readonly name: string;
  readonly kind: 'volatile' | 'clock' | 'unknown';
}

/** Functions that take plain values in every warehouse, so that a fault in their arguments is certain. */
const PLAIN_SCALARS =
  wordSet(`case cast try_cast safe_cast coalesce nvl ifnull nullif iff if and or not in between like ilike
  upper lower trim concat round floor ceil abs date date_trunc dateadd datediff to_date to_char year month day md5 left
  right substr substring split_part replace greatest least`);

const OPERATOR = /^(?:(?:[-+*/%=<>!|&^~@?#[\]]+|div)(?: unsure)?|is [a-z]+|unary \W+)$/;
/** What the parser writes for syntax. */
const SYNTAX = /^(?:#|(?:in set|between symmetric|at time zone|grouping sets)$)/;

/** Marks the function of a window, so that `sum(x) over ()` is no aggregate. */
export const WINDOWED = 'windowed ';

/** BigQuery's `safe.` turns errors into nulls, and `pg_catalog.` is where the built-ins are. */
export const builtInName = (name: string): string => name.replace(/^(?:windowed )?(?:safe\.|pg_catalog\.)?/, '');

const isListedAggregate = (name: string): boolean => ORDER_FREE_AGGREGATES.has(name) || ORDERED_AGGREGATES.has(name);

export function isAggregate(name: string, args: readonly Term[]): boolean {
  if (name.startsWith(WINDOWED) || name === '#over' || isPure(name)) return false;
  return isListedAggregate(builtInName(name)) || /_agg$|^approx_/.test(name) || args.some(isAggregateClause);
}

const isAggregateClause = (arg: Term): boolean =>
  arg.kind === 'literal' ? arg.text === '#distinct' : arg.kind === 'call' && ['#order', '#filter'].includes(arg.name);

export const isOrderFree = (name: string): boolean => ORDER_FREE_AGGREGATES.has(builtInName(name));
export const returnsSet = (name: string): boolean => SET_RETURNING.has(builtInName(name));
export const isPlainScalar = (name: string): boolean => PLAIN_SCALARS.has(name) || OPERATOR.test(name);

/** Whether its result depends on nothing but its arguments on one row. */
export const isPure = (name: string): boolean =>
  PURE_SCALARS.has(name) || OPERATOR.test(name) || (!name.startsWith(WINDOWED) && PURE_SCALARS.has(builtInName(name)));

/** Whether, given the same rows in the same order, it is known to give the same result. */
export function isRepeatable(written: string): boolean {
  if (isPure(written) || SYNTAX.test(written)) return true;
  const name = builtInName(written);
  return isListedAggregate(name) || [WINDOW_FUNCTIONS, SET_RETURNING, OTHER_REPEATABLE].some((list) => list.has(name));
}

/** The functions that are pure from this many arguments on, and otherwise read the clock or draw a value. */
const PURE_FROM = new Map<string, readonly [count: number, otherwise: UnrepeatableCall['kind']]>([
  ['age', [2, 'clock']],
  ['unix_timestamp', [1, 'clock']],
  ['uuid_string', [2, 'volatile']],
]);

export function unrepeatable({ name: written, args }: CallTerm): UnrepeatableCall | undefined {
  const text = args[0]?.kind === 'literal' ? args[0].text.toLowerCase() : '';
  if (written === '#sample' && text !== 'only')
    return /^(?:table)?sample/.test(text)
      ? { name: 'sample', kind: 'volatile' }
      : { name: 'time travel', kind: 'clock' };
  if (written === '#built-in' && /^(?:sysdate$|current_|session_user$|user$|\$\D)/.test(text))
    return { name: text, kind: CLOCKS.has(text) ? 'clock' : 'unknown' };
  // Postgres reads the clock for `'now'::timestamp`.
  if (written === 'cast' && /^'(?:now|today|tomorrow|yesterday)'$/.test(text)) {
    if (args[1]?.kind === 'literal' && /^(?:date|time)/i.test(args[1].text)) return { name: text, kind: 'clock' };
  }
  if (isRepeatable(written)) return undefined;
  const name = builtInName(written);
  const [count, otherwise] = PURE_FROM.get(name) ?? [];
  if (count !== undefined && otherwise) return args.length < count ? { name, kind: otherwise } : undefined;
  return { name, kind: CLOCKS.has(name) ? 'clock' : VOLATILE.has(name) ? 'volatile' : 'unknown' };
}

/** Whether it is computed over the rows around it, and not from its own row alone. */
export const readsOtherRows = (name: string): boolean => ['#over', '#hierarchy', '#expand'].includes(name);

export const isGroupingSet = (name: string): boolean => ['rollup', 'cube', 'grouping sets', '#row'].includes(name);
