/** Settings that dbt refuses, whatever the query. */
import { doubted, type Problem } from '../../estate/index.js';
import { adapterType, DIALECT, knowsAdapter, words } from '../../sql/index.js';
import { materializationOf } from '../passes/node-facts.js';
import { isData, textOf } from '../project/data.js';
import { isEphemeral, type Node } from '../project/node.js';
import { mayHaveGroup } from '../project/owners.js';
import type { DbtProject } from '../project/project.js';
import { configTypeFaults } from '../validation/config-types.js';
import { allowsSpaces } from '../validation/project-file.js';

/** `byAdapter` marks a rule that is the adapter's, and not dbt's own. */
type Refusal = readonly [message: string, fix: string, byAdapter?: true];

const MATERIALIZATIONS = words('view table incremental ephemeral snapshot');
const STRATEGIES = words('append merge delete+insert insert_overwrite microbatch');

const SPELLING = 'Check the spelling, or restore its definition.';

/** Under any adapter's prefix. A package or file that we could not read may define anything. */
function mayDefine({ macros, missingPackages, unreadMacros }: DbtProject, macro: string): boolean {
  if (missingPackages.length + unreadMacros.length > 0) return true;
  return [...macros.values()].some((all) => [...all.keys()].some((name) => name.endsWith(macro)));
}

/** dbt-athena has some strategies for Hive's tables and others for Iceberg's. A named catalog may choose either. */
function* tableTypeRefusals({ config, project }: Node): Generator<Refusal> {
  const type = textOf(config.table_type)?.toLowerCase() ?? (config.catalog_name ? undefined : 'hive');
  if (type === undefined || mayDefine(project, 'materialization_incremental')) return;
  if (mayDefine(project, 'validate_get_incremental_strategy')) return;
  const strategy = textOf(config.incremental_strategy) || 'insert_overwrite';
  const isIceberg = type === 'iceberg';
  if (isIceberg && strategy === 'insert_overwrite')
    yield [
      'An Iceberg table cannot take the strategy insert_overwrite.',
      'Set incremental_strategy to append or merge.',
    ];
  if (!isIceberg && strategy === 'merge') yield ['Only an Iceberg table can be merged.', 'Set table_type to iceberg.'];
  if (isIceberg && ['merge', 'microbatch'].includes(strategy) && !config.unique_key)
    yield [`The strategy ${strategy} needs unique_key on an Iceberg table.`, 'Set unique_key in its config.'];
  if (!isIceberg && strategy === 'microbatch' && !config.partitioned_by)
    yield ['The strategy microbatch needs partitioned_by on a Hive table.', 'Set partitioned_by in its config.'];
}

function* incrementalRefusals({ config, project }: Node): Generator<Refusal> {
  const { dialect } = project.settings;
  const strategy = textOf(config.incremental_strategy);
  if (strategy === 'merge' && config.merge_update_columns && config.merge_exclude_columns)
    yield ['It sets both merge_update_columns and merge_exclude_columns.', 'Remove one of them.'];
  if (!strategy || strategy === 'default') return;
  const { strategies: offered, byPartition, microbatchNeedsKey } = DIALECT[dialect].adapter.incremental;
  if (!offered.includes(strategy)) {
    if (mayDefine(project, 'materialization_incremental')) return;
    if (STRATEGIES.includes(strategy))
      yield [
        `dbt has no incremental strategy ${strategy} for ${adapterType(project.settings)}.`,
        `Use one of ${offered.join(', ')}.`,
        true,
      ];
    else if (!mayDefine(project, `get_incremental_${strategy.replaceAll('+', '_')}_sql`))
      yield [`There is no incremental strategy named ${strategy}.`, SPELLING, true];
    return;
  }
  if (byPartition.includes(strategy) && !config.partition_by)
    yield [`The strategy ${strategy} needs partition_by.`, 'Set partition_by in its config.'];
  if (strategy !== 'microbatch' || mayDefine(project, 'get_incremental_microbatch_sql')) return;
  const { batch_size: size, begin, lookback = null, concurrent_batches: concurrent = null } = config;
  if (size && !['hour', 'day', 'month', 'year'].includes(textOf(size) ?? ''))
    yield ['Its batch_size is not one that dbt knows.', 'Use hour, day, month or year.'];
  if (begin && (typeof begin !== 'string' || !/^\d{4}-?\d\d-?\d\d/.test(begin)))
    yield ['Its begin is not a date.', 'Write it as in "2030-01-31".'];
  if (lookback !== null && !Number.isInteger(lookback)) yield ['Its lookback is not a whole number.', 'Make it one.'];
  if (concurrent !== null && typeof concurrent !== 'boolean')
    yield ['Its concurrent_batches is neither true nor false.', 'Set it to true or false.'];
  if (microbatchNeedsKey && !config.unique_key)
    yield [`The strategy microbatch needs unique_key on ${dialect}.`, 'Set unique_key in its config.', true];
}

