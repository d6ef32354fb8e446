import { athena } from './athena/index.js';
import { bigquery } from './bigquery/index.js';
import { databricks } from './databricks/index.js';
import { duckdb } from './duckdb/index.js';
import { generic } from './generic/index.js';
import { postgres } from './postgres/index.js';
import { redshift } from './redshift/index.js';
import { snowflake } from './snowflake/index.js';
import type { Traits } from './traits.js';
import { trino } from './trino/index.js';

/** Each key is the name of a folder, and but for `generic` the `type` of a dbt profile. */
const REGISTERED = { snowflake, bigquery, databricks, postgres, redshift, duckdb, trino, athena, generic };

export type DialectName = keyof typeof REGISTERED;

export interface Dialect extends Traits {
  readonly name: DialectName;
}

export const DIALECTS = Object.keys(REGISTERED) as [DialectName, ...DialectName[]];

export const DIALECT = Object.fromEntries(DIALECTS.map((name) => [name, { ...REGISTERED[name], name }])) as Readonly<
  Record<DialectName, Dialect>
>;

/** The dbt adapters that the dialects use, with those that they inherit from. */
export const ADAPTER_NAMES: readonly string[] = [
  ...new Set(DIALECTS.flatMap((name) => [name, DIALECT[name].adapter.parent?.name ?? name])),
];

/** Adapters that send the SQL of one of our dialects. Their materialisations and macros are still their own. */
const SAME_SQL: ReadonlyMap<string, DialectName> = new Map([
  ['spark', 'databricks'],
  ['glue', 'databricks'],
  ['fabricspark', 'databricks'],
  ['alloydb', 'postgres'],
  ['timescaledb', 'postgres'],
  ['greenplum', 'postgres'],
  ['motherduck', 'duckdb'],
]);

/** The dialect for the `type` of a dbt profile. */
export function dialectOfAdapter(type: string): DialectName {
  return DIALECTS.find((name) => name === type) ?? SAME_SQL.get(type) ?? 'generic';
}

/** What a project says of its warehouse. `target.type` is set where the adapter is not the dialect's own. */
interface Connection {
  readonly dialect: DialectName;
  readonly target: Readonly<Record<string, unknown>>;
}

export const adapterType = ({ dialect, target }: Connection): string =>
  typeof target.type === 'string' ? target.type : dialect;

/** Whether its dialect's `adapter` describes the adapter that it really uses. */
export const knowsAdapter = (connection: Connection): boolean =>
  DIALECT[connection.dialect].known && adapterType(connection) === connection.dialect;

/** The adapter's name, where not even its SQL is known. */
export const unknownAdapterOf = (connection: Connection): string | undefined =>
  DIALECT[connection.dialect].known ? undefined : adapterType(connection);

/** The prefixes that `adapter.dispatch` tries, in order. */
export function dispatchPrefixes(connection: Connection): string[] {
  const [type, { name, known, adapter }] = [adapterType(connection), DIALECT[connection.dialect]];
  // Spark and its kin lack what dbt-databricks adds to dbt-spark.
  const inherits = known && !(adapter.parent && SAME_SQL.has(type));
  return [...new Set([type, inherits ? name : [], adapter.parent?.name ?? [], 'default'].flat())];
}
