/** What can be said of a change where the adapter is one that we do not know. */
import { type Asset, distinctBy, doubted, hasPlan, lacks, type Problem, queriesOf, sameName } from '../estate/index.js';
import { tokensOf, wordSet } from '../sql/index.js';
import { gapsOf, introduced } from './faults.js';
import type { ModelEffect } from './impact.js';
import type { Revision } from './revision.js';

/** Of what was found by the rules of the warehouses that we know, nothing is certain. */
export const onAdapterOf = ({ unknownAdapter }: Asset, problems: readonly Problem[]): Problem[] =>
  problems.map((problem) =>
    unknownAdapter !== undefined && problem.severity === 'fault' ? doubted(problem, unknownAdapter) : problem,
  );

/** A name that we cannot find may be a keyword, but not if it was a column of this table until the change. */
export function droppedFrom(gap: Problem, base: Revision['assets'], head: Revision['assets']): Asset | undefined {
  const { code, column = '', assets = [] } = gap;
  if (code !== 'missing-column') return undefined;
  return assets
    .flatMap((id) => head.get(id) ?? [])
    .filter((asset) => asset.unknownAdapter !== undefined && lacks(asset, column))
    .find(({ id }) => base.get(id)?.columns.some(({ name }) => sameName(name, column)));
}

/** The new gaps among `after` that are faults in any warehouse. */
export function droppedReads(
  before: readonly Problem[] | undefined,
  after: readonly Problem[],
  base: Revision,
  head: Revision,
): Problem[] {
  const faults = gapsOf(after).flatMap((gap): Problem[] => {
    const table = droppedFrom(gap, base.assets, head.assets);
    if (!table || introduced(before ?? [], [gap]).length === 0) return [];
    return [{ ...gap, severity: 'fault', message: `Column \`${gap.column}\` does not exist in \`${table.name}\`.` }];
  });
  return distinctBy(faults, ({ message }) => message);
}

/** Their case matters nowhere. That of a name or a function does in some warehouses. */
const KEYWORDS = wordSet(`select distinct as from where join inner left right full outer cross on using and or not in is
  null true false case when then else end group by having order asc desc limit union all with over partition between like`);

/** The tokens that `after` has besides those of `before`; undefined if it lacks any, or has them in another order. */
function insertions(before: readonly string[], after: readonly string[]): string[] | undefined {
  let matched = 0;
  const inserted: string[] = [];
  for (const token of after) {
    if (token === before[matched]) matched++;
    else inserted.push(token);
  }
  return matched === before.length ? inserted : undefined;
}

function tokensIn(asset: Asset): string[] {
  return queriesOf(asset).flatMap(({ sql }) =>
    (tokensOf(sql, 'generic') ?? []).map(({ key, start, end }) => (KEYWORDS.has(key) ? key : sql.slice(start, end))),
  );
}

/** Two queries that mean the same elsewhere may not here, so only new columns under new names are taken on trust. */
export function rewriteGaps(before: Asset, after: Asset, { rows, values, removed, added }: ModelEffect): Problem[] {
  const { unknownAdapter, location } = after;
  if (unknownAdapter === undefined || !hasPlan(after) || rows || values.length + removed.length > 0) return [];
  const [was, is] = [tokensIn(before), tokensIn(after)];
  const inserted = insertions(was, is);
  if (inserted?.length === 0) return [];
  // In ClickHouse an alias hides a column of that name in every clause.
  const aliases = (tokens: readonly string[], name: string) =>
    tokens.filter((token, at) => tokens[at - 1] === 'as' && sameName(token, name)).length;
  const hides = (name: string) => was.some((token) => sameName(token, name)) && aliases(is, name) > aliases(was, name);
  if (inserted && added.length > 0 && !added.some(hides)) return [];
  const message = `Its SQL is rewritten, and Callisto does not know the adapter \`${unknownAdapter}\`, where it may now mean something else.`;
  return [{ ...location, severity: 'gap', code: 'unknown-adapter', message, fix: 'Compare its results by hand.' }];
}
