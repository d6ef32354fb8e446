/**
 * SQL, plans and edges are most of an estate's size, and a review reads few of them, so they can stay in the cache.
 * They are own properties with getters, so that a lean query or asset is copied and printed as any other is.
 */
import type { Asset, Query } from '../../estate/index.js';
import type { Cache } from '../inputs.js';
import { type EntryId, resultAt } from './trace.js';

/** The cache no longer has part of the estate. The analysis must start again, without the results that led to it. */
export class CacheLoss extends Error {
  override readonly name = 'CacheLoss';
}

/** The entries of its render and of its analysis. */
export type QueryId = readonly [render: EntryId, analysis: EntryId];

const places = new WeakMap<Query, { readonly cache: Cache; readonly id: QueryId }>();

function resultOf(query: Query, part: 0 | 1): unknown {
  const place = places.get(query);
  const result = place && resultAt(place.cache, place.id[part]);
  if (!result) throw new CacheLoss('The cache has lost a query.');
  return result;
}

const rendered = (key: keyof Query): PropertyDescriptor => ({
  enumerable: true,
  get(this: Query) {
    return (resultOf(this, 0) as { rendered: Query }).rendered[key];
  },
});

const PROPERTIES = {
  sql: rendered('sql'),
  lines: rendered('lines'),
  plan: {
    enumerable: true,
    get(this: Query) {
      return (resultOf(this, 1) as Query).plan;
    },
  },
  varying: rendered('varying'),
  defaultMacros: rendered('defaultMacros'),
} satisfies Record<Exclude<keyof Query, 'asked'>, PropertyDescriptor>;

/** Reading it may throw `CacheLoss`. */
export function cachedQuery(cache: Cache, id: QueryId): Query {
  const query = Object.defineProperties({}, PROPERTIES) as Query;
  places.set(query, { cache, id });
  return query;
}

type Edges = Pick<Asset, 'columns' | 'rowSources'>;

const edgePlaces = new WeakMap<Asset, { readonly cache: Cache; readonly key: string }>();

const edges = (part: keyof Edges): PropertyDescriptor => ({
  enumerable: true,
  get(this: Asset) {
    const place = edgePlaces.get(this);
    const stored = place?.cache.get(place.key) as Edges | undefined;
    if (!stored) throw new CacheLoss('The cache has lost the columns of an asset.');
    return stored[part];
  },
});

const EDGE_PROPERTIES = { columns: edges('columns'), rowSources: edges('rowSources') };

function withCachedEdges(cache: Cache, key: string, rest: Omit<Asset, keyof Edges>): Asset {
  const asset = Object.defineProperties({ ...rest }, EDGE_PROPERTIES) as Asset;
  edgePlaces.set(asset, { cache, key });
  return asset;
}

/** Moves a query's edges to the cache, under a `key` that stands for them. Reading them may throw `CacheLoss`. */
export function leanAsset(cache: Cache, key: string, asset: Asset): Asset {
  const { columns, rowSources, ...rest } = asset;
  cache.set(key, { columns, rowSources } satisfies Edges);
  return withCachedEdges(cache, key, rest);
}

/** An asset as plain JSON, with the places of what it leaves in the cache. */
export type PackedAsset = Omit<Asset, keyof Edges> & (Edges | { readonly edges: string });

function withQueries({ definition }: Pick<Asset, 'definition'>, change: (query: Query) => Query): Asset['definition'] {
  if (definition.kind !== 'query') return definition;
  const { full, incremental } = definition;
  return { ...definition, full: change(full), ...(incremental && { incremental: change(incremental) }) };
}

export function packAsset(asset: Asset): PackedAsset {
  if (asset.definition.kind !== 'query') return asset;
  const definition = withQueries(asset, (query) => (places.get(query)?.id ?? query) as Query);
  const key = edgePlaces.get(asset)?.key;
  if (key === undefined) return { ...asset, definition };
  // Spreading it would read them.
  const names = Object.keys(asset).filter((name) => !Object.hasOwn(EDGE_PROPERTIES, name)) as (keyof Asset)[];
  const rest = Object.fromEntries(names.map((name) => [name, asset[name]])) as Omit<Asset, keyof Edges>;
  return { ...rest, definition, edges: key };
}

export function unpackAsset(cache: Cache, packed: PackedAsset): Asset {
  if (packed.definition.kind !== 'query') return packed as Asset;
  const definition = withQueries(packed, (query: Query | QueryId) =>
    'sql' in query ? query : cachedQuery(cache, query),
  );
  if (!('edges' in packed)) return { ...packed, definition };
  const { edges: key, ...rest } = packed;
  return withCachedEdges(cache, key, { ...rest, definition });
}
