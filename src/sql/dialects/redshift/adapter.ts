import * as jinja from '../macros.js';
import { adapter as postgres } from '../postgres/adapter.js';
import { type Adapter, DBT_SEED_TYPES } from '../traits.js';

/** Redshift cannot slice, so a pattern keeps the first items of the joined text. */
const FIRST_BY_PATTERN = String.raw`{%- set mark = modules.re.sub('[\\\\^$.|?*+()\\[\\]{}]', '\\\\\\\\\\g<0>', delimiter_text.strip("'")) -%}
regexp_substr(${jinja.LISTAGG}, '([^{{ mark }}]+{{ mark }}){1,{{ limit_num - 1 }}}[^{{ mark }}]+')`;

const macros: jinja.AdapterMacros = {
  cast_bool_to_text: "case when {{ field }} is true then 'true' when {{ field }} is false then 'false' end::text",
  length: 'len({{ expression }})',
  dateadd: jinja.DATEADD,
  last_day: jinja.LAST_DAY,
  current_timestamp: 'getdate()',
  current_timestamp_backcompat: 'getdate()',
  current_timestamp_in_utc_backcompat: 'getdate()',
  snapshot_get_time: '{{ current_timestamp() }}::timestamp',
  datediff: jinja.DATEDIFF,
  listagg: jinja.limited(FIRST_BY_PATTERN, jinja.LISTAGG),
  array_construct: `array(${jinja.ELEMENTS})`,
  array_append: jinja.APPEND_BY_CONCAT,
  array_concat: 'array_concat({{ array_1 }}, {{ array_2 }})',
};

export const adapter: Adapter = {
  parent: { name: 'postgres', macros: postgres.macros },
  macros,
  helpers: {},
  quotesByDefault: true,
  profile: {},
  targetAliases: { dbname: 'database' },
  informationSchemaIn: 'database',
  typeLabels: { STRING: 'TEXT' },
  listsNestedFields: false,
  materializations: ['materialized_view'],
  layoutSettings: ['sort', 'dist'],
  partitionsByField: false,
  hiveTables: 'none',
  needsColumnNames: false,
  allowsSemicolon: [],
  incremental: {
    strategies: ['append', 'merge', 'delete+insert', 'microbatch'],
    defaultStrategy: 'delete+insert',
    byName: ['append', 'merge', 'delete+insert', 'microbatch'],
    byQueryColumns: [],
    byPartition: [],
    microbatchNeedsKey: false,
    laysOutStaging: false,
    lastPartition: null,
  },
  seeds: { reload: 'insert', bareHeaders: 'identifier', types: DBT_SEED_TYPES },
};