function* modelRefusals(node: Node): Generator<Refusal> {
  const { config, project } = node;
  const { dialect } = project.settings;
  const materialized = materializationOf(node);
  const { adapter } = DIALECT[dialect];
  const offered = [...MATERIALIZATIONS, ...adapter.materializations];
  if (!offered.includes(materialized)) {
    if (!mayDefine(project, `materialization_${materialized}`))
      yield [`There is no materialisation named ${materialized} for ${adapterType(project.settings)}.`, SPELLING, true];
  } else if (materialized === 'dynamic_table' && !mayDefine(project, 'materialization_dynamic_table')) {
    const required = ['snowflake_warehouse', ...(config.scheduler === undefined ? ['target_lag'] : [])];
    for (const key of required.filter((each) => !config[each]))
      yield [`A dynamic table needs the setting ${key}.`, `Set ${key} in its config.`];
  }
  if (materialized === 'incremental') yield* incrementalRefusals(node);
  if (materialized === 'incremental' && adapter.hiveTables === 'by-default') yield* tableTypeRefusals(node);
  if (adapter.partitionsByField && config.partition_by && ['table', 'incremental'].includes(materialized)) {
    if (!isData(config.partition_by) || !config.partition_by.field)
      yield ['Its partition_by names no field.', 'Make it a mapping with field and data_type.'];
  }
  if (config.access === 'public' && isEphemeral(node))
    yield ['An ephemeral model cannot be public.', 'Make it a view, or protected.'];
}

function* snapshotRefusals({ config, project }: Node): Generator<Refusal> {
  const strategy = textOf(config.strategy);
  const isCustom = strategy && strategy !== 'timestamp' && strategy !== 'check';
  if (mayDefine(project, 'materialization_snapshot')) return;
  if (isCustom && !mayDefine(project, `snapshot_${strategy.slice(strategy.lastIndexOf('.') + 1)}_strategy`))
    yield [`There is no snapshot strategy named ${strategy}.`, 'Use timestamp or check.', true];
  const { hard_deletes: deletes, invalidate_hard_deletes: invalidates } = config;
  if (deletes && !['ignore', 'invalidate', 'new_record'].includes(textOf(deletes) ?? ''))
    yield ['Its hard_deletes is not one that dbt knows.', 'Use ignore, invalidate or new_record.'];
  if (deletes && invalidates !== undefined && invalidates !== null)
    yield ['It sets both hard_deletes and invalidate_hard_deletes.', 'Remove invalidate_hard_deletes.'];
}

function* refusals(node: Node): Generator<Refusal> {
  const { config, project, kind } = node;
  const group = textOf(config.group);
  if (group && !mayHaveGroup(project, group)) yield [`There is no group named ${group}.`, SPELLING];
  if (node.name.includes(' ') && !allowsSpaces(project)) yield ['Its name has a space in it.', 'Rename it.'];
  if (kind === 'model') yield* modelRefusals(node);
  if (kind === 'snapshot') yield* snapshotRefusals(node);
}

export function configFaults(node: Node): Problem[] {
  const isCertain =
    !node.parseFailure && !node.parseGuessed && node.problems.length + node.project.unreadProperties.length === 0;
  const refused = isCertain ? [...refusals(node)] : [];
  const { settings } = node.project;
  return [
    ...configTypeFaults(node).own,
    ...refused.map(([message, fix, byAdapter]) => {
      const fault: Problem = { ...node.location, severity: 'fault', code: 'invalid-config', message, fix };
      return byAdapter && !knowsAdapter(settings) ? doubted(fault, adapterType(settings)) : fault;
    }),
  ];
}
