/** Edits to hooks, macros and vars. */
import { addHook } from '../generate.mjs';
import { anyModel, need, renameKey, replace, replaceAll } from './tools.mjs';

const hooked = ({ models }, name) => need(models[name].config.post_hook && models[name].config);

function hookOnTable(...statements) {
  return ({ models: { orders } }, random) => {
    need((orders.config.materialized ?? 'table') === 'table');
    addHook(orders.config, 'post_hook', random.pick(statements));
  };
}

export const hooks = {
  'add a hook that writes its model': hookOnTable(
    "update {{ this }} set net = 0 where status = 'returned'",
    'delete from {{ this }} where amount < 60',
    'alter table {{ this }} drop column size_band',
  ),
  'add a hook that changes nothing': hookOnTable('analyze {{ this }}', 'select count(*) from {{ this }}'),
  'add a hook that fails': hookOnTable(
    'update {{ this }} set margin = 0',
    'delete {{ this }} where',
    '{{ grant_readers() }}',
  ),
  'add a hook that writes a source': ({ models }) =>
    addHook(models.orders.config, 'pre_hook', "delete from {{ source('raw', 'orders') }} where state = 'test'"),
  'add a hook that prunes stored rows': ({ models }) =>
    addHook(need(models.fct_orders).config, 'pre_hook', "delete from {{ this }} where ordered_at < '2024-02-01'"),
  'add a hook for a folder': ({ settings }, random) => {
    settings.models.shop.marts['+post-hook'] = random.pick([
      'select 1',
      'create or replace table {{ this.schema }}.{{ this.name }}_copy as select * from {{ this }}',
      'select order_id from {{ this }}',
    ]);
  },
  'add a hook at the end of the run': ({ settings }, random) =>
    addHook(
      settings,
      'on-run-end',
      random.pick([
        "delete from {{ target.schema }}.revenue where tier = 'gold'",
        'drop table if exists {{ target.schema }}.revenue',
        "{{ log('Done', info=true) }}",
      ]),
    ),
  'add a hook that changes a setting': ({ settings }, random) =>
    addHook(
      settings,
      'on-run-start',
      random.pick(["set global default_order = 'desc'", "set global default_collation = 'nocase'"]),
    ),
  'change what a hook writes': (project, random) =>
    replace(hooked(project, 'orders'), 'post_hook', 'sum(net)', random.pick(['sum(amount)', 'avg(net)'])),
  'change what a hook deletes': (project) => replace(hooked(project, 'orders'), 'post_hook', "'test'", "'returned'"),
  'reformat a hook': (project) => replace(hooked(project, 'orders'), 'post_hook', ' select ', '\n  SELECT '),
  'remove a hook': (project, random) => hooked(project, random.pick(['orders', 'revenue'])).post_hook.pop(),
  'reorder hooks': (project) => hooked(project, 'orders').post_hook.reverse(),
  'run a hook before and not after': (project) => {
    const config = hooked(project, 'orders');
    Object.assign(config, { pre_hook: config.post_hook, post_hook: undefined });
  },
  "change a hook's macro": ({ macros }) => replace(macros.export_table, 'body', '> 0', '> 4'),
  'change the meta that a hook reads': (project, random) => {
    hooked(project, 'revenue').meta.export_columns = random.pick([['tier'], ['tier', 'largest'], ['tier', 'margin']]);
  },
  'change meta that no hook reads': (project) => (hooked(project, 'revenue').meta.owner = 'sales'),
  'rename a column that a hook reads': (project, random) => {
    need(project.models.revenue.config.post_hook ?? project.settings['on-run-end']);
    renameKey(project.models.revenue, 'columns', random.pick(['total_net', 'largest']), 'figure');
  },
  'add a column to what a hook copies': (project) => {
    hooked(project, 'revenue');
    project.models.revenue.columns.smallest = 'min(amount)';
  },
  'change a function': ({ settings }, random) =>
    replace(settings, 'on-run-start', '(x) as x * 1.2', random.pick(['(x) as x * 1.25', '(x, rate) as x * rate'])),
  'change a hook at the end of the run': ({ settings }, random) =>
    replace(settings, 'on-run-end', 'max(largest)', random.pick(['min(largest)', 'max(biggest)'])),
};

const net = ({ macros }) => need(macros.net_amount);

