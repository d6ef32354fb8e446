import { type Asset, type ColumnEdge, type Consumer, distinctBy, edgesOf } from '../estate/index.js';
import type { NewRead } from './impact.js';
import type { Revision } from './revision.js';

type Read = Omit<ColumnEdge, 'evidence'>;

const keyOf = ({ asset, column }: Read): string => `${asset} ${column}`;

const consumerReads = ({ reads, location }: Consumer): Read[] =>
  reads.flatMap(({ asset, columns = [] }) => columns.map((column) => ({ asset, column, ...location })));

function begun<Reader extends Asset | Consumer>(
  before: readonly Reader[],
  after: readonly Reader[],
  readsOf: (reader: Reader) => readonly Read[],
): NewRead[] {
  const earlier = new Map(before.map((reader) => [reader.id, reader]));
  return after.flatMap((reader) => {
    const was = earlier.get(reader.id);
    if (was && 'codeDigest' in was && 'codeDigest' in reader && was.codeDigest === reader.codeDigest) return [];
    const seen = new Set(was ? readsOf(was).map(keyOf) : []);
    return distinctBy(readsOf(reader), keyOf, seen).map(({ asset, column, file, line }) => ({
      reader: reader.id,
      asset,
      column,
      file,
      line,
    }));
  });
}

export function newReads(base: Revision, head: Revision): NewRead[] {
  return [
    ...begun(base.estate.assets, head.estate.assets, edgesOf),
    ...begun(base.estate.consumers, head.estate.consumers, consumerReads),
  ].filter(({ asset }) => base.assets.has(asset));
}
