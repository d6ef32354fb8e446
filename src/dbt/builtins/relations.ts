import { macro, type Builtin } from './builtin.js';

const SUFFIXED = "base_relation.incorporate(path={'identifier': base_relation.identifier ~ suffix}";

/** Sends SQL that changes the warehouse and answers nothing. The host decides what running it means. */
function command(signature: string, sql: string): Builtin {
  return { signature, default: `{% call statement('${signature.replace(/\(.*/, '')}') %}${sql}{% endcall %}` };
}

/** A setting of the model, or else the command-line flag. */
function settingOrFlag(name: string): string {
  return macro(
    `should_${name}()`,
    `{% set setting = config.get('${name}') %}{{ return(flags.${name.toUpperCase()} if setting is none else setting) }}`,
  );
}

export const RELATIONS: readonly Builtin[] = [
  {
    signature: 'get_columns_in_relation(relation)',
    default: '{{ return(adapter.get_columns_in_relation(relation)) }}',
  },
  {
    signature: 'get_empty_subquery_sql(select_sql, select_sql_header=none)',
    default: "{{ select_sql_header or '' }} select * from (\n{{ select_sql }}\n) as __dbt_sbq where false limit 0",
  },
  {
    signature: 'get_columns_in_query(select_sql)',
    default:
      "{{ return(adapter.get_column_schema_from_query(get_empty_subquery_sql(select_sql)) | map(attribute='name') | list) }}",
  },
  { signature: "make_temp_relation(base_relation, suffix='__dbt_tmp')", default: `{{ return(${SUFFIXED})) }}` },
  { signature: "make_intermediate_relation(base_relation, suffix='__dbt_tmp')", default: `{{ return(${SUFFIXED})) }}` },
  {
    signature: "make_backup_relation(base_relation, backup_relation_type, suffix='__dbt_backup')",
    default: `{{ return(${SUFFIXED}, type=backup_relation_type)) }}`,
  },
  {
    signature: 'get_or_create_relation(database, schema, identifier, type)',
    default: `{% set found = adapter.get_relation(database=database, schema=schema, identifier=identifier) %}
      {{ return((true, found) if found else (false, api.Relation.create(database=database, schema=schema, identifier=identifier, type=type))) }}`,
  },
  { signature: 'information_schema_name(database)', default: "{{ database ~ '.' if database }}INFORMATION_SCHEMA" },
  {
    signature: 'create_table_as(temporary, relation, compiled_code)',
    default: "create {{ 'temporary ' if temporary }}table {{ relation }} as (\n{{ compiled_code }}\n);",
  },
  {
    signature: 'get_create_table_as_sql(temporary, relation, sql)',
    default: '{{ create_table_as(temporary, relation, sql) }}',
  },
  { signature: 'create_view_as(relation, sql)', default: 'create view {{ relation }} as (\n{{ sql }}\n);' },
  command('create_schema(relation)', 'create schema if not exists {{ relation.without_identifier() }}'),
  command('drop_schema(relation)', 'drop schema if exists {{ relation.without_identifier() }} cascade'),
  command('drop_relation(relation)', 'drop {{ relation.type }} if exists {{ relation }} cascade'),
  command('truncate_relation(relation)', 'truncate table {{ relation }}'),
  {
    signature: 'get_where_subquery(relation)',
    default: `{% set condition = config.get('where') %}
      {{ return('(select * from ' ~ relation ~ ' where ' ~ condition ~ ') dbt_subquery' if condition else relation) }}`,
  },
];

export const RELATION_HELPERS = [
  settingOrFlag('full_refresh'),
  settingOrFlag('store_failures'),
  macro('load_cached_relation(relation)', '{{ return(load_relation(relation)) }}'),
  macro(
    'drop_relation_if_exists(relation)',
    '{% if relation is not none %}{% do adapter.drop_relation(relation) %}{% endif %}',
  ),
  macro(
    'get_column_schema_from_query(select_sql, select_sql_header=none)',
    '{{ return(adapter.get_column_schema_from_query(get_empty_subquery_sql(select_sql, select_sql_header))) }}',
  ),
  macro(
    'get_quoted_csv(column_names)',
    "{% for name in column_names %}{{ ', ' if not loop.first }}{{ adapter.quote(name) }}{% endfor %}",
  ),
  macro(
    'sql_convert_columns_in_relation(table)',
    '{% set columns = [] %}{% for row in table %}{% do columns.append(api.Column(*row)) %}{% endfor %}{{ return(columns) }}',
  ),
  macro('make_hook_config(sql, inside_transaction)', "{{ return({'sql': sql, 'transaction': inside_transaction}) }}"),
  macro('in_transaction(sql)', '{{ return(make_hook_config(sql, true)) }}'),
  ...['before_begin', 'after_commit'].map((name) =>
    macro(`${name}(sql)`, '{{ return(make_hook_config(sql, false)) }}'),
  ),
  macro('set_sql_header(config)', "{% do config.set('sql_header', caller()) %}"),
];
