/** The tables that open columns start from, and the columns that a project shows them to have. */
import { type Asset, edgesOf, type Estate, inputsOf, isBuilt, queriesOf, relationOf } from '../estate/index.js';
import { type OpenOrigin, openOrigin, provenColumns } from '../sql/index.js';
import { faultsOf } from './faults.js';
import type { Revision } from './revision.js';

export const plansOf = (asset: Asset | undefined): string[] =>
  (asset ? queriesOf(asset) : []).flatMap(({ plan }) => plan ?? []);

/** Whether it can be taken to build, so that what it reads exists. */
export const isSound = (asset: Asset): boolean => asset.status === 'complete' && faultsOf(asset.problems).length === 0;

const steps = new WeakMap<Asset, Map<number, OpenOrigin | undefined>>();

function stepBack(asset: Asset, index: number): OpenOrigin | undefined {
  const known = steps.get(asset) ?? new Map<number, OpenOrigin | undefined>();
  steps.set(asset, known);
  const [plan] = plansOf(asset);
  if (!known.has(index)) known.set(index, plan === undefined ? undefined : openOrigin(plan, index));
  return known.get(index);
}

/** Follows open columns back through stars: to a source, or to the model that makes them up. */
export function rootOf({ assets }: Revision, origin: OpenOrigin | undefined): Asset | undefined {
  const seen = new Set<Asset>();
  let root: Asset | undefined;
  for (let at = origin; at; at = stepBack(root, at.index)) {
    const asset = assets.get(at.table);
    if (!asset || seen.has(asset)) break;
    seen.add((root = asset));
  }
  return root;
}

/** The keys of the columns that `readers` need from a table which dbt does not build. */
export function columnsNeeded(revision: Revision, readers: readonly Asset[], table: Asset): string[] {
  return readers
    .flatMap(plansOf)
    .flatMap(provenColumns)
    .filter((read) => {
      const root = rootOf(revision, read);
      return root !== undefined && !isBuilt(root) && relationOf(root) === relationOf(table);
    })
    .map(({ key }) => key);
}

const shown = new WeakMap<Estate, Map<string, ReadonlySet<string>>>();

/** The keys of the columns that `table` must have for the base to build. */
export function columnsShown(base: Revision, table: Asset): ReadonlySet<string> {
  const byTable = shown.get(base.estate) ?? new Map<string, ReadonlySet<string>>();
  shown.set(base.estate, byTable);
  const relation = relationOf(table);
  let keys = byTable.get(relation);
  if (keys) return keys;
  const carriers = new Set<string>();
  const readers: Asset[] = [];
  for (const asset of base.estate.assets) {
    if (isBuilt(asset) ? asset.openParents.some((id) => carriers.has(id)) : relationOf(asset) === relation)
      carriers.add(asset.id);
    if (isSound(asset) && inputsOf(asset).some((id) => carriers.has(id))) readers.push(asset);
  }
  byTable.set(relation, (keys = new Set(columnsNeeded(base, readers, table))));
  return keys;
}

const sourceNames = new WeakMap<Estate, ReadonlySet<string>>();

/** Every name that the project declares on a source or reads from one. */
export function namesOnSources({ estate, assets }: Revision): ReadonlySet<string> {
  let names = sourceNames.get(estate);
  if (names) return names;
  const isUnlisted = (id: string, column: string): boolean => {
    const asset = assets.get(id);
    return asset !== undefined && (!isBuilt(asset) || !asset.columns.some(({ name }) => name === column));
  };
  names = new Set(
    estate.assets.flatMap((asset) =>
      isBuilt(asset)
        ? edgesOf(asset).flatMap(({ asset: id, column }) => (isUnlisted(id, column) ? [column] : []))
        : asset.columns.map(({ name }) => name),
    ),
  );
  sourceNames.set(estate, names);
  return names;
}
