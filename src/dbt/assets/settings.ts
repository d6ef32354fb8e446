/**
 * Sorts a node's config and properties. Every list here is of what is modelled or harmless: anything else is
 * a `Setting`, and an edit to it is unknown. docs/dbt.md repeats the harmless ones.
 */
import type { Setting } from '../../estate/index.js';
import { DIALECT, words } from '../../sql/index.js';
import { isMicrobatch, materializationOf } from '../passes/node-facts.js';
import {
  dataOf,
  entriesOf,
  flagOf,
  lineOf,
  mapLeaves,
  recordsOf,
  textOf,
  wholeFloat,
  type Data,
} from '../project/data.js';
import type { Parsed } from '../project/node.js';
import { check, list, oneOf, record, type YamlSchema, texts } from '../validation/schema.js';
import { hasOwnMaterialization } from './machinery.js';

/** They describe a node. A template that reads one is rendered with it. */
const DESCRIPTIVE = words(`tags meta docs description group access persist_docs freshness loaded_at_field
  loaded_at_query labels query_tag static_analysis`);

/** They change how a node runs, and not what it holds. */
export const RUN_CONFIG = words(`cluster_by automatic_clustering snowflake_warehouse databricks_compute transient secure
  sort sort_type dist indexes liquid_clustered_by zorder concurrent_batches views_enabled on_table_exists force_batch
  unique_tmp_table_suffix`);

/** In another form, an adapter or its warehouse may refuse these. */
const RUN_CONFIG_FORMS: Readonly<Record<string, YamlSchema>> = {
  indexes: list(record({ columns: texts }, { required: 'columns' })),
  // `skip` keeps a table as it is, and only some connectors can `replace` one.
  on_table_exists: oneOf('rename drop'),
  sort_type: oneOf('compound interleaved', true),
  cluster_by: { expected: 'at most four columns', fits: (value) => !Array.isArray(value) || value.length <= 4 },
};

/** Modelled wherever dbt reads them. */
const NAMING = words(
  'enabled database schema alias identifier target_database target_schema quoting pre-hook post-hook',
);
const STORING = words(`materialized unique_key incremental_strategy on_schema_change full_refresh contract grants
  grant_access_to copy_grants event_time strategy updated_at check_cols snapshot_meta_column_names column_types
  quote_columns delimiter`);

/** Each changes the rows of the nodes that use it, and dbt ignores it on the rest. */
const ROW_CONFIG = {
  any: words('sql_header row_access_policy'),
  incremental: words('merge_update_columns merge_exclude_columns incremental_predicates predicates'),
  microbatch: words('batch_size begin lookback'),
  snapshot: words('hard_deletes invalidate_hard_deletes dbt_valid_to_current'),
};

const ACCOUNTED_CONFIG = new Set([
  ...DESCRIPTIVE,
  ...RUN_CONFIG,
  ...NAMING,
  ...STORING,
  ...Object.values(ROW_CONFIG).flat(),
]);

const TESTS = words('tests data_tests');
const SEMANTIC = words('semantic_model agg_time_dimension metrics derived_semantics primary_entity time_spine');

export const ACCOUNTED_PROPERTIES = new Set([
  ...DESCRIPTIVE,
  ...TESTS,
  ...SEMANTIC,
  ...words(`name config columns versions latest_version v defined_in deprecation_date relation identifier quoting loader
    constraints`),
]);

const ACCOUNTED_COLUMN = new Set([
  ...TESTS,
  ...words('name description data_type quote meta tags config constraints granularity entity dimension'),
]);

export const isDescriptive = (key: string): boolean => DESCRIPTIVE.includes(key);

/** The settings that decide which rows this node keeps. */
export function rowConfigKeys(node: Parsed): string[] {
  if (node.kind === 'seed') return [];
  return [
    ...ROW_CONFIG.any,
    ...(materializationOf(node) === 'incremental' ? [...ROW_CONFIG.incremental, 'partition_by', 'partitions'] : []),
    ...(isMicrobatch(node) ? [...ROW_CONFIG.microbatch, 'event_time'] : []),
    ...(node.kind === 'snapshot' ? ROW_CONFIG.snapshot : []),
  ];
}

