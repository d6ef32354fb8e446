/** Where a model's SQL rests on answers from the warehouse, its plan shows one way that it could come out. */
import { type Asset, type Asked, inputsOf, isBuilt, isEphemeral, type Problem, queriesOf } from '../estate/index.js';
import { matchesLike, queryMeaning } from '../sql/index.js';
import { indistinguishable, UNLISTED } from './difference.js';
import type { ModelEffect } from './impact.js';
import type { Revision } from './revision.js';

const askedBy = (asset: Asset): Asked[] => queriesOf(asset).flatMap(({ asked }) => asked ?? []);

export const asksWarehouse = (asset: Asset): boolean => askedBy(asset).length > 0;

/** A word may be only the start or the end of a name, as in `{{ kind }}_fee`. */
const mayName = (word: string, name: string): boolean =>
  word === name ||
  (word.length > 1 && ((word.startsWith('_') && name.endsWith(word)) || (word.endsWith('_') && name.startsWith(word))));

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
    const spelt = words.split(' ');
    const isNamed = (column: string) =>
      column === UNLISTED || /\W/.test(column) || spelt.some((word) => mayName(word, column.toLowerCase()));
    const isOutOfReach = (id: string): boolean => {
      const effect = effects.get(id);
      if (!effect) return true;
      const { rows, values, added, removed, movedFrom, presence } = effect;
      // A name that one relation gains or loses may be among the unlisted columns of another.
      const mayMeet = listed.length > 1 && listed.includes(id) && added.length + removed.length > 0;
      const changed = [...values, ...added, ...removed];
      return !rows && presence === 'kept' && movedFrom === undefined && !mayMeet && !changed.some(isNamed);
    };
    return (
      inputsOf(after).every(isOutOfReach) &&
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
  const altered = [...effects.values()].filter(
    ({ rows, values, added, removed, presence, movedFrom, unknown, fails }) =>
      rows ||
      unknown ||
      fails ||
      presence !== 'kept' ||
      movedFrom !== undefined ||
      values.length + added.length + removed.length > 0,
  );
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
