/** The project's own macros that dbt calls to store a node. We do not analyse them, but must notice an edit. */
import { ADAPTER_NAMES, dispatchPrefixes } from '../../sql/index.js';
import { digestOf } from '../cache/digest.js';
import { reachOf } from '../context/reach.js';
import { attributeOf, materializationOf } from '../passes/node-facts.js';
import { textOf } from '../project/data.js';
import { DBT, type Macro } from '../project/macros.js';
import type { Node, Parsed } from '../project/node.js';
import type { DbtProject } from '../project/project.js';

const names = (text: string): RegExp => new RegExp(`^(?:${text.trim().split(/\s+/).join('|')})$`);

/** The macros of dbt and its adapters that a project overrides by name, and the materialisations that call them. */
const CALLED: readonly (readonly [macros: RegExp, by: readonly string[] | 'all'])[] = [
  [
    names(`(build_)?snapshot_(\\w+_strategy|check_all_get_existing_columns|get_time|hash_arguments|merge_sql|staging_table|string_as_time|table)
      post_snapshot strategy_dispatch create_columns check_time_data_types unique_key_(fields|is_not_null|is_null|join_on)
      get_(dbt_valid_to_current|snapshot_table_column_names|snapshot_get_time_data_type|updated_at_column_data_type|true_sql)
      current_timestamp`),
    ['snapshot'],
  ],
  [
    names(`(create|reset)_csv_table load_csv_rows get_(csv_sql|batch_size|binding_char|seed_column_quoted_csv)
      create_bindings create_csv_table_(insert|upload) try_cast_timestamp`),
    ['seed'],
  ],
  [
    names(`get_incremental_(append|default|delete_insert|insert_overwrite|merge|microbatch)_sql get_merge_update_columns
      get_(merge|delete_insert_merge|insert_overwrite_merge|insert_overwrite|insert_into)_sql get_quoted_csv
      (process|check_for)_schema_changes sync_column_schemas diff_column(s|_data_types) alter_column_type
      alter_relation_add_remove_columns incremental_validate_on_schema_change snowflake_dml_explicit_transaction
      dbt_\\w+_get_incremental_sql bq_(generate|insert|dynamic|static|copy)_\\w+ get_incremental_tmp_relation_type
      (batch_)?(incremental_insert|iceberg_merge) get_update_statement delete_overlapping_partitions
      validate_get_incremental_strategy alter_relation_(add|drop|replace|rename)_columns? (hive|iceberg)_snapshot_merge_sql`),
    ['incremental', 'snapshot'],
  ],
  [names('(get_)?create_view_as(_sql)? create_or_replace_view get_replace_view_sql bigquery_view_options'), ['view']],
  [
    names(`(get_)?create_table_as(_sql)? get_replace_table_sql get_select_subquery (get_)?table_columns_and_constraints
      create_indexes get_create_index_sql bigquery_table_options partition_by cluster_by py_(write_table|script_postfix)
      (file_format|location|tblproperties|options)_clause properties on_table_exists_logic safe_create_table_as
      create_table_as_with_partitions get_partition_batches resolve_table_type (ddl|dml)_data_type`),
    ['table', 'incremental', 'snapshot'],
  ],
  [
    names(`run_hooks statement should_full_refresh (drop|rename|truncate|get_or_create|load_cached)_relation(_if_exists)?
      make_(temp|backup|intermediate)_relation get_(create|drop|rename|replace)(_backup|_intermediate)?_sql
      apply_grants get_(grant|revoke)_sql get_columns_in_relation (get_)?assert_columns_equivalent create_schema`),
    'all',
  ],
];

/** Dispatched by dbt to describe, test or tag, and never to store. */
const HARMLESS =
  names(`(un)?set_query_tag persist_docs alter_(column|relation)_comment collect_freshness\\w* get_catalog\\w*
  test_\\w+ get_(test_sql|where_subquery|unit_test_sql|show_sql|limit_subquery_sql) materialization_\\w+`);

const PREFIX = /^[a-z][a-z\d]*__/;

type Override = readonly [macro: Macro, by: readonly string[] | 'all'];

const overrides = new WeakMap<DbtProject, readonly Override[]>();

/** A macro for one adapter that nothing in the project dispatches to must be one that dbt does. */
function overridesIn(project: DbtProject): readonly Override[] {
  let known = overrides.get(project);
  if (!known) {
    const all = [...project.macros.values()].flatMap((macros) => [...macros.values()]);
    const dispatched = new Set(
      all.flatMap(({ source }) => [...source.matchAll(/dispatch\([^'")]*['"](\w+)/g)].map(([, name]) => name)),
    );
    const defined = new Set(all.map(({ name }) => name));
    const prefixes = [...dispatchPrefixes(project.settings), ...ADAPTER_NAMES];
    known = [...(project.macros.get(project.root.name)?.values() ?? [])].flatMap((macro): Override[] => {
      const name = macro.name.replace(PREFIX, '');
      const by = CALLED.find(([macros]) => macros.test(name))?.[1];
      if (by) return [[macro, by]];
      const isForAdapter = prefixes.some((prefix) => macro.name.startsWith(`${prefix}__`));
      return isForAdapter && !HARMLESS.test(name) && !dispatched.has(name) && !defined.has(name)
        ? [[macro, 'all']]
        : [];
    });
    overrides.set(project, known);
  }
  return known;
}

export const overridingMacros = (project: DbtProject): Macro[] => overridesIn(project).map(([macro]) => macro);

function ownMaterializations(node: Parsed): Macro[] {
  return reachOf(node.project, node.member).variants(`materialization_${materializationOf(node)}`);
}

export const hasOwnMaterialization = (node: Parsed): boolean => ownMaterializations(node).length > 0;

/** By each macro's name, a digest of all that it could use. */
export function machineryOf(node: Node): Record<string, string> {
  const { project, member, config } = node;
  const materialized = materializationOf(node);
  if (materialized === 'ephemeral') return {};
  const reach = reachOf(project, member);
  const strategy =
    node.kind === 'snapshot'
      ? `snapshot_${textOf(config.strategy)}_strategy`
      : `get_incremental_${textOf(config.incremental_strategy)?.replace('+', '_')}_sql`;
  const macros = [
    ...ownMaterializations(node),
    ...overridesIn(project).flatMap(([macro, by]) => (by === 'all' || by.includes(materialized) ? [macro] : [])),
    ...reach.named(strategy).filter(({ packageName }) => packageName !== DBT),
  ];
  return Object.fromEntries(
    macros.map(({ name }) => [
      name,
      digestOf(
        reach.digest(name),
        reach.describing(name).map((attribute) => attributeOf(node, attribute)),
      ),
    ]),
  );
}
