import { type Asset, hasPlan } from '../estate/index.js';
import { type Difference, indistinguishable } from './difference.js';
import type { ModelEffect } from './impact.js';
import type { Revision } from './revision.js';

/** Renames that pass through from a parent. */
export function inheritedRenames(
  before: Asset,
  after: Asset,
  { added, removed }: Pick<Difference, 'added' | 'removed'>,
  effects: ReadonlyMap<string, ModelEffect>,
): ModelEffect['renamed'] {
  const passesOn = (asset: Asset, name: string, parent: string): boolean => {
    const sources = asset.columns.find((column) => column.name === name)?.sources ?? [];
    return sources.length === 1 && sources[0]?.asset === parent && sources[0].column === name;
  };
  return after.parents.flatMap((parent) =>
    (effects.get(parent)?.renamed ?? []).filter(
      ({ from, to }) =>
        removed.includes(from) && added.includes(to) && passesOn(before, from, parent) && passesOn(after, to, parent),
    ),
  );
}

/** The deleted and created models that hold the same data, or are made from the same code, marked as each other's. */
export function pairRenamedModels(base: Revision, head: Revision, effects: readonly ModelEffect[]): ModelEffect[] {
  const created = new Set(effects.filter(({ presence }) => presence === 'created'));
  return effects.flatMap((gone) => {
    const before = gone.presence === 'deleted' ? base.assets.get(gone.id) : undefined;
    if (!before) return [];
    const replaces = ({ id }: ModelEffect): boolean => {
      const after = head.assets.get(id);
      if (after?.codeDigest === before.codeDigest) return true;
      return (
        after !== undefined &&
        hasPlan(before) &&
        hasPlan(after) &&
        indistinguishable(head.symbols, base.meaning(gone.id), head.meaning(id))
      );
    };
    const successor = [...created].find(replaces);
    if (!successor) return [];
    created.delete(successor);
    // With an alias, the table keeps its name and its readers lose nothing.
    const inPlace = successor.relation === gone.relation && successor.added.join() === gone.removed.join();
    return [
      { ...gone, renamedTo: successor.id, edits: [], ...(inPlace && { removed: [] }) },
      { ...successor, renamedFrom: gone.id },
    ];
  });
}
