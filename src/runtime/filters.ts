/** What can be told of a filter's effect on a scan from its text alone. */
import type { Scan } from '../impact/index.js';

type Filter = Scan['filters'][number];

const TIME_COLUMN = /(?:^|_)(?:date|day|week|month|year|time|timestamp|ts|dt|at|on)(?:$|_)/i;
const TIME_VALUE = /\d{4}-\d\d-\d\d|current_date|current_timestamp|date_?add/i;

/** Tables are mostly stored in the order that they were loaded, so only a filter on time or on a rising id skips much. */
export const likelyPrunes = ({ kind, key, columns }: Filter): boolean =>
  kind === 'incremental' ||
  (kind === 'range' && columns.includes('id')) ||
  (kind !== 'exclusion' && (TIME_VALUE.test(key) || columns.some((column) => TIME_COLUMN.test(column))));

const VALUE = /(?<![\w.])(\d{4}-\d\d-\d\d|\d+(?:\.\d+)?)/;
const valueOf = (text: string): number => (text.includes('-') ? Date.parse(text) : Number(text));
/** The text before a value that is negated, or taken from something: `-30`, `current_date - 30`. */
const SUBTRACTED = /unary -\($|[(,]-\([^]*,(?:interval\()?'?$/;

/** Whether a bound on a column was moved to let in more rows or fewer, where nothing else about it changed. */
export function boundMove(lost: readonly Filter[], gained: readonly Filter[]): 'wider' | 'narrower' | undefined {
  const [[before, ...otherLost], [after, ...otherGained]] = [lost, gained];
  if (!before || !after || otherLost.length + otherGained.length > 0) return undefined;
  const [, operator, subject] = /^([<>])=?\(([^,]*),/.exec(before.key) ?? [];
  if (!subject || !before.columns.some((column) => subject.includes(column))) return undefined;
  const [was, is] = [before.key.split(VALUE), after.key.split(VALUE)];
  const differing = was.flatMap((part, at) => (part === is[at] ? [] : [at]));
  const [at = 0] = differing;
  // Splitting puts the values at the odd places.
  if (was.length !== is.length || differing.length !== 1 || at % 2 === 0) return undefined;
  const rose = valueOf(is[at] ?? '') > valueOf(was[at] ?? '') !== SUBTRACTED.test(was.slice(0, at).join(''));
  return rose === (operator === '<') ? 'wider' : 'narrower';
}