type Entry = readonly [name: string, value: unknown];

function otherConfig(node: Parsed): Entry[] {
  const { config } = node;
  // A project's own materialisation may make anything of any key.
  const isAccounted = hasOwnMaterialization(node)
    ? (key: string) => isDescriptive(key) || NAMING.includes(key) || key === 'materialized'
    : (key: string) => ACCOUNTED_CONFIG.has(key) || rowConfigKeys(node).includes(key);
  // An adapter that we do not know may make more of a key for speed.
  const isKnown = DIALECT[node.project.settings.dialect].known;
  const meta = dataOf(config.meta);
  // dbt-duckdb reads a source from wherever its `meta` says.
  const locatesSource = node.kind === 'source' && ('external_location' in meta || 'plugin' in meta);
  return [
    ...entriesOf(config).filter(([key]) => !isAccounted(key) || (!isKnown && RUN_CONFIG.includes(key))),
    ...Object.entries(RUN_CONFIG_FORMS).flatMap(([key, form]): Entry[] =>
      check(form, config[key]).length > 0 ? [[key, config[key]]] : [],
    ),
    ...within('contract', config.contract).filter(([name]) => name !== 'contract.enforced'),
    ...(locatesSource ? within('meta', meta) : []),
    // A unique index is a test that stops the build.
    ['indexes', recordsOf(config.indexes).filter(({ unique }) => flagOf(unique))],
  ];
}

const within = (prefix: string, value: unknown): Entry[] =>
  entriesOf(value).map(([key, item]) => [`${prefix}.${key}`, item]);

function otherColumnProperties(column: Data, isEnforced: boolean): Entry[] {
  const keys = recordsOf(column.constraints).filter(({ type }) => type !== 'not_null' && type !== 'check');
  const entries: Entry[] = [
    ...entriesOf(column).filter(([key]) => !ACCOUNTED_COLUMN.has(key)),
    ...entriesOf(column.config).filter(([key]) => !isDescriptive(key)),
    ['constraints', isEnforced ? keys : []],
  ];
  return entries.map(([key, value]) => [`${textOf(column.name)}.${key}`, value]);
}

export function settingsOf(node: Parsed): Setting[] {
  const { config, properties, location, propertiesFile = location.file } = node;
  const isEnforced = flagOf(dataOf(config.contract).enforced) === true;
  const columns = recordsOf(properties.columns).filter(({ name }) => name !== undefined);
  const otherProperties: Entry[] = [
    ...entriesOf(properties).filter(([key]) => !ACCOUNTED_PROPERTIES.has(key)),
    ['constraints', isEnforced ? properties.constraints : []],
    // An external table is created from its listed columns.
    ['columns', properties.external ? columns.map(({ name, data_type }) => ({ name, data_type })) : []],
  ];
  const placed = (entries: readonly Entry[], file: string, line: number): Setting[] =>
    entries
      .filter(([, value]) => (value ?? null) !== null && !(Array.isArray(value) && value.length === 0))
      .map(([name, value]) => ({ name, value: jsonOf(value), file, line }));
  return [
    ...placed(otherConfig(node), location.file, location.line),
    ...placed(otherProperties, propertiesFile, lineOf(properties)),
    ...columns.flatMap((column) => placed(otherColumnProperties(column, isEnforced), propertiesFile, lineOf(column))),
  ];
}

/** The same text whatever the order of its keys. */
export function jsonOf(value: unknown): string {
  const sorted = (_: string, item: unknown): unknown =>
    dataOf(item) === item
      ? Object.fromEntries(entriesOf(item).sort(([a], [b]) => (a < b ? -1 : 1)))
      : (wholeFloat(item) ?? item);
  return JSON.stringify(mapLeaves(value), sorted) ?? 'null';
}