export const macros = {
  'change a body': (project) => replace(net(project), 'body', ' - ', ' - 2 * '),
  'change a default': (project) => replace(net(project), 'parameters', 'digits=1', 'digits=0'),
  'swap parameters': (project) => replace(net(project), 'parameters', 'gross, off', 'off, gross'),
  'rename a parameter': (project) => replaceAll(net(project), /\boff\b/g, 'rebate'),
  'add an optional parameter': (project) => (net(project).parameters += ', currency=none'),
  'pass an unknown argument': (project) =>
    net(project) && replace(project.models.orders.columns, 'net', ') }}', ', scale=2) }}'),
  'rename a macro': (project) => renameKey(project, 'macros', 'net_amount', 'net_value'),
  'rename a macro and its callers': (project) => replaceAll(project, /\bnet_amount\b/g, 'net_value'),
  'move a macro to another file': (project) => (net(project).file = 'finance/money'),
  'define a macro twice': (project) => {
    project.files['macros/copy.sql'] = `{% macro net_amount(${net(project).parameters}) %}0{% endmacro %}\n`;
  },
  'extract a macro': ({ macros, models }) => {
    macros.or_zero = { parameters: 'column', body: 'coalesce({{ column }}, 0)' };
    models.stg_orders.columns.discount = "{{ or_zero('disc') }}";
  },
  'add an unused macro': ({ macros }) => (macros.cents = { parameters: 'column', body: '{{ column }} * 100' }),
  'add an unused macro that does not parse': ({ macros }, random) => {
    macros.cents = { parameters: 'column', body: random.pick(['{% if column %} 1', '{{ column * }}']) };
  },
  'change one dispatched macro': ({ macros }, random) =>
    replace(macros[`${random.pick(['default', 'duckdb', 'snowflake'])}__clean`], 'body', 'lower', 'upper'),
  "add this adapter's dispatched macro": ({ macros }) => {
    need(macros.clean && !macros.duckdb__clean);
    macros.duckdb__clean = { parameters: 'text', body: 'upper({{ text }})' };
  },
  'override how relations are named': ({ macros }, random) => {
    const [name, body] = random.pick([
      ['generate_schema_name', '{{ custom or target.schema }}'],
      ['generate_schema_name', '{{ target.schema }}_{{ custom or node.resource_type }}'],
      ['generate_alias_name', 'dbt_{{ custom or node.name }}{{ node.version or "" }}'],
    ]);
    macros[name] = { parameters: 'custom, node', body };
  },
  "override one of dbt's macros": ({ macros }, random) => {
    const [name, parameters, body] = random.pick([
      ['is_incremental', '', '{{ return(false) }}'],
      ['should_full_refresh', '', '{{ return(true) }}'],
      ['duckdb__create_view_as', 'relation, sql', 'create view {{ relation }} as select * from ({{ sql }}) limit 3'],
      ['get_create_table_as_sql', 'temporary, relation, sql', 'create table {{ relation }} as {{ sql }}'],
    ]);
    macros[name] = { parameters, body };
  },
  'run a statement from a template': ({ models }) => {
    models.orders.before = `{% if execute %}{% do run_query("delete from raw.customers where id = 2") %}{% endif %}\n`;
  },
  'raise an error from a template': (project, random) => {
    const when = random.pick(["target.name == 'prod'", "target.name == 'dev'", 'execute']);
    anyModel(project, random).model.before =
      `{% if ${when} %}{{ exceptions.raise_compiler_error('Not ready') }}{% endif %}\n`;
  },
};

const varsOf = ({ settings }) => need(settings.vars?.shop ?? settings.vars);

export const vars = {
  'change a value': (project) => (varsOf(project).min_amount = 75),
  'quote a number': (project) => (varsOf(project).min_amount = '20'),
  'flip a flag': (project, random) => {
    varsOf(project).skip_tests = random.pick([!varsOf(project).skip_tests, 'false']);
  },
  'change a list': (project, random) => {
    varsOf(project).statuses = random.pick([['placed'], ['shipped', 'placed'], ['placed', 'shipped', 'returned']]);
  },
  'remove a var': (project, random) => delete varsOf(project)[random.pick(['min_amount', 'skip_tests'])],
  'change an unused var': (project) => (varsOf(project).unused = 2),
  'set a var that had a default': (project, random) => (varsOf(project).max_discount = random.pick([3, 10])),
  'change a default': ({ models }) => replace(models.orders, 'where', /, (5|10)\) \}\}/, ', 4) }}'),
  'scope a var to the project': ({ settings }) => {
    need(settings.vars && !settings.vars.shop);
    settings.vars.shop = { min_amount: 90 };
  },
  'extract a var': ({ settings, models }) => {
    settings.vars = { ...settings.vars, large_from: 100 };
    replace(models.orders.columns, 'size_band', '100', "{{ var('large_from') }}");
  },
  "change one target's arm": ({ models }, random) =>
    replace(models.orders, 'where', random.pick([/< 10\{/, /< 1000\{/]), '< 20{'),
  'read an environment variable': ({ models }, random) =>
    replace(models.orders.columns, 'size_band', '100', `{{ env_var('DBT_LARGE', '${random.pick([100, 60])}') }}`),
};
