import { type Asset, inputsOf, isBuilt, isEphemeral } from '../estate/index.js';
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

/** The fewest selectors for exactly `chosen`: `orders+` where every model after `orders` is chosen too. */
function selectors(chosen: readonly Asset[], all: readonly Asset[]): string[] {
  const ids = new Set(chosen.map(({ id }) => id));
  const [hasOutsider, hasChild] = [new Set<string>(), new Set<string>()];
  for (const asset of all.toReversed()) {
    const outside = hasOutsider.has(asset.id) || !(ids.has(asset.id) || isEphemeral(asset));
    for (const parent of asset.parents) (outside ? hasOutsider : hasChild).add(parent);
  }
  const covered = new Set<string>();
  return all.flatMap(({ id, name, parents }) => {
    if (parents.some((parent) => covered.has(parent))) covered.add(id);
    if (covered.has(id) || !ids.has(id)) return [];
    if (hasOutsider.has(id) || !hasChild.has(id)) return [name];
    covered.add(id);
    return [`${name}+`];
  });
}

/** One word of a POSIX shell, whatever a pull request has put in a name. */
const shellWord = (word: string): string =>
  /^[\w./+][\w./+-]*$/.test(word) ? word : `'${word.replace(/^-/, 'fqn:-').replaceAll("'", `'\\''`)}'`;

function command(project: string, chosen: readonly Asset[], all: readonly Asset[], fullRefresh: boolean): string[] {
  if (chosen.length === 0) return [];
  const where = project === '.' ? [] : ['--project-dir', shellWord(`./${project}`)];
  return [
    [
      'dbt build',
      ...where,
      '--select',
      ...selectors(chosen, all).map(shellWord),
      ...(fullRefresh ? ['--full-refresh'] : []),
    ].join(' '),
  ];
}

/** `--full-refresh` applies to all that is selected, so incremental models that need none go in a second command. */
function commandsFor(
  project: string,
  chosen: readonly Asset[],
  all: readonly Asset[],
  refreshed: ReadonlySet<string>,
): string[] {
  if (!chosen.some(({ id }) => refreshed.has(id))) return command(project, chosen, all, false);
  const spared = ({ id, build }: Asset): boolean =>
    build?.materialized === 'incremental' && !refreshed.has(id) && build.fullRefresh !== false;
  if (!chosen.some(spared)) return command(project, chosen, all, true);
  const needed = new Set(refreshed);
  for (const asset of all.toReversed())
    if (needed.has(asset.id)) for (const input of inputsOf(asset)) needed.add(input);
  const first = (asset: Asset): boolean => needed.has(asset.id) && !spared(asset);
  return [
    ...command(project, chosen.filter(first), all, true),
    ...command(
      project,
      chosen.filter((asset) => !first(asset)),
      all,
      false,
    ),
  ];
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
  const chosen = toBuild(base, head, effects);
  const commands = [...new Set(chosen.map(({ project }) => project))].flatMap((project) => {
    const inProject = (asset: Asset): boolean => asset.project === project;
    return commandsFor(project ?? '.', chosen.filter(inProject), head.estate.assets.filter(inProject), refreshed);
  });
  return { commands, tables, leftBehind };
}
