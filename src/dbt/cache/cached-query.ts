/** SQL and plans are most of an estate's size, and a review reads few of them, so they can stay in the cache. */
import type { Query } from '../../estate/index.js';
import type { Cache } from '../inputs.js';
import { type EntryId, resultAt } from './trace.js';

/** The cache no longer has a query. The analysis must start again, without the results that led to it. */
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

// Its own properties, so that it is copied and printed as any query is.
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
} satisfies Record<Exclude<keyof Query, 'asked'>, PropertyDescriptor>;

/** Reading it may throw `CacheLoss`. */
export function cachedQuery(cache: Cache, id: QueryId): Query {
  const query = Object.defineProperties({}, PROPERTIES) as Query;
  places.set(query, { cache, id });
  return query;
}

export const queryIdOf = (query: Query): QueryId | undefined => places.get(query)?.id;
