/** Edits to what keeps its table between runs: incremental models, snapshots and seeds. */
import { ON_SCHEMA_CHANGE, STRATEGIES, addModel, ref } from '../generate.mjs';
import { anyModel, isPlain, need, other, renameKey, replace } from './tools.mjs';

const fact = ({ models }) => need(models.fct_orders);
const batches = ({ models }) => need(models.order_batches);
const listed = (node) => need(node.columns && !node.columns['*'] && node);

export const incremental = {
  'add a column': (project) => (fact(project).columns.doubled = 'amount * 2'),
  'add a column and read it': (project) => {
    fact(project).columns.doubled = 'amount * 2';
    project.models.fct_summary.columns.doubled = 'sum(doubled)';
  },
  'add a column, read it and append it': (project, random) => {
    incremental['add a column and read it'](project);
    fact(project).config.on_schema_change = random.pick(['append_new_columns', 'sync_all_columns']);
  },
  'add a column and filter this by it': (project) => {
    fact(project).columns.loaded_at = 'updated_at';
    replace(fact(project), 'incremental', 'max(updated_at)', 'max(t.loaded_at)');
    replace(fact(project), 'incremental', '{{ this }}', '{{ this }} as t');
  },
  'drop a column': (project, random) =>
    delete listed(fact(project)).columns[random.pick(['customer_id', 'ordered_at', 'order_id'])],
  'drop a column and its reader': (project) => {
    delete listed(fact(project)).columns.amount;
    project.models.fct_summary.columns.booked = 'count(*)';
  },
  'rename a column and its reader': (project) => {
    renameKey(listed(fact(project)), 'columns', 'amount', 'value_usd');
    project.models.fct_summary.columns.booked = 'sum(value_usd)';
  },
  'retype a column': (project, random) => {
    listed(fact(project)).columns.customer_id = random.pick(['customer_id::bigint', "'c' || customer_id"]);
  },
  'change the strategy': (project, random) => {
    const { config } = fact(project);
    config.incremental_strategy = other(random, STRATEGIES, config.incremental_strategy);
  },
  'use a strategy that the adapter lacks': (project, random) => {
    fact(project).config.incremental_strategy = random.pick(['insert_overwrite', 'upsert']);
  },
  'change the unique key': (project, random) => {
    fact(project).config.unique_key = random.pick([undefined, 'customer_id', ['order_id', 'status'], ['order_id']]);
  },
  'name a missing unique key': (project) => (fact(project).config.unique_key = 'order_key'),
  'change on_schema_change': (project, random) => {
    const { config } = fact(project);
    config.on_schema_change = other(random, [...ON_SCHEMA_CHANGE, 'append'], config.on_schema_change);
  },
  'change the incremental filter': (project, random) => {
    fact(project).incremental = random.pick([
      undefined,
      'ordered_at > (select max(ordered_at) from {{ this }})',
      'updated_at > (select max(updated_at) - interval 30 day from {{ this }})',
      'order_id not in (select order_id from {{ this }})',
    ]);
  },
  'break the incremental filter': (project) => replace(fact(project), 'incremental', /^updated_at/, 'synced_at'),
  'add incremental predicates': (project, random) => {
    fact(project).config.incremental_predicates = [
      random.pick(["DBT_INTERNAL_DEST.ordered_at >= '2024-02-01'", '1 = 0']),
    ];
  },
  'limit the merged columns': (project, random) => {
    const { config } = fact(project);
    need(config.incremental_strategy === 'merge');
    config[random.pick(['merge_update_columns', 'merge_exclude_columns'])] = [random.pick(['amount', 'status'])];
  },
  'set full_refresh': (project) => (fact(project).config.full_refresh = fact(project).config.full_refresh === false),
  'make it a table': (project) => (fact(project).config.materialized = 'table'),
  'make a model incremental': ({ models }, random) =>
    Object.assign(models.orders.config, {
      materialized: 'incremental',
      unique_key: random.pick([undefined, 'order_id']),
    }),
  'microbatch: change event_time': (project, random) => {
    batches(project).config.event_time = random.pick(['updated_at', 'happened_at', undefined]);
  },
  "microbatch: change a parent's event_time": (project, random) => {
    batches(project);
    project.models.stg_orders.config.event_time = random.pick(['updated_at', 'happened_at', undefined]);
  },
  'microbatch: change the batches': (project, random) =>
    Object.assign(
      batches(project).config,
      random.pick([{ batch_size: 'year' }, { batch_size: 'week' }, { lookback: 3 }, { begin: undefined }]),
    ),
  'microbatch: opt out of the filter': (project) => replace(batches(project), 'from', ') }}', ').render() }}'),
  'microbatch: add a column': (project) => (batches(project).columns.channel = 'channel'),
};

