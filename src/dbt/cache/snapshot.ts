/** Keeps the results of a few revisions in the cache, for the next process to start from. */
import type { Asset, Query } from '../../estate/index.js';
import type { Cache, FileTree } from '../inputs.js';
import { cachedQuery, type QueryId, queryIdOf } from './cached-query.js';
import { digestOf } from './digest.js';
import type { Dependency, MemoEntry, Results } from './memo.js';

/** Enough of a revision to tell how near another is. */
export interface Sketch {
  readonly settings: string;
  /** The lowest of its files' content ids, which are as good as a random sample. */
  readonly sample: readonly string[];
}

export interface SnapshotHeader extends Sketch {
  readonly id: string;
  readonly parts: number;
  readonly epochs: readonly (readonly [string, string])[];
}

/** Each entry lists its dependencies by their place among those of this part and the ones before. */
interface Part {
  readonly dependencies: readonly (readonly [topic: string, subject: string, answer: string])[];
  readonly entries: readonly (readonly [
    key: string,
    inputs: string,
    dependencies: readonly number[],
    value: unknown,
  ])[];
}

const HEADERS = 'snapshots';
const MAX_SNAPSHOTS = 32;
const SAMPLE_SIZE = 64;
const PART_SIZE = 1000;

export function sketchOf(files: FileTree['files'], settings: string): Sketch {
  return { settings, sample: [...new Set(files.values())].sort().slice(0, SAMPLE_SIZE) };
}

/** From 0 to 1. Under other settings, few results hold. */
export function nearness(a: Sketch, b: Sketch): number {
  const shared = a.sample.filter((id) => b.sample.includes(id)).length / Math.max(a.sample.length, b.sample.length, 1);
  return a.settings === b.settings ? shared : shared / 2;
}

const headersIn = (cache: Cache) => (cache.get(HEADERS) ?? []) as readonly SnapshotHeader[];

/** Of equally near ones, the newest. */
export function nearestSnapshot(cache: Cache, sketch: Sketch): SnapshotHeader | undefined {
  const [nearest] = headersIn(cache).toSorted((a, b) => nearness(b, sketch) - nearness(a, sketch));
  return nearest && nearness(nearest, sketch) > 0 ? nearest : undefined;
}

/** A node's result holds an asset, whose queries are saved as their ids. */
function withQueries(value: unknown, change: (query: Query) => Query): unknown {
  const { asset } = value as { asset?: Asset };
  if (asset?.definition.kind !== 'query') return value;
  const { full, incremental } = asset.definition;
  const definition = {
    ...asset.definition,
    full: change(full),
    ...(incremental && { incremental: change(incremental) }),
  };
  return { ...(value as object), asset: { ...asset, definition } };
}

export function saveSnapshot(cache: Cache, sketch: Sketch, { entries, epochs }: Results, id: string): void {
  const places = new Map<Dependency, number>();
  const packed = (query: Query) => (queryIdOf(query) ?? query) as Query;
  const all = [...entries];
  let parts = 0;
  for (; parts * PART_SIZE < all.length; parts++) {
    const dependencies: Part['dependencies'][number][] = [];
    const placeOf = (dependency: Dependency): number => {
      if (!places.has(dependency)) {
        places.set(dependency, places.size);
        dependencies.push([dependency.topic, dependency.subject, dependency.answer]);
      }
      return places.get(dependency) ?? 0;
    };
    const part = all
      .slice(parts * PART_SIZE, (parts + 1) * PART_SIZE)
      .map(
        ([key, entry]) =>
          [key, entry.inputs, entry.dependencies.map(placeOf), withQueries(entry.value, packed)] as const,
      );
    cache.set(digestOf('snapshot', id, parts), { dependencies, entries: part } satisfies Part);
  }
  const others = headersIn(cache).filter((header) => nearness(header, sketch) <= 0.5);
  cache.set(HEADERS, [{ ...sketch, id, parts, epochs: [...epochs] }, ...others].slice(0, MAX_SNAPSHOTS));
}

/** As much of it as the cache still has. */
export function loadSnapshot(cache: Cache, { id, parts, epochs }: SnapshotHeader): Results {
  const entries = new Map<string, MemoEntry>();
  const known: Dependency[] = [];
  const unpacked = (query: Query | QueryId) => ('sql' in query ? query : cachedQuery(cache, query));
  for (let index = 0; index < parts; index++) {
    const part = cache.get(digestOf('snapshot', id, index)) as Part | undefined;
    if (!part) break;
    for (const [topic, subject, answer] of part.dependencies) known.push({ topic, subject, answer });
    for (const [key, inputs, places, value] of part.entries) {
      const dependencies = places.flatMap((place) => known[place] ?? []);
      entries.set(key, { inputs, dependencies, value: withQueries(value, unpacked) });
    }
  }
  return { entries, epochs: new Map(epochs) };
}
