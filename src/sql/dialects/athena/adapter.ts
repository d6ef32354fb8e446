import * as jinja from '../macros.js';
import type { Adapter } from '../traits.js';
import { adapter as trino } from '../trino/adapter.js';

const macros: jinja.AdapterMacros = {
  ...trino.macros,
  type_string: 'VARCHAR',
  type_float: 'DOUBLE',
  type_int: 'INTEGER',
  type_numeric: 'DECIMAL(38,6)',
  split_part: jinja.SPLIT_PART,
  current_timestamp: "{{ cast_timestamp('now()') }}",
  date_spine: '{{ dbt.default__date_spine(datepart, start_date, end_date) }}',
  any_value: 'arbitrary({{ expression }})',
  array_construct: `{% if inputs %}array[${jinja.ELEMENTS}]{% else %}try_cast(array[] as array({{ data_type }})){% endif %}`,
  array_append: '{{ array }} || {{ new_element }}',
  array_concat: '{{ array_1 }} || {{ array_2 }}',
};

/** It does not inherit from dbt-trino, though most of their macros write the same SQL. */
export const adapter: Adapter = {
  ...trino,
  macros,
  helpers: {
    // An Iceberg table stores only microseconds.
    'cast_timestamp(timestamp_col)': `cast({{ timestamp_col }} as timestamp
      {%- if config.get('table_type') == 'iceberg' and config.get('materialized') not in ['view', 'ephemeral'] %}(6){% endif %})`,
    'end_of_time()': "{{ return(adapter.dispatch('end_of_time')()) }}",
    'athena__end_of_time()': "cast('9999-01-01' as timestamp)",
  },
  typeLabels: { STRING: 'VARCHAR', TEXT: 'VARCHAR' },
  materializations: [],
  layoutSettings: ['partitioned_by', 'bucketed_by'],
  hiveTables: 'by-default',
  allowsSemicolon: ['view', 'table', 'incremental'],
  incremental: {
    strategies: ['insert_overwrite', 'append', 'merge', 'microbatch'],
    defaultStrategy: 'insert_overwrite',
    byName: ['insert_overwrite', 'append', 'merge', 'microbatch'],
    byQueryColumns: [],
    byPartition: [],
    microbatchNeedsKey: false,
    laysOutStaging: false,
    lastPartition: null,
  },
  profile: { database: 'awsdatacatalog' },
  seeds: { ...trino.seeds, types: { ...trino.seeds.types, text: 'string' } },
};
