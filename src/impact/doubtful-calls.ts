/** Calls that a fingerprint takes on trust, and that a change brings in or takes out. */
import { type Asset, dialectOf, type Problem, queriesOf } from '../estate/index.js';
import {
  type ColumnTypes,
  displayName,
  mistypedCalls,
  outputFamily,
  rowChangingCalls,
  typeFamily,
  unrepeatableCalls,
} from '../sql/index.js';
import { introduced } from './faults.js';
import { callsIn } from './indirect.js';
import { plansOf } from './open-tables.js';
import type { Revision } from './revision.js';

/** A fingerprint takes an unlisted function to keep the rows, which is in doubt where one comes or goes. */
function unlistedCalls(before: Asset, after: Asset): Problem[] {
  const [was, is] = [plansOf(before), plansOf(after)];
  if (was.length === 0 || is.length === 0) return [];
  const onlyIn = (plans: readonly string[], others: readonly string[]): string[] => {
    const names = plans.flatMap(rowChangingCalls);
    if (names.length === 0) return [];
    const shared = [...others.flatMap(rowChangingCalls), ...others.flatMap(unrepeatableCalls).map(({ name }) => name)];
    return names.filter((name) => !shared.includes(name));
  };
  return [...onlyIn(is, was), ...onlyIn(was, is)].map((name) => ({
    ...after.location,
    severity: 'gap',
    code: 'unknown-function',
    message: `\`${name}\` is not a known function, and would change the rows if it is an aggregate or returns a set.`,
    fix: 'Check that it gives one value for each row.',
  }));
}

/** A function that is on no list and that nothing in the project calls or creates is a UDF at best, or else a slip. */
function unheardCalls(after: Asset, base: Revision, head: Revision): Problem[] {
  const { assets, operations } = head.estate;
  const dialect = dialectOf(head.estate, after);
  const names = plansOf(after)
    .flatMap(unrepeatableCalls)
    .filter(({ name, kind }) => kind === 'unknown' && !/^(current_|session_user$|user$|\$)/.test(name))
    .map(({ name }) => name.replace(/^.*\./, '').replace(/["`]/g, '').toLowerCase());
  const isKnown = (name: string): boolean => {
    const isIn = (sql: string) => callsIn(sql, new Set([name]), dialect).length > 0;
    const statements = [...assets, ...operations].flatMap(({ hooks }) => hooks?.statements ?? []);
    return (
      base.estate.assets.some((asset) => queriesOf(asset).some(({ sql }) => isIn(sql))) ||
      statements.some(({ action, target }) => action === 'define' && target === name) ||
      after.build?.dataConfig.sql_header?.toLowerCase().includes(name) === true
    );
  };
  return [...new Set(names)]
    .filter((name) => !isKnown(name))
    .map((name) => ({
      ...after.location,
      severity: 'gap',
      code: 'unknown-function',
      message: `\`${name}\` is not a known function, and nothing else in the project calls or creates it.`,
      fix: 'Check its spelling, and that production has it.',
    }));
}

/** How far up the DAG a cast is sought. */
const MAX_HOPS = 8;

function mistyped(asset: Asset | undefined, { assets, estate }: Revision): Problem[] {
  const typesAt =
    (hops: number): ColumnTypes =>
    (id, key) => {
      const table = assets.get(id);
      const [plan] = table && hops < MAX_HOPS ? plansOf(table) : [];
      const type = table?.columns.find(({ name }) => name === displayName(key, dialectOf(estate, table)))?.type;
      return typeFamily(type) ?? (plan === undefined ? undefined : outputFamily(plan, key, typesAt(hops + 1)));
    };
  if (!asset) return [];
  return plansOf(asset)
    .flatMap((plan) => mistypedCalls(plan, typesAt(0)))
    .map(({ name, family }) => ({
      ...asset.location,
      severity: 'gap',
      code: 'mistyped-call',
      message: `It gives \`${name}\` a ${family === 'time' ? 'date or time' : family} value, which the warehouse may refuse.`,
      fix: 'Cast the value first.',
    }));
}

export function doubtfulCalls(before: Asset | undefined, after: Asset, base: Revision, head: Revision): Problem[] {
  if (before?.codeDigest === after.codeDigest) return [];
  const suspect = mistyped(after, head);
  return [
    ...(before ? unlistedCalls(before, after) : []),
    ...unheardCalls(after, base, head),
    ...(suspect.length > 0 ? introduced(mistyped(before, base), suspect) : []),
  ];
}
