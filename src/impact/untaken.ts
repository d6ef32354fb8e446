/** An edit that changes nothing under the analysed settings may still do so under production's, so it is unknown. */
import {
  type Asset,
  type ColumnRef,
  hasPlan,
  inputsOf,
  missingFrom,
  type Problem,
  queriesOf,
  type Untaken,
  type Variable,
} from '../estate/index.js';
import { type Aspect, aspectFinder, ROWS } from './aspects.js';
import type { ModelEffect } from './impact.js';
import type { Revision } from './revision.js';
import { bothValues } from './settings.js';

export const UNTAKEN = {
  severity: 'gap',
  code: 'branch-not-taken',
  fix: 'Review it by hand, or analyse it with a `target`, `env` or `vars` in .callisto.yml under which it runs.',
} as const;

export const ELSEWHERE = 'under another target, engine, environment, var, flag or date';

/** The arms of its own template, and the Jinja in its config. */
export function untakenGaps(before: Asset, after: Asset): Problem[] {
  if (before.untaken === after.untaken || !hasPlan(before) || !hasPlan(after)) return [];
  const moved = before.relation !== after.relation;
  const firstNew = ({ untaken = [] }: Asset, other: Asset): Untaken | undefined =>
    missingFrom(untaken, other.untaken ?? [], ({ digest }) => digest).find(
      ({ namesRelation }) => !(namesRelation && moved),
    );
  const [come, gone] = [firstNew(after, before), firstNew(before, after)];
  const changed = come ?? gone;
  if (!changed) return [];
  const { file, line } = come ?? after.location;
  const how =
    changed.value === undefined
      ? ''
      : `, \`${bothValues(gone?.what === changed.what ? gone.value : undefined, come?.value)}\``;
  return [
    { file, line, ...UNTAKEN, message: `${changed.what} changed${how}, and may do something else ${ELSEWHERE}.` },
  ];
}

/** An arm that these settings skip may read a column that goes, or that changes. */
export function untakenReads(asset: Asset, own: ModelEffect, effects: ReadonlyMap<string, ModelEffect>): Problem[] {
  if (!asset.untaken) return [];
  const read = [...asset.rowSources, ...asset.columns.flatMap(({ sources }) => sources)];
  const changed = inputsOf(asset).flatMap((id) => {
    const { removed = [], values = [] } = effects.get(id) ?? {};
    // Where it reads the column anyway, or all its rows change, the report says so already.
    return [...removed, ...(own.rows ? [] : values)].filter(
      (name) => !read.some((source) => source.asset === id && source.column === name),
    );
  });
  return asset.untaken.flatMap(({ file, line, words = '' }) => {
    const column = changed.find((name) => words.split(' ').includes(name.toLowerCase()));
    const message = `A Jinja branch that runs ${ELSEWHERE} names \`${column}\`, which changes upstream.`;
    return column === undefined ? [] : [{ file, line, ...UNTAKEN, message }];
  });
}

/** Says how the two differ, as in "depends on the var `b` in place of the var `a`". */
export function variableChange(before: readonly Variable[], after: readonly Variable[]): string | undefined {
  const onlyIn = (some: readonly Variable[], others: readonly Variable[]) => {
    const known = new Set(others.map(({ digest }) => digest));
    return some.filter(({ digest }) => !known.has(digest));
  };
  const [lost, gained] = [onlyIn(before, after), onlyIn(after, before)];
  const isEdited = ({ name }: Variable) => gained.some((other) => other.name === name);
  const gone = lost.find((variable) => variable.counts !== 'edit' && !isEdited(variable));
  const come = gained.find(
    ({ counts, name }) =>
      (counts === 'any' || (counts === 'use' && before.length > 0)) && !lost.some((other) => other.name === name),
  );
  if (gone && come) return `depends on ${come.name} in place of ${gone.name}`;
  if (gone ?? come) return gone ? `no longer depends on ${gone.name}` : `now depends on ${come?.name}`;
  const edited = lost.find(isEdited);
  return edited && `depends on ${edited.name}, which changed`;
}

/** What one Jinja statement printed, and from what. */
interface Use {
  readonly text: string;
  readonly variables: readonly Variable[];
}

const usesByAsset = new WeakMap<Asset, Map<Aspect, Use[]>>();

