import * as jinja from '../macros.js';
import { type Adapter, DBT_SEED_TYPES } from '../traits.js';

/** Spark splits on a regular expression, so the delimiter is quoted. */
const SPARK_PARTS = String.raw`split({{ string_text }}, concat('\\Q', {{ delimiter_text }}, '\\E'))`;

const macros: jinja.AdapterMacros = {
  type_numeric: 'decimal(28,6)',
  safe_cast: `cast(${jinja.unquotedFor("('struct', 'array', 'map')")} as {{ type }})`,
  concat: "concat({{ fields | join(', ') }})",
  escape_single_quotes: jinja.BACKSLASH_QUOTES,
  split_part: `get(${SPARK_PARTS}, {% if part_number < 0 %}size(${SPARK_PARTS}) + {{ part_number }}{% else %}{{ (part_number or 1) - 1 }}{% endif %})`,
  dateadd: `timestampadd({{ datepart }}, {{ interval }}, ${jinja.FROM})`,
  date: `to_date(${jinja.ISO_DATE}, 'yyyy-MM-dd')`,
  current_timestamp: 'current_timestamp()',
  datediff:
    'timestampdiff({{ datepart }}, {{ date_trunc(datepart, first_date) }}, {{ date_trunc(datepart, second_date) }})',
  any_value: 'first({{ expression }})',
  bool_or: 'max({{ expression }})',
  listagg: `array_join(${jinja.limited('slice(collect_list({{ measure }}), 1, {{ limit_num }})', 'collect_list({{ measure }})')}, {{ delimiter_text }})`,
  array_construct: `array(${jinja.ELEMENTS})`,
  array_append: jinja.APPEND_BY_CONCAT,
  array_concat: 'concat({{ array_1 }}, {{ array_2 }})',
};

export const adapter: Adapter = {
  parent: { name: 'spark', macros },
  macros,
  helpers: {},
  quotesByDefault: true,
  profile: { database: 'hive_metastore' },
  targetAliases: { catalog: 'database' },
  informationSchemaIn: 'database',
  typeLabels: { LONG: 'BIGINT' },
  listsNestedFields: false,
  materializations: ['materialized_view', 'streaming_table', 'metric_view'],
  layoutSettings: ['liquid_clustered_by', 'zorder', 'partition_by'],
  partitionsByField: false,
  hiveTables: 'none',
  needsColumnNames: false,
  allowsSemicolon: [],
  incremental: {
    strategies: ['append', 'merge', 'delete+insert', 'insert_overwrite', 'replace_where', 'microbatch'],
    defaultStrategy: 'merge',
    byName: ['merge'],
    byQueryColumns: [],
    byPartition: [],
    microbatchNeedsKey: false,
    laysOutStaging: false,
    lastPartition: null,
  },
  seeds: {
    reload: 'replace',
    bareHeaders: 'word',
    types: { ...DBT_SEED_TYPES, integer: 'bigint', decimal: 'double', text: 'string' },
  },
};
