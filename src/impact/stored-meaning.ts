/** What an asset's table holds, given what its inputs hold: its query, and how dbt stores the result. */
import type { Asset, Build, SeedContent } from '../estate/index.js';
import {
  columnKey,
  columnOf,
  columnsInExpression,
  columnsRead,
  type DialectName,
  idsOf,
  type Meaning,
  normaliseSql,
  opaqueMeaning,
  queryMeaning,
  type Reading,
  single,
  type Symbols,
} from '../sql/index.js';

export interface MeaningContext {
  readonly symbols: Symbols;
  readonly dialect: DialectName;
  readonly meaningOf: (id: string) => Meaning;
  readonly reading?: Reading;
}

/** Equal for two assets exactly when the warehouse takes their names for one relation. */
export const relationOf = ({ relation, quotedRelation }: Asset): string => quotedRelation ?? relation.toLowerCase();

/** A seed's rows are told apart by `key`, so a change to that column is a change of rows. */
export function seedMeaning(symbols: Symbols, { shape }: Asset, content: SeedContent, key = 0): Meaning {
  const atom = symbols.atom(`seed ${content.rowCount} ${content.columns[key]}`, []);
  return {
    rows: single(atom),
    shape,
    values: content.columns.map((digest) => ({ id: symbols.id(`cells ${digest}`, [atom]) })),
  };
}

/** The ids of the named columns; all of them for `*`. */
function valuesNamed({ symbols, dialect }: MeaningContext, meaning: Meaning, names: readonly string[]): string[] {
  if (names.includes('*')) return idsOf(meaning.values).sort();
  return names.map(
    (name) => (columnOf(symbols, meaning, columnKey(name, dialect)) ?? columnOf(symbols, meaning, name))?.id ?? '',
  );
}

function expressionIds(context: MeaningContext, meaning: Meaning, expressions: readonly string[]): string[] {
  const { symbols, dialect } = context;
  const ids = expressions.map((sql) => {
    const read = sql === '*' ? undefined : columnsInExpression(sql, dialect);
    const values = valuesNamed(context, meaning, read ?? ['*']);
    const text = normaliseSql(sql, dialect);
    // A key that is just a column stays the same key when that column is renamed.
    return symbols.id(`key ${read?.[0] === text ? '' : text}`, values);
  });
  return ids.sort();
}

function settingsAtom(context: MeaningContext, build: Build, meaning: Meaning, parts: readonly string[]): string {
  const { incrementalStrategy, uniqueKey, snapshot, dataConfig } = build;
  const settings = JSON.stringify([incrementalStrategy, snapshot?.strategy, Object.entries(dataConfig).sort()]);
  const keys = [
    ...expressionIds(context, meaning, uniqueKey),
    '/',
    ...expressionIds(context, meaning, snapshot?.compared ?? []),
  ];
  return context.symbols.atom(`stored ${settings}`, [context.symbols.rows(meaning.rows), ...keys, '/', ...parts]);
}

/** Two tables that keep rows have different histories, even with one query; so has a table under a new name. */
const historyOf = ({ symbols }: MeaningContext, asset: Asset): string => symbols.id(`history ${relationOf(asset)}`);

function incrementalMeaning(
  context: MeaningContext,
  asset: Asset,
  build: Build,
  full: Meaning,
  plan: string | undefined,
): Meaning {
  const { symbols, meaningOf } = context;
  const own = opaqueMeaning(symbols, 'this');
  const later =
    plan === undefined
      ? full
      : queryMeaning(symbols, plan, (id) => (id === asset.id ? own : meaningOf(id)), context.reading);
  // What one run writes to a column that the next run reads back can steer any row after it.
  const readBack = plan === undefined ? [] : columnsRead(plan, asset.id).sort();
  const steering = [full, later].flatMap((meaning) => valuesNamed(context, meaning, readBack));
  const atom = settingsAtom(context, build, full, [
    symbols.rows(later.rows),
    ...expressionIds(context, later, build.uniqueKey),
    ...steering,
    historyOf(context, asset),
  ]);

  const values = full.shape.map((name, index) => {
    const both = [full.values[index], typeof name === 'string' ? columnOf(symbols, later, name) : later.values[index]];
    return { id: symbols.id('incremental', [atom, ...both.map((value) => value?.id ?? '')]) };
  });
  return { rows: single(atom), shape: full.shape, values };
}

function snapshotMeaning(context: MeaningContext, asset: Asset, build: Build, query: Meaning): Meaning {
  const { symbols } = context;

  const atom = settingsAtom(context, build, query, [historyOf(context, asset)]);
  const added = asset.shape
    .slice(query.shape.length)
    .map((_, index) => ({ id: symbols.id(`snapshot column ${index}`, [atom]) }));
  return { rows: single(atom), shape: asset.shape, values: [...symbols.seal(query, atom).values, ...added] };
}

export function storedMeaning(context: MeaningContext, asset: Asset): Meaning {
  const { symbols, meaningOf } = context;
  const { definition, build } = asset;
  if (definition.kind === 'seed') return seedMeaning(symbols, asset, definition.content);
  if (definition.kind === 'external') return opaqueMeaning(symbols, relationOf(asset));
  if (definition.kind === 'opaque' || definition.full.plan === undefined) return opaqueMeaning(symbols, asset.id);

  const full = queryMeaning(symbols, definition.full.plan, meaningOf, context.reading);
  if (!build) return full;
  if (build.snapshot) return snapshotMeaning(context, asset, build, full);
  if (build.materialized === 'incremental' || definition.incremental) {
    return incrementalMeaning(context, asset, build, full, definition.incremental?.plan);
  }
  if (Object.keys(build.dataConfig).length === 0) return full;
  return { ...symbols.seal(full, settingsAtom(context, build, full, [])), shape: full.shape };
}