function usesOf(asset: Asset): Map<Aspect, Use[]> {
  let found = usesByAsset.get(asset);
  if (found) return found;
  usesByAsset.set(asset, (found = new Map<Aspect, Use[]>()));
  for (const query of queriesOf(asset)) {
    if (!query.varying) continue;
    const aspectsAt = aspectFinder(asset, query);
    for (const { start, end, variables } of query.varying) {
      const use = { text: query.sql.slice(start, end), variables };
      for (const key of aspectsAt({ start, end })) {
        const aspect = key.toLowerCase();
        found.set(aspect, [...(found.get(aspect) ?? []), use]);
      }
    }
  }
  return found;
}

const variablesIn = (uses: readonly Use[] = []): Variable[] => uses.flatMap(({ variables }) => variables);

/** Two vars that print the same here can swap places, or one use can become its value, and the SQL stays as it was. */
function rearrangement(before: readonly Use[] = [], after: readonly Use[] = []): string | undefined {
  const madeOf = (uses: readonly Use[], printed: string) =>
    uses.filter(({ text }) => text === printed).map(({ variables }) => String(variables.map(({ digest }) => digest)));
  const moved = before.find(({ text, variables }) => {
    const was = madeOf(before, text);
    const is = madeOf(after, text).filter((made) => was.includes(made));
    const counts = variables.some((variable) => variable.counts !== 'edit');
    return counts && is.length > 0 && is.length <= was.length && String(was) !== String(is);
  });
  return moved && `uses ${moved.variables[0]?.name} in other places`;
}

function sourcesOf(asset: Asset, aspect: Aspect): ColumnRef[] {
  if (aspect === ROWS) return [...asset.rowSources, ...inputsOf(asset).map((id) => ({ asset: id, column: ROWS }))];
  return [...(asset.columns.find(({ name }) => name.toLowerCase() === aspect)?.sources ?? [])];
}

const keyOf = ({ asset, column }: ColumnRef): string => `${asset} ${column}`;

/** The variables behind these columns or rows, all the way up. */
function variablesBehind(sources: readonly ColumnRef[], { assets }: Revision): Variable[] {
  const found = new Map(sources.map((source) => [keyOf(source), source]));
  const variables: Variable[] = [];
  for (const { asset: id, column } of found.values()) {
    const [asset, aspect] = [assets.get(id), column.toLowerCase()];
    if (!asset) continue;
    variables.push(...variablesIn(usesOf(asset).get(aspect)));
    for (const source of sourcesOf(asset, aspect)) found.set(keyOf(source), source);
  }
  return variables;
}

function variablesOfInputs(asset: Asset, { assets }: Revision): Set<string> {
  const queries = asset.parents.flatMap((id) => assets.get(id) ?? []).flatMap(queriesOf);
  return new Set(
    queries.flatMap(({ varying = [] }) => varying.flatMap(({ variables }) => variables.map(({ digest }) => digest))),
  );
}

/** Where the rows or a column are equal only for the values that these settings give a var, the target or the clock. */
export function varyingGaps(
  before: Asset,
  after: Asset,
  effect: ModelEffect,
  base: Revision,
  head: Revision,
): Problem[] {
  if (effect.rows || before.codeDigest === after.codeDigest || !hasPlan(before) || !hasPlan(after)) return [];
  const [was, is] = [usesOf(before), usesOf(after)];
  const [oldInputs, newInputs] = [variablesOfInputs(before, base), variablesOfInputs(after, head)];
  // One that moves between a model and its parent is still read.
  const stays = ({ digest }: Variable) => oldInputs.has(digest) === newInputs.has(digest);
  const reported = new Set([...effect.values, ...effect.added, ...effect.removed]);
  const changeIn = (aspect: Aspect): string | undefined => {
    const [own, newOwn] = [variablesIn(was.get(aspect)), variablesIn(is.get(aspect))];
    const [from, to] = [sourcesOf(before, aspect), sourcesOf(after, aspect)];
    const isRepointed = missingFrom(from, to, keyOf).length > 0 && missingFrom(to, from, keyOf).length > 0;
    const change = isRepointed
      ? variableChange([...own, ...variablesBehind(from, base)], [...newOwn, ...variablesBehind(to, head)])
      : variableChange(own.filter(stays), newOwn.filter(stays));
    return change ?? rearrangement(was.get(aspect), is.get(aspect));
  };
  for (const column of [ROWS, ...after.columns.map(({ name }) => name)]) {
    const aspect = column.toLowerCase();
    const change = reported.has(column) ? undefined : changeIn(aspect);
    if (change === undefined) continue;
    const message = `${aspect === ROWS ? 'It' : `\`${column}\``} ${change}, so it may differ ${ELSEWHERE}.`;
    const line = after.columns.find(({ name }) => name === column)?.line ?? after.location.line;
    return [{ file: after.location.file, line, ...UNTAKEN, message }];
  }
  return [];
}
