import { type Asset, inputsOf, isBuilt, isEphemeral } from '../estate/index.js';
import { buildCommands } from './commands.js';
import { keptTable } from './history.js';
import type { Deployment, ModelEffect } from './impact.js';
import { definitionDiffers } from './definition.js';
import type { Revision } from './revision.js';

type Effects = ReadonlyMap<string, ModelEffect>;

/** Affected models, and those whose SQL differs: a view that still names a renamed column would break. */
function toBuild(base: Revision, head: Revision, effects: Effects): Asset[] {
  const stale = new Set<string>();
  const inlinesStale = (id: string): boolean => {
    const input = head.assets.get(id);
    return stale.has(id) && input !== undefined && isEphemeral(input);
  };
  for (const asset of head.estate.assets) {
    const before = base.assets.get(asset.id);
    const differs = !before || effects.has(asset.id) || definitionDiffers(before, asset, head.estate);
    if (differs || inputsOf(asset).some(inlinesStale)) stale.add(asset.id);
  }
  return head.estate.assets.filter((asset) => stale.has(asset.id) && isBuilt(asset) && !isEphemeral(asset));
}

export function planDeployment(base: Revision, head: Revision, effects: Effects): Deployment {
  const all = [...effects.values()];
  const tables = all.flatMap((effect) => {
    const after = effect.fails || effect.blockedBy.length > 0 ? undefined : head.assets.get(effect.id);
    return (after && keptTable(base.assets.get(effect.id), after, effect, head.estate)) ?? [];
  });
  const stillBuilt = new Set(
    head.estate.assets.filter((asset) => isBuilt(asset) && !isEphemeral(asset)).map(({ relation }) => relation),
  );
  const leftBehind = all.flatMap(({ id, presence, movedFrom }) => {
    const before = base.assets.get(id);
    const gone = before && !isEphemeral(before) && (presence === 'deleted' || movedFrom !== undefined);
    return gone && !stillBuilt.has(before.relation) ? [before.relation] : [];
  });
  if (all.some(({ fails }) => fails)) return { commands: [], tables, leftBehind };

  const refreshed = new Set(tables.filter(({ refresh }) => refresh === 'needed').map(({ id }) => id));
  return { ...buildCommands(head.estate, toBuild(base, head, effects), refreshed), tables, leftBehind };
}
