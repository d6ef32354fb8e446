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

/** A keyword's case never matters, but in some warehouses a name's or a function's does. */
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

const spelled = (sql: string): string[] =>
  (tokensOf(sql, 'generic') ?? []).map(({ key, start, end }) => (KEYWORDS.has(key) ? key : sql.slice(start, end)));

const tokensIn = (asset: Asset): string[] => queriesOf(asset).flatMap(({ sql }) => spelled(sql));

/** All but the select lists. A word elsewhere may only look like an alias, as in ClickHouse's `from a any join b`. */
function clausesOf(tokens: readonly string[]): string {
  // The depth of parentheses within a select list.
  let depth: number | undefined;
  const kept = tokens.filter((token) => {
    if (depth === 0 && ['from', 'union', ')'].includes(token)) depth = undefined;
    if (depth === undefined) {
      if (token === 'select') depth = 0;
      return true;
    }
    depth += Number(token === '(') - Number(token === ')');
    return false;
  });
  return JSON.stringify(kept);
}

/** In ClickHouse an alias hides a column of that name in every clause. */
function hidesColumn(was: readonly string[], is: readonly string[], name: string): boolean {
  const isName = (token: string) => sameName(token.replace(/^["`](.*)["`]$/s, '$1'), name);
  const aliases = (tokens: readonly string[]) =>
    tokens.filter(
      (token, at) =>
        isName(token) &&
        !['select', 'distinct', ',', '.'].includes(tokens[at - 1] ?? '') &&
        [',', 'from'].includes(tokens[at + 1] ?? 'from'),
    ).length;
  return was.some(isName) && aliases(is) > aliases(was);
}

/** The adapter may have its own version of a dbt macro, so a call is not the SQL that we render for it. */
function keepsMacros(before: Asset, after: Asset, inserted: readonly string[]): boolean {
  const callsIn = (asset: Asset) =>
    queriesOf(asset).flatMap(({ defaultMacros = [] }) =>
      defaultMacros.map(([name, sql]) => [name, ...spelled(sql)].join('\0')),
    );
  const fresh = insertions(callsIn(before), callsIn(after));
  const isInserted = (call: string) => call.split('\0').every((token, at) => at === 0 || inserted.includes(token));
  return fresh?.every(isInserted) ?? false;
}

function onlyAddsColumns(before: Asset, after: Asset, added: readonly string[]): boolean {
  const [was, is] = [tokensIn(before), tokensIn(after)];
  const inserted = insertions(was, is);
  if (!inserted || !keepsMacros(before, after, inserted)) return false;
  if (inserted.length === 0) return true;
  return added.length > 0 && clausesOf(was) === clausesOf(is) && !added.some((name) => hidesColumn(was, is, name));
}

/** Two queries that mean the same elsewhere may not here, so only new columns under new names are taken on trust. */
export function rewriteGaps(before: Asset, after: Asset, { rows, values, removed, added }: ModelEffect): Problem[] {
  const { unknownAdapter, location } = after;
  if (unknownAdapter === undefined || !hasPlan(after) || rows) return [];
  // A changed column is reported already, but the readers of the others rely on the rows.
  const isTrusted =
    values.length + removed.length > 0
      ? clausesOf(tokensIn(before)) === clausesOf(tokensIn(after))
      : onlyAddsColumns(before, after, added);
  if (isTrusted) return [];
  const message = `Its SQL is rewritten, and Callisto does not know the adapter \`${unknownAdapter}\`, where it may now mean something else.`;
  return [{ ...location, severity: 'gap', code: 'unknown-adapter', message, fix: 'Compare its results by hand.' }];
}
