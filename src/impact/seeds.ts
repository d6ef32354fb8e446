import { type Asset, distinctBy, edgesOf, type Estate, inferredTypes, type Problem } from '../estate/index.js';
import type { Meaning, Symbols } from '../sql/index.js';
import { introduced } from './faults.js';
import { seedMeaning } from './stored-meaning.js';

/**
 * What a seed means on the head, in the base's terms. Its rows are the same when their order alone differs,
 * or when there are as many and the first column that both sides have is untouched.
 */
export function revisedSeed(symbols: Symbols, before: Asset, after: Asset): Meaning | undefined {
  if (before.definition.kind !== 'seed' || after.definition.kind !== 'seed') return undefined;
  const [old, now] = [before.definition.content, after.definition.content];
  if (old.unordered === now.unordered) return seedMeaning(symbols, before, old);
  const key = now.columns.indexOf(old.columns[0] ?? '');
  return seedMeaning(symbols, after, now, Math.max(key, 0));
}

/** dbt makes an integer of a column that has no values, which a reader may take for text or a date. */
function emptySeedColumns({ assets }: Estate): Problem[] {
  const seeds = new Map(
    assets
      .filter(({ kind }) => kind === 'seed')
      .map((seed) => [seed.id, { name: seed.name, types: inferredTypes(seed) }] as const)
      .filter(([, { types }]) => [...types.values()].includes('empty')),
  );
  const readers = assets.filter(({ parents }) => parents.some((id) => seeds.has(id)));
  return readers.flatMap((reader) =>
    distinctBy(edgesOf(reader), ({ asset, column }) => `${asset} ${column}`).flatMap(
      ({ asset, column, file, line }): Problem[] => {
        const seed = seeds.get(asset);
        if (seed?.types.get(column) !== 'empty') return [];
        const message = `\`${reader.name}\` reads \`${column}\` of \`${seed.name}\`, which has no values, so dbt makes it an integer.`;
        return [{ file, line, severity: 'gap', code: 'seed-type', message, fix: 'Set its type in column_types.' }];
      },
    ),
  );
}

export function seedGaps(base: Estate, head: Estate): Problem[] {
  return introduced(emptySeedColumns(base), emptySeedColumns(head));
}
