import { type Asset, assetsById, distinctBy, edgesOf, type Estate, type Problem, sameName } from '../estate/index.js';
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

/** The type that dbt infers from each column's cells, or `empty`, by name. It leads the digest unless a type is set. */
function inferredTypes({ definition, columns }: Asset): Map<string, string | undefined> {
  const digests = definition.kind === 'seed' ? definition.content.columns : [];
  return new Map(digests.map((digest, index) => [columns[index]?.name ?? '', /^(\w+) /.exec(digest)?.[1]]));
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

/** These adapters drop a seed's table on every run. The others empty it, and keep its columns and their types. */
const RECREATING: readonly Estate['dialect'][] = ['bigquery', 'databricks'];

/** The inferred types that a column of each inferred type cannot take. */
const UNFIT: Readonly<Record<string, readonly string[] | undefined>> = {
  empty: ['text', 'date', 'timestamp'],
  integer: ['text', 'date', 'timestamp'],
  decimal: ['text', 'date', 'timestamp'],
  date: ['decimal', 'boolean'],
  timestamp: ['decimal', 'boolean'],
  boolean: ['date', 'timestamp'],
};

function reloadFaults(before: Asset, after: Asset): Problem[] {
  const isSameTable = before.definition.kind === 'seed' && before.relation === after.relation;
  const hasRows = after.definition.kind === 'seed' && after.definition.content.rowCount > 0;
  if (!isSameTable || !hasRows || after.build?.fullRefresh === true) return [];
  const stored = inferredTypes(before);
  return [...inferredTypes(after)].flatMap(([name, type = '']): Problem[] => {
    const isNew = ![...stored.keys()].some((each) => sameName(each, name));
    if (!isNew && !UNFIT[stored.get(name) ?? '']?.includes(type)) return [];
    const change = isNew
      ? `gains \`${name}\`, which its table lacks`
      : `now has ${type} values in \`${name}\`, which its table cannot hold`;
    const message = `The seed \`${after.name}\` ${change}, so an ordinary run cannot load it.`;
    return [
      { ...after.location, severity: 'fault', code: 'schema-change', message, fix: 'Deploy it with --full-refresh.' },
    ];
  });
}

/** The seeds that no longer fit the tables that production has. */
export function seedReloadFaults(base: Estate, head: Estate): Problem[] {
  const earlier = assetsById(base);
  const seeds = RECREATING.includes(head.dialect) ? [] : head.assets.filter(({ kind }) => kind === 'seed');
  return seeds.flatMap((after) => {
    const before = earlier.get(after.id);
    return before ? reloadFaults(before, after) : [];
  });
}

export function seedGaps(base: Estate, head: Estate): Problem[] {
  return introduced(emptySeedColumns(base), emptySeedColumns(head));
}