const history = ({ snapshots }) => need(snapshots.customer_history);
const query = (project) => need(history(project).columns && history(project));
const configure =
  (...choices) =>
  (project, random) =>
    Object.assign(history(project).config, random.pick(choices));

export const snapshots = {
  'change the strategy': (project) => {
    const { config } = history(project);
    const timestamp = { strategy: 'timestamp', updated_at: 'updated_at', check_cols: undefined };
    const check = { strategy: 'check', updated_at: undefined, check_cols: ['tier'] };
    Object.assign(config, config.strategy === 'check' ? timestamp : check);
  },
  'change check_cols': (project, random) => {
    need(history(project).config.check_cols);
    history(project).config.check_cols = random.pick(['all', ['country_code'], ['tier', 'updated_at']]);
  },
  'name a missing column in config': (project, random) => {
    const { config } = history(project);
    const key = random.pick(['unique_key', config.check_cols ? 'check_cols' : 'updated_at']);
    config[key] = key === 'check_cols' ? ['segment'] : 'segment';
  },
  'leave out required config': configure({ unique_key: undefined }, { strategy: undefined }),
  'change the unique key': configure({ unique_key: ['customer_id', 'tier'] }, { unique_key: ['customer_id'] }),
  'change hard_deletes': configure(...['ignore', 'invalidate', 'new_record'].map((mode) => ({ hard_deletes: mode }))),
  'set dbt_valid_to_current': configure({ dbt_valid_to_current: "cast('9999-12-31' as timestamp)" }),
  'rename a meta column': configure(
    { snapshot_meta_column_names: { dbt_valid_to: 'valid_to' } },
    { snapshot_meta_column_names: { dbt_updated_at: 'changed_at' } },
  ),
  'move it': configure({ schema: 'archive' }, { alias: 'customers_scd' }),
  'tag it': configure({ tags: ['nightly'] }),
  'add a column': (project) => (query(project).columns.initial = 'left(customer_name, 1)'),
  'drop a column': (project) => delete listed(query(project)).columns.country_code,
  'rename a column': (project) => renameKey(listed(query(project)), 'columns', 'country_code', 'country'),
  'add a filter': (project) => query(project).where.push("tier <> 'platinum'"),
  'move from a block to YAML': (project) => (query(project).relation = "ref('stg_customers')"),
};

const countries = ({ seeds }) => need(seeds.countries);

export const seeds = {
  'change a value': (project, random) => {
    const [column, value] = random.pick([
      [1, 'EMEA'],
      [1, ''],
      [1, 'Europe '],
      [2, '19.5'],
      [2, 'n/a'],
      [3, '49'],
    ]);
    countries(project).rows[1][column] = value;
  },
  'add a row': (project, random) => countries(project).rows.push([random.pick(['JP', 'DE']), 'Asia', '10', '081']),
  'drop a row': (project) => countries(project).rows.pop(),
  'add a row of the wrong length': (project) => countries(project).rows.push(['JP', 'Asia', 'East', '10', '081']),
  'reorder rows': (project) => countries(project).rows.reverse(),
  'add a column': (project) => {
    countries(project).header.push('currency');
    for (const row of countries(project).rows) row.push('EUR');
  },
  'drop a column and its reader': (project) => {
    for (const row of [countries(project).header, ...countries(project).rows]) row.pop();
    delete project.models.customer_regions.columns.dial;
    countries(project).config.column_types = undefined;
  },
  'rename a column': (project) => (countries(project).header[1] = 'area'),
  'reorder columns': (project) => {
    for (const row of [countries(project).header, ...countries(project).rows]) row.splice(0, 2, row[1], row[0]);
  },
  'change column_types': (project, random) => {
    const { config } = countries(project);
    config.column_types = random.pick([{ dial: 'integer' }, { dial: 'varchar' }, { vat: 'double' }]);
    config.full_refresh = random.pick([undefined, true]);
  },
  'change the delimiter': (project, random) => {
    countries(project).config.delimiter = ';';
    countries(project).delimiter = random.pick([',', ';']);
  },
  'change quoting or line ends': (project, random) => {
    if (random.chance(0.5)) countries(project).newline = '\r\n';
    else for (const row of countries(project).rows) row[1] = `"${row[1]}"`;
  },
  'add a seed': (project, random) => {
    project.seeds.tiers = { header: ['label', 'weight'], rows: [['gold', '3']], config: {} };
    if (random.chance(0.5)) addModel(project, random, 'tier_weights', { columns: { '*': '*' }, from: ref('tiers') });
  },
  "add a seed with a model's name": (project, random) => {
    project.seeds[anyModel(project, random, isPlain).name] = { header: ['id'], rows: [['1']], config: {} };
  },
};
