import * as jinja from '../macros.js';
import { type Adapter, DBT_SEED_TYPES } from '../traits.js';

const macros: jinja.AdapterMacros = {
  cast: jinja.choose('type | lower', { 'geography geometry': 'to_{{ type | lower }}({{ field }})' }, jinja.CAST),
  safe_cast: jinja.choose(
    'type | lower',
    { 'geography geometry': 'try_to_{{ type | lower }}({{ field }})', variant: '{{ dbt.cast(field, type) }}' },
    'try_cast({{ dbt.string_literal(field) if field is number else field }} as {{ type }})',
  ),
  escape_single_quotes: jinja.BACKSLASH_QUOTES,
  right: jinja.emptyAtZero(jinja.RIGHT),
  current_timestamp: "convert_timezone('UTC', current_timestamp())",
  current_timestamp_backcompat: jinja.NOW_AS_TIMESTAMP,
  current_timestamp_in_utc_backcompat: `convert_timezone('UTC', ${jinja.NOW_AS_TIMESTAMP})::{{ type_timestamp() }}`,
  snapshot_get_time: 'to_timestamp_ntz({{ current_timestamp() }})',
  bool_or: 'boolor_agg({{ expression }})',
  array_construct: `array_construct(${jinja.ELEMENTS})`,
};

export const adapter: Adapter = {
  parent: null,
  macros,
  helpers: {},
  quotesByDefault: false,
  profile: {},
  targetAliases: {},
  informationSchemaIn: 'database',
  typeLabels: { STRING: 'TEXT' },
  listsNestedFields: false,
  materializations: ['dynamic_table', 'interactive_table'],
  layoutSettings: ['cluster_by'],
  partitionsByField: false,
  hiveTables: 'none',
  needsColumnNames: false,
  allowsSemicolon: [],
  incremental: {
    strategies: ['append', 'merge', 'delete+insert', 'insert_overwrite', 'microbatch'],
    defaultStrategy: 'merge',
    byName: ['append', 'merge', 'delete+insert', 'microbatch'],
    byQueryColumns: [],
    byPartition: [],
    microbatchNeedsKey: false,
    laysOutStaging: false,
    lastPartition: null,
  },
  seeds: { reload: 'insert', bareHeaders: 'identifier', types: DBT_SEED_TYPES },
};
