import type { Access, Build } from '../../estate/index.js';
import { hooksOf } from '../passes/hooks.js';
import { materializationOf } from '../passes/node-facts.js';
import { dataOf, entriesOf, field, flagOf, recordsOf, textOf, textsOf } from '../project/data.js';
import { isEphemeral, type Node } from '../project/node.js';
import { contractOf } from './contract.js';
import { hasContract } from './declared-columns.js';
import { machineryOf } from './machinery.js';

/** Settings that change what a table holds, beyond those that `Build` names. */
const DATA_CONFIG = `merge_update_columns merge_exclude_columns incremental_predicates predicates event_time batch_size
  begin lookback sql_header partition_by partitions hard_deletes invalidate_hard_deletes dbt_valid_to_current
  row_access_policy`.split(/\s+/);

const RUN_CONFIG = `cluster_by automatic_clustering snowflake_warehouse transient secure target_lag refresh_mode
  sort dist indexes liquid_clustered_by zorder`.split(/\s+/);

function settingsIn({ config }: Node, keys: readonly string[]): Record<string, string> {
  const present = keys.filter((key) => (config[key] ?? null) !== null);
  return Object.fromEntries(present.map((key) => [key, JSON.stringify(config[key])]));
}

function snapshotSettings({ config }: Node): Build['snapshot'] {
  const strategy = textOf(config.strategy) ?? '';
  const checked = config.check_cols === 'all' ? ['*'] : textsOf(config.check_cols);
  const added = ['dbt_scd_id', 'dbt_updated_at', 'dbt_valid_from', 'dbt_valid_to'];
  if (config.hard_deletes === 'new_record') added.push('dbt_is_deleted');
  const renamed = dataOf(config.snapshot_meta_column_names);
  return {
    strategy,
    compared: [...(strategy === 'timestamp' ? [] : checked), ...textsOf(config.updated_at)],
    metaColumns: added.map((name) => textOf(field(renamed, name)) ?? name),
  };
}

/** `writes` are the statements that its template runs for itself. They come before the query, as a pre-hook does. */
export function buildOf(node: Node, writes: readonly string[] = []): Build {
  const { config } = node;
  const [incrementalStrategy, onSchemaChange] = [textOf(config.incremental_strategy), textOf(config.on_schema_change)];
  const fullRefresh = flagOf(config.full_refresh);
  const runConfig = settingsIn(node, RUN_CONFIG);
  const build = {
    materialized: materializationOf(node),
    ...(incrementalStrategy && { incrementalStrategy }),
    uniqueKey: textsOf(config.unique_key),
    ...(onSchemaChange && { onSchemaChange }),
    ...(fullRefresh !== undefined && { fullRefresh }),
    preHooks: [...writes, ...hooksOf(node, 'pre-hook')],
    postHooks: hooksOf(node, 'post-hook'),
    ...(node.kind === 'snapshot' && { snapshot: snapshotSettings(node) }),
    dataConfig: settingsIn(node, node.kind === 'seed' ? [] : DATA_CONFIG),
    ...(Object.keys(runConfig).length > 0 && { runConfig }),
    ...(hasContract(node) && { contract: contractOf(node) }),
  };
  return { ...build, machinery: machineryOf(node, build) };
}

export function accessOf(node: Node): Access | undefined {
  const { grants, grant_access_to: datasets, copy_grants: copies } = node.config;
  if (isEphemeral(node) || node.kind === 'source' || [grants, datasets, copies].every((setting) => !setting))
    return undefined;
  const privileges = entriesOf(grants).map(([privilege, to]) => [privilege.toLowerCase(), textsOf(to)] as const);
  const granted = [
    ...privileges.flatMap(([privilege, to]) => to.map((grantee) => `${privilege} to ${grantee}`)),
    ...recordsOf(datasets).map(
      ({ database, project, dataset }) => `access to ${textOf(project ?? database)}.${textOf(dataset)}`,
    ),
  ];
  return { grants: [...new Set(granted)].sort(), managed: privileges.length > 0, copied: flagOf(copies) === true };
}

/** Settings that describe a node, and do not shape it. */
const DESCRIPTIVE = new Set([
  'tags',
  'meta',
  'docs',
  'description',
  'group',
  'access',
  'persist_docs',
  'freshness',
  'loaded_at_field',
]);

export const isDescriptive = (key: string): boolean => DESCRIPTIVE.has(key);

/** The config that counts towards a node's digest, in a fixed order. */
export function shapingConfig({ config }: Node): [string, unknown][] {
  return Object.entries(config)
    .filter(([key]) => !isDescriptive(key))
    .sort(([a], [b]) => (a < b ? -1 : 1));
}
