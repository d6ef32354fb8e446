/** Where a model's SQL rests on answers from the warehouse, its plan shows one way that it could come out. */
import {
  type Asset,
  type Asked,
  hasPlan,
  inputsOf,
  isBuilt,
  isEphemeral,
  type Problem,
  queriesOf,
} from '../estate/index.js';
import { matchesLike, queryMeaning } from '../sql/index.js';
import { indistinguishable } from './difference.js';
import type { ModelEffect } from './impact.js';
import { mayAlterTable } from './indirect.js';
import type { Revision } from './revision.js';

const askedBy = (asset: Asset): Asked[] => queriesOf(asset).flatMap(({ asked }) => asked ?? []);

export const asksWarehouse = (asset: Asset): boolean => askedBy(asset).length > 0;

const piecesOf = (name: string): string[] => name.match(/[a-z]+/g) ?? [];

/** Whether code of these words could spell a name: whole, from pieces, or around a value, as `{{ kind }}_fee` does. */
function speller(words: string): (name: string) => boolean {
  const pieces = new Set(piecesOf(words));
  const affixes = words.split(' ').filter((word) => /^_.|._$/.test(word));
  return (name) =>
    /\W/.test(name) ||
    piecesOf(name).every((piece) => pieces.has(piece)) ||
    affixes.some((affix) => name.startsWith(affix) || name.endsWith(affix));
}

/**
 * Whether its SQL can differ only by what we know of its inputs, as when YAML lists one more of a source's columns.
 * The warehouse answers as it did, unless an input changes.
 */
export function isOnlyRedescribed(before: Asset, after: Asset, base: Revision, head: Revision): boolean {
  if (before === after || before.codeDigest !== after.codeDigest || !hasPlan(before) || !hasPlan(after)) return false;
  if (![before, after].every((asset) => queriesOf(asset).every(({ asked }) => asked?.listed.length))) return false;
  const setting = (asset: Asset, { assets }: Revision) =>
    JSON.stringify(
      [asset.id, ...inputsOf(asset), ...askedBy(asset).flatMap(({ listed }) => listed)].map((id) => {
        const { relation, quotedRelation, build } = assets.get(id) ?? {};
        return [id, relation, quotedRelation, build];
      }),
    );
  // A relation that it lists and never reads is no input, so nothing else would notice a change to it.
  const inputs = [after.id, ...inputsOf(after)];
  const isInput = askedBy(after).every(({ listed }) => listed.every((id) => inputs.includes(id)));
  return isInput && setting(before, base) === setting(after, head);
}

/**
 * Whether its plan tells all that the change does to it: its code is as it was, its queries give what they gave, and
 * no arm that the real answers might take can name a column that changes.
 */
export function keepsAnswers(
  before: Asset,
  after: Asset,
  effects: ReadonlyMap<string, ModelEffect>,
  base: Revision,
  head: Revision,
): boolean {
  const [was, is] = [askedBy(before), askedBy(after)];
  if (is.length === 0 || was.length !== is.length || before.codeDigest !== after.codeDigest) return false;
  const isOnlyGap = ({ problems }: Asset) =>
    problems.every(({ code }) => code === 'needs-data' || code === 'unknown-columns');
  if (!isOnlyGap(before) || !isOnlyGap(after) || String(inputsOf(before)) !== String(inputsOf(after))) return false;
  if (head.indirect.functions.size > 0) return false;

  const result = (plan: string, side: Revision) => queryMeaning(head.symbols, plan, (id) => side.meaning(id));
  return is.every(({ plans, listed, words }, branch) => {
    const earlier = was[branch];
    if (words === undefined || earlier?.words !== words || earlier.plans.length !== plans.length) return false;
    const spells = speller(words);
    const isOutOfReach = (id: string): boolean => {
      const effect = effects.get(id);
      if (!effect) return true;
      const { rows, values, added, removed, movedFrom, presence } = effect;
      // What it does with a column that it lists may depend on any other answer.
      const isAlone = listed.length === 1 && plans.length === 0 && values.length + removed.length === 0;
      const changed = [...values, ...added, ...removed];
      return (
        !rows &&
        presence === 'kept' &&
        movedFrom === undefined &&
        !(listed.includes(id) && !isAlone ? changed.length > 0 : changed.some((name) => spells(name.toLowerCase())))
      );
    };
    return (
      [...inputsOf(after), ...listed].every(isOutOfReach) &&
      plans.every((plan, index) =>
        indistinguishable(head.symbols, result(earlier.plans[index] ?? plan, base), result(plan, head)),
      )
    );
  });
}

