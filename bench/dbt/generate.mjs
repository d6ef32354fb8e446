/** A small dbt project, as data that edits can change: four core models, and a few features drawn by chance. */
import { SOURCE_COLUMNS } from './data.mjs';

export const ref = (name) => `{{ ref('${name}') }}`;
export const source = (name) => `{{ source('raw', '${name}') }}`;
/** Columns that are passed on as they are. */
export const passed = (...columns) => Object.fromEntries(columns.map((sql) => [sql.replace(/^\w+\./, ''), sql]));

export const STRATEGIES = ['append', 'delete+insert', 'merge'];
export const ON_SCHEMA_CHANGE = [undefined, 'ignore', 'fail', 'append_new_columns', 'sync_all_columns'];
const ORDER_COLUMNS = ['order_id', 'customer_id', 'amount', 'status', 'ordered_at', 'updated_at'];

export function addModel(project, random, name, model) {
  return (project.models[name] = {
    folder: 'marts',
    config: { materialized: random.pick([undefined, 'view', 'table']) },
    configIn: random.pick(['file', 'file', 'properties', 'project']),
    wrap: random.pick([undefined, undefined, 'final']),
    where: [],
    properties: {},
    columnProperties: {},
    ...model,
  });
}

export function addTest(model, column, test) {
  ((model.columnProperties[column] ??= {}).data_tests ??= []).push(test);
}

export function addHook(holder, key, ...statements) {
  holder[key] = [...(holder[key] ?? []), ...statements];
}

function core(project, random) {
  const staging = () => ({
    folder: 'staging',
    config: { materialized: random.pick([undefined, 'view', 'table', 'ephemeral']) },
  });
  addModel(project, random, 'stg_orders', {
    ...staging(),
    columns: {
      order_id: 'id',
      customer_id: 'cust_id',
      amount: 'cast(amt as decimal(12, 2))',
      discount: 'coalesce(disc, 0)',
      status: 'lower(state)',
      channel: 'chan',
      ordered_at: 'cast(created_ts as timestamp)',
      updated_at: 'modified_ts',
    },
    from: source('orders'),
  });
  addModel(project, random, 'stg_customers', {
    ...staging(),
    columns: {
      customer_id: 'id',
      customer_name: 'trim(full_name)',
      country_code: 'country',
      tier: 'plan',
      updated_at: 'modified_ts',
    },
    from: source('customers'),
  });
  addModel(project, random, 'orders', {
    columns: {
      ...passed('o.order_id', 'o.customer_id', 'o.status', 'o.amount', 'c.tier'),
      net: 'o.amount - o.discount',
      size_band: "case when o.amount >= 100 then 'large' when o.amount >= 40 then 'medium' else 'small' end",
    },
    from: `${ref('stg_orders')} as o\n${random.pick(['left', 'inner'])} join ${ref('stg_customers')} as c on o.customer_id = c.customer_id`,
    where: random.pick([[], ['o.amount > 10'], ['o.amount > 10', "o.channel <> 'phone'"]]),
  });
  addModel(project, random, 'revenue', {
    columns: { tier: 'tier', order_count: 'count(*)', total_net: 'sum(net)', largest: 'max(amount)' },
    from: ref('orders'),
    group: random.pick(['1', 'tier']),
  });
}

function incremental(project, random) {
  const strategy = random.pick([undefined, ...STRATEGIES]);
  addModel(project, random, 'fct_orders', {
    config: {
      materialized: 'incremental',
      incremental_strategy: strategy,
      unique_key: strategy === 'append' ? undefined : 'order_id',
      on_schema_change: random.pick(ON_SCHEMA_CHANGE),
      full_refresh: random.chance(0.2) ? false : undefined,
    },
    columns: random.chance(0.3) ? { '*': '*' } : passed(...ORDER_COLUMNS),
    from: ref('stg_orders'),
    incremental: 'updated_at > (select max(updated_at) from {{ this }})',
  });
  addModel(project, random, 'fct_summary', {
    columns: { status: 'status', booked: 'sum(amount)' },
    from: ref('fct_orders'),
    group: '1',
  });
}

function microbatch(project, random) {
  const parent = project.models.stg_orders.config;
  parent.event_time = 'ordered_at';
  if (parent.materialized === 'ephemeral') parent.materialized = 'view';
  addModel(project, random, 'order_batches', {
    config: {
      materialized: 'incremental',
      incremental_strategy: 'microbatch',
      event_time: 'ordered_at',
      begin: '2024-01-01',
      batch_size: 'month',
      on_schema_change: random.pick(ON_SCHEMA_CHANGE),
    },
    columns: passed(...ORDER_COLUMNS),
    from: ref('stg_orders'),
  });
}

