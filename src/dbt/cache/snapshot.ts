/** Keeps a few compiled revisions in the cache, for the next process to start from. */
import type { Asset, Estate } from '../../estate/index.js';
import type { Cache, FileTree } from '../inputs.js';
import type { Copies } from '../project/projects.js';
import { digest, digestOf } from './digest.js';
import { packAsset, unpackAsset } from './lean.js';
import type { Dependency, MemoEntry, Results } from './memo.js';

/** All that the base of a comparison needs, and all that a snapshot holds. */
export interface Compiled {
  readonly estate: Estate;
  readonly results: Results;
  /** `revisionDigest` of its files and settings. */
  readonly revision: string;
  /** The files that could not be read. Another try may read them. */
  readonly unreadable: readonly string[];
  /** Digest of the nodes that only another target, engine or var enables. */
  readonly switchedOff: string;
  readonly copies: Copies;
}

/** Enough of a revision to tell how near another is. */
export interface Sketch {
  readonly revision: string;
  readonly settings: string;
  /** The lowest of its files' content ids, which are as good as a random sample. */
  readonly sample: readonly string[];
}

export interface SnapshotHeader extends Sketch {
  /** Two processes may save one revision with their results in another order, so the parts have an id of their own. */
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

/** A number stands for the asset of the entry at that place. */
type Rest = Omit<Compiled, 'results' | 'estate'> & {
  readonly estate: Omit<Estate, 'assets'> & { readonly assets: readonly (Asset | number)[] };
};

const HEADERS = 'snapshots';
const MAX_SNAPSHOTS = 64;
/** Of one repository: its default branch, a release branch and a work tree. */
const MAX_ALIKE = 3;
const SAMPLE_SIZE = 64;
const PART_SIZE = 500;

const fileDigests = new WeakMap<FileTree['files'], string>();

export function revisionDigest(files: FileTree['files'], settings: string): string {
  let known = fileDigests.get(files);
  if (known === undefined) {
    const lines = Array.from(files, ([file, id]) => `${file}\0${id}`);
    fileDigests.set(files, (known = digest(lines.sort().join('\0'))));
  }
  return known + settings;
}

export function sketchOf(files: FileTree['files'], settings: string): Sketch {
  const sample = [...new Set(files.values())].sort().slice(0, SAMPLE_SIZE);
  return { revision: revisionDigest(files, settings), settings, sample };
}

/** From 0 to 1, and 2 for the same revision. Under other settings, few results hold. */
export function nearness(a: Sketch, b: Sketch): number {
  if (a.revision === b.revision) return 2;
  const shared = a.sample.filter((id) => b.sample.includes(id)).length / Math.max(a.sample.length, b.sample.length, 1);
  return a.settings === b.settings ? shared : shared / 2;
}

const headersIn = (cache: Cache) => (cache.get(HEADERS) ?? []) as readonly SnapshotHeader[];

/** Of equally near ones, the newest. */
export function nearestSnapshot(cache: Cache, sketch: Sketch): SnapshotHeader | undefined {
  const [nearest] = headersIn(cache).toSorted((a, b) => nearness(b, sketch) - nearness(a, sketch));
  return nearest && nearness(nearest, sketch) > 0 ? nearest : undefined;
}

const assetIn = (value: unknown): Asset | undefined => (value as { asset?: Asset }).asset;

/** A node's result holds an asset, which is not plain JSON while it is lean. */
function withAsset(value: unknown, change: (asset: Asset) => object): unknown {
  const asset = assetIn(value);
  return asset?.definition.kind === 'query' ? { ...(value as object), asset: change(asset) } : value;
}

export function saveSnapshot(cache: Cache, sketch: Sketch, compiled: Compiled, id: string): void {
  const { results, estate, revision, unreadable, switchedOff, copies } = compiled;
  const places = new Map<Dependency, number>();
  const all = [...results.entries];
  let parts = 0;
  for (; parts * PART_SIZE < all.length; parts++) {
    const dependencies: Part['dependencies'][number][] = [];
    const placeOf = (dependency: Dependency): number => {
      let place = places.get(dependency);
      if (place === undefined) {
        places.set(dependency, (place = places.size));
        dependencies.push([dependency.topic, dependency.subject, dependency.answer]);
      }
      return place;
    };
    const entries = all
      .slice(parts * PART_SIZE, (parts + 1) * PART_SIZE)
      .map(
        ([key, entry]) =>
          [key, entry.inputs, entry.dependencies.map(placeOf), withAsset(entry.value, packAsset)] as const,
      );
    cache.set(digestOf('snapshot', id, parts), { dependencies, entries } satisfies Part);
  }
  const entryOf = new Map(all.map(([, { value }], index) => [assetIn(value), index]));
  const assets = estate.assets.map((asset) => entryOf.get(asset) ?? asset);
  const rest: Rest = { revision, unreadable, switchedOff, copies, estate: { ...estate, assets } };
  cache.set(digestOf('snapshot', id), rest);
  const others = headersIn(cache).filter((header) => header.revision !== revision);
  const dropped = others.filter((header) => nearness(header, sketch) > 0.5).slice(MAX_ALIKE - 1);
  const kept = others.filter((header) => !dropped.includes(header));
  cache.set(HEADERS, [{ ...sketch, id, parts, epochs: [...results.epochs] }, ...kept].slice(0, MAX_SNAPSHOTS));
}

/** As many of its results as the cache still has, and the rest if it has them all and is asked. */
export function loadSnapshot(
  cache: Cache,
  header: SnapshotHeader,
  whole: boolean,
): Compiled | Pick<Compiled, 'results'> {
  const entries = new Map<string, MemoEntry>();
  const results = { entries, epochs: new Map(header.epochs) };
  const known: Dependency[] = [];
  const assets: (Asset | undefined)[] = [];
  const unpacked = (asset: Asset) => unpackAsset(cache, asset);
  for (let index = 0; index < header.parts; index++) {
    const part = cache.get(digestOf('snapshot', header.id, index)) as Part | undefined;
    if (!part) return { results };
    for (const [topic, subject, answer] of part.dependencies) known.push({ topic, subject, answer });
    for (const [key, inputs, places, packed] of part.entries) {
      const value = withAsset(packed, unpacked);
      entries.set(key, { inputs, dependencies: places.map((place) => known[place] as Dependency), value });
      assets.push(assetIn(value));
    }
  }
  const rest = whole ? (cache.get(digestOf('snapshot', header.id)) as Rest | undefined) : undefined;
  if (!rest) return { results };
  const ordered = rest.estate.assets.map((asset) => (typeof asset === 'number' ? (assets[asset] as Asset) : asset));
  return { ...rest, results, estate: { ...rest.estate, assets: ordered } };
}