/** Each model that finds its tables by their names, where the change alters a table of such a name. */
export function doubtedSearches({ estate }: Revision, effects: ReadonlyMap<string, ModelEffect>): [string, Problem][] {
  const searchers = estate.assets.filter((asset) => askedBy(asset).some(({ patterns }) => patterns.length > 0));
  if (searchers.length === 0) return [];
  const ephemeral = new Set(estate.assets.filter(isEphemeral).map(({ id }) => id));
  const altered = [...effects.values()].filter(mayAlterTable);
  return searchers.flatMap((asset): [string, Problem][] => {
    const patterns = askedBy(asset).flatMap((asked) => asked.patterns);
    const matches = (relation = '') => patterns.some((pattern) => matchesLike(pattern, relation));
    const found = altered.find(
      (effect) =>
        isBuilt(effect) &&
        effect.id !== asset.id &&
        (matches(effect.movedFrom) || (!ephemeral.has(effect.id) && matches(effect.relation))),
    );
    if (!found) return [];
    const message = `It reads the tables that a query finds by their names, and \`${found.name}\` may be one of them.`;
    return [[asset.id, { ...asset.location, severity: 'gap', code: 'needs-data', message }]];
  });
}

/** The models that ask the warehouse, among these assets and all that they read. */
function askersBehind(ids: readonly string[], { assets }: Revision): Asset[] {
  const reached = new Set(ids);
  const askers: Asset[] = [];
  for (const id of reached) {
    const asset = assets.get(id);
    if (asset && asksWarehouse(asset)) askers.push(asset);
    for (const input of asset ? inputsOf(asset) : []) reached.add(input);
  }
  return askers;
}

/** Two relations can have one plan and differ by their answers, so a reader that moves between them is unknown. */
export function otherAnswerGaps(
  before: Asset,
  after: Asset,
  effect: ModelEffect,
  base: Revision,
  head: Revision,
): Problem[] {
  if (effect.rows) return [];
  const sourcesOf = ({ columns }: Asset) =>
    new Map(columns.map(({ name, sources }) => [name, sources.map(({ asset }) => asset)]));
  const earlier = sourcesOf(before);
  const rowsOf = ({ rowSources }: Asset) => rowSources.map(({ asset }) => asset);
  const aspects = [
    [inputsOf(before), inputsOf(after)],
    [before.openParents, after.openParents],
    [rowsOf(before), rowsOf(after)],
    ...[...sourcesOf(after)].map(([name, ids]) => [
      effect.values.includes(name) ? ids : (earlier.get(name) ?? ids),
      ids,
    ]),
  ];
  const compared = new Set<string>();
  for (const [was = [], is = []] of aspects) {
    const [gone, come] = [was.filter((id) => !is.includes(id)), is.filter((id) => !was.includes(id))];
    if (gone.length === 0 || come.length === 0 || compared.size === compared.add(`${String(was)} ${String(is)}`).size)
      continue;
    const [lost, gained] = [askersBehind(gone, base), askersBehind(come, head)];
    const onlyIn = (some: Asset[], others: Asset[]) => some.find(({ id }) => !others.some((other) => other.id === id));
    const asker = onlyIn(gained, lost) ?? onlyIn(lost, gained);
    if (!asker) continue;
    const message = `It reads other tables now, and the SQL of \`${asker.name}\` depends on the warehouse, so they may not hold the same.`;
    return [{ ...after.location, severity: 'gap', code: 'needs-data', message }];
  }
  return [];
}