function snapshot(project, random) {
  const strategy = random.pick([
    { strategy: 'timestamp', updated_at: 'updated_at' },
    { strategy: 'check', check_cols: random.pick(['all', ['tier'], ['tier', 'country_code']]) },
  ]);
  const hardDeletes = random.pick([undefined, undefined, 'invalidate', 'new_record']);
  const columns = passed('customer_id', 'country_code', 'tier', 'updated_at');
  project.snapshots.customer_history = {
    config: { schema: 'history', unique_key: 'customer_id', ...strategy, hard_deletes: hardDeletes },
    ...(random.chance(0.3)
      ? { relation: "ref('stg_customers')" }
      : { columns: random.chance(0.3) ? { '*': '*' } : columns, from: ref('stg_customers'), where: [] }),
  };
  addModel(project, random, 'current_customers', {
    columns: passed('customer_id', 'tier', 'dbt_valid_from'),
    from: ref('customer_history'),
    where: ['dbt_valid_to is null'],
  });
}

function seed(project, random) {
  project.seeds.countries = {
    header: ['iso', 'region', 'vat', 'dial'],
    rows: [
      ['US', 'Americas', '0', '001'],
      ['DE', 'Europe', '19', '049'],
      ['FR', 'Europe', '20', '033'],
    ],
    config: { column_types: random.pick([undefined, { dial: 'varchar' }]) },
    configIn: random.pick(['properties', 'project']),
  };
  addModel(project, random, 'customer_regions', {
    columns: passed('c.customer_id', 'k.region', 'k.vat', 'k.dial'),
    from: `${ref('stg_customers')} as c\nleft join ${ref('countries')} as k on c.country_code = k.iso`,
  });
}

function auditSchema({ settings }) {
  settings['on-run-start'] ??= ['create schema if not exists audit'];
}

function logHook(project, random) {
  auditSchema(project);
  addHook(project.settings, 'on-run-start', 'create table if not exists audit.order_log (n bigint, total double)');
  const { config } = project.models.orders;
  config.materialized = 'table';
  addHook(config, 'post_hook', 'insert into audit.order_log select count(*), sum(net) from {{ this }}');
  if (random.chance(0.6)) addHook(config, 'post_hook', "delete from {{ this }} where status = 'test'");
}

function exportHook(project, random) {
  auditSchema(project);
  project.macros.export_table = {
    parameters: '',
    body: `{% set meta = config.get('meta') or {} %}
  create or replace table audit.{{ this.name }}_export as
  select {{ meta.get('export_columns', ['*']) | join(', ') }} from {{ this }} where order_count > 0`,
  };
  const { config } = project.models.revenue;
  config.meta = { owner: 'finance', export_columns: ['tier', 'total_net'] };
  addHook(config, 'post_hook', '{{ export_table() }}');
  if (!random.chance(0.5)) return;
  const create = 'create table if not exists audit.revenue_archive as select * from {{ this }} limit 0';
  addHook(config, 'post_hook', create, 'insert into audit.revenue_archive select * from {{ this }}');
}

function runHooks(project) {
  auditSchema(project);
  const { settings, models } = project;
  addHook(settings, 'on-run-start', 'create or replace macro audit.with_tax(x) as x * 1.2');
  models.orders.columns.gross = 'audit.with_tax(o.amount)';
  const totals = 'select max(largest) as top from {{ target.schema }}.revenue';
  addHook(settings, 'on-run-end', `create or replace table audit.totals as ${totals}`);
}

function macros({ macros, models }, random) {
  macros.net_amount = { parameters: 'gross, off, digits=1', body: 'round({{ gross }} - {{ off }}, {{ digits }})' };
  models.orders.columns.net = "{{ net_amount('o.amount', 'o.discount') }}";
  macros.clean = { parameters: 'text', body: "{{ return(adapter.dispatch('clean')(text)) }}" };
  macros.default__clean = { parameters: 'text', body: 'lower({{ text }})', file: 'clean' };
  if (random.chance(0.5)) macros.duckdb__clean = { parameters: 'text', body: 'lower(trim({{ text }}))', file: 'clean' };
  macros.snowflake__clean = { parameters: 'text', body: 'lower({{ text }}::string)', file: 'clean' };
  models.stg_orders.columns.status = "{{ clean('state') }}";
}

function vars({ settings, models }, random) {
  const values = { min_amount: 20, statuses: ['placed', 'shipped'], skip_tests: random.chance(0.5), unused: 1 };
  settings.vars = random.chance(0.3) ? { shop: values } : values;
  models.orders.where.push(
    `o.amount >= {{ var('min_amount'${random.pick(['', ', 5'])}) }}`,
    "{% if var('skip_tests') %}o.status <> 'test'{% else %}o.order_id > 0{% endif %}",
    "o.discount < {{ var('max_discount', 10) }}",
    "{% if target.name == 'dev' %}o.order_id < 10{% else %}o.order_id < 1000{% endif %}",
  );
  models.revenue.columns['*statuses'] =
    "{% for s in var('statuses') %}count(case when status = '{{ s }}' then 1 end) as {{ s }}_count{{ ', ' if not loop.last }}{% endfor %}";
}

