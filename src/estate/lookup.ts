import type { Asset, ColumnEdge, Query } from './asset.js';
import type { Estate } from './estate.js';

export const assetsById = (estate: Estate): ReadonlyMap<string, Asset> =>
  new Map(estate.assets.map((asset) => [asset.id, asset]));

/** Every asset that must exist for this one to be built. */
export const inputsOf = (asset: Asset): string[] =>
  [...new Set([...asset.parents, ...asset.namedTables])].filter((id) => id !== asset.id);

/** Every parent's column that it reads, for a value or for its rows. */
export const edgesOf = (asset: Asset): ColumnEdge[] => [
  ...asset.rowSources,
  ...asset.columns.flatMap(({ sources }) => sources),
];

/** The full-refresh query, then the incremental one where there is one. */
export function queriesOf({ definition }: Asset): Query[] {
  if (definition.kind !== 'query') return [];
  return definition.incremental ? [definition.full, definition.incremental] : [definition.full];
}

/** Whether all that decides its contents could be read. */
export const hasPlan = (asset: Asset): boolean =>
  asset.definition.kind !== 'opaque' && queriesOf(asset).every(({ plan }) => plan !== undefined);

export const sameName = (a: string, b: string): boolean => a.toLowerCase() === b.toLowerCase();

/** Whether it is certain not to have the column. */
export function lacks({ shape }: Asset, column: string): boolean {
  return shape.every((name) =>
    typeof name === 'string' ? !sameName(name, column) : name.absent.some((key) => sameName(key, column)),
  );
}

/** Whether dbt builds it, as opposed to only reading it. */
export const isBuilt = ({ kind }: Pick<Asset, 'kind'>): boolean => kind !== 'source' && kind !== 'table';

export const isEphemeral = ({ build }: Asset): boolean => build?.materialized === 'ephemeral';

/** The line of the asset's file that wrote the SQL at `offset`. */
export function lineAt(lines: Query['lines'], offset: number): number {
  let [low, high] = [0, lines.length / 2];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if ((lines[middle * 2] ?? 0) <= offset) low = middle;
    else high = middle;
  }
  return lines[low * 2 + 1] ?? 1;
}
