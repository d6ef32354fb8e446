/** What resolves only because open columns accept any name, and any function is taken for a scalar. */
import { type Asset, type ColumnEdge, edgesOf, type Problem } from '../estate/index.js';
import { rowChangingCalls, unrepeatableCalls } from '../sql/index.js';
import type { ModelEffect } from './impact.js';
import { nameCaptures } from './name-capture.js';
import { plansOf } from './open-tables.js';
import { unbalancedUnions } from './open-unions.js';
import type { Revision } from './revision.js';

/** Names that were aliases of the same query, and are now taken for columns that its input is not known to have. */
function lostAliases(before: Asset, after: Asset, assets: ReadonlyMap<string, Asset>): ColumnEdge[] {
  const earlier = edgesOf(before);
  const readByOthers = after.columns.flatMap(({ name, sources }) => sources.filter(({ column }) => column !== name));
  return [...readByOthers, ...after.rowSources].filter(
    ({ asset, column }) =>
      before.columns.some(({ name }) => name === column) &&
      !earlier.some((edge) => edge.asset === asset && edge.column === column) &&
      !assets.get(asset)?.columns.some(({ name }) => name === column) &&
      earlier.some((edge) => edge.asset === asset),
  );
}

/** A fingerprint takes an unlisted function to keep the rows, which is in doubt where one comes or goes. */
function unlistedCalls(before: Asset, after: Asset): Problem[] {
  const [was, is] = [plansOf(before), plansOf(after)];
  if (was.length === 0 || is.length === 0 || before.codeDigest === after.codeDigest) return [];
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

export function doubtfulReads(
  before: Asset | undefined,
  after: Asset,
  effects: ReadonlyMap<string, ModelEffect>,
  base: Revision,
  head: Revision,
): Problem[] {
  const removed = edgesOf(after).filter(({ asset, column }) => effects.get(asset)?.removed.includes(column));
  const lost = before && before.codeDigest !== after.codeDigest ? lostAliases(before, after, head.assets) : [];
  const undefinedReads = [...new Map([...removed, ...lost].map((edge) => [edge.column, edge])).values()].map(
    ({ column, file, line }): Problem => ({
      file,
      line,
      severity: 'gap',
      code: 'open-columns',
      message: `It reads \`${column}\`, which is no longer defined before it, so it fails unless a source has that column too.`,
      fix: 'Pass a dbt catalog.json, so that the columns are known.',
    }),
  );
  const found = [
    ...nameCaptures(before, after, base, head),
    ...unbalancedUnions(before, after, base, head),
    ...(before ? unlistedCalls(before, after) : []),
  ];
  // The two branches of an incremental model mostly say the same.
  return [...undefinedReads, ...new Map(found.map((problem) => [problem.message, problem])).values()];
}