function contract(project, random) {
  addModel(project, random, 'dim_customers', {
    config: {
      ...random.pick([
        { materialized: 'table' },
        { materialized: 'view' },
        { materialized: 'incremental', unique_key: 'customer_id', on_schema_change: 'append_new_columns' },
      ]),
      contract: { enforced: true },
    },
    columns: { customer_id: 'cast(customer_id as integer)', ...passed('customer_name', 'tier') },
    from: ref('stg_customers'),
    columnProperties: {
      customer_id: { data_type: 'integer' },
      customer_name: { data_type: 'varchar' },
      tier: { data_type: 'varchar' },
    },
  });
}

function versions(project, random) {
  const shared = () => ({ from: ref('stg_customers'), configIn: 'file' });
  addModel(project, random, 'accounts_v1', { ...shared(), columns: passed('customer_id', 'tier', 'country_code') });
  addModel(project, random, 'accounts_v2', {
    ...shared(),
    columns: { customer_id: 'customer_id', tier: "coalesce(tier, 'none')" },
  });
  project.versioned = { name: 'accounts', latest_version: 1, versions: [{ v: 1 }, { v: 2 }] };
  addModel(project, random, 'account_list', {
    columns: passed('customer_id', random.pick(['tier', 'country_code'])),
    from: random.pick([ref('accounts'), "{{ ref('accounts', v=1) }}"]),
  });
}

function genericTests({ models, files }, random) {
  addTest(models.orders, 'order_id', random.pick(['unique', 'not_null']));
  addTest(models.orders, 'size_band', { accepted_values: { arguments: { values: ['small', 'medium', 'large'] } } });
  files['tests/generic/at_least.sql'] = `{% test at_least(model, column_name, floor) %}
select * from {{ model }} where {{ column_name }} < {{ floor }}
{% endtest %}\n`;
  addTest(models.revenue, 'order_count', { at_least: { arguments: { floor: 1 } } });
}

function singularTest({ files }) {
  files['tests/no_huge_orders.sql'] = `select tier from ${ref('revenue')} where largest > 100000\n`;
}

function unitTest({ properties }) {
  const rows = [10, 20].map((amount) => ({ tier: 'gold', amount, net: amount }));
  properties.unit_tests = [
    {
      name: 'counts_each_tier',
      model: 'revenue',
      given: [{ input: "ref('orders')", rows }],
      expect: { rows: [{ tier: 'gold', order_count: 2 }] },
    },
  ];
}

function union(project, random) {
  addModel(project, random, 'web_orders', {
    columns: passed('order_id', 'customer_id', 'amount'),
    from: ref('stg_orders'),
    where: ["channel = 'web'"],
  });
  addModel(project, random, 'all_orders', {
    columns: { '*': '*' },
    from: ref('web_orders'),
    tail: `union all\nselect order_id, customer_id, amount from ${ref('orders')}`,
  });
}

function windows(project, random) {
  addModel(project, random, 'latest_orders', {
    columns: {
      ...passed('customer_id', 'order_id'),
      running: 'sum(amount) over (partition by customer_id order by order_id)',
    },
    from: ref('stg_orders'),
    tail: 'qualify row_number() over (partition by customer_id order by ordered_at desc, order_id) = 1',
  });
}

function docs({ models, files }) {
  files['models/docs.md'] = '{% docs orders %}\nOne row for each order.\n{% enddocs %}\n';
  models.orders.properties.description = "{{ doc('orders') }}";
}

const FEATURES = [
  [incremental, 0.5],
  [microbatch, 0.2],
  [snapshot, 0.35],
  [seed, 0.35],
  [logHook, 0.3],
  [exportHook, 0.3],
  [runHooks, 0.25],
  [macros, 0.4],
  [vars, 0.4],
  [contract, 0.25],
  [versions, 0.2],
  [genericTests, 0.3],
  [singularTest, 0.25],
  [unitTest, 0.25],
  [union, 0.2],
  [windows, 0.2],
  [docs, 0.3],
];

export function generateProject(random, { everything = false } = {}) {
  const declared = random.chance(0.5);
  const tables = Object.entries(SOURCE_COLUMNS).map(([name, types]) => ({
    name,
    columns: declared ? Object.entries(types).map(([name, type]) => ({ name, data_type: type })) : undefined,
  }));
  const project = {
    settings: {
      name: 'shop',
      version: '1.0.0',
      profile: 'shop',
      models: { shop: { marts: { '+materialized': random.pick(['view', 'table']) } } },
    },
    source: { name: 'raw', schema: 'raw', tables },
    propertiesFile: 'models/schema.yml',
    properties: {},
    models: {},
    seeds: {},
    snapshots: {},
    macros: {},
    files: {},
  };
  core(project, random);
  for (const [add, share] of FEATURES) if (random.chance(share) || everything) add(project, random);
  return project;
}
