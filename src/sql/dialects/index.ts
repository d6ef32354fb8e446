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
