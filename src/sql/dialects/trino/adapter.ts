import * as jinja from '../macros.js';
import { type Adapter, DBT_SEED_TYPES } from '../traits.js';

const moment = (date: 'first' | 'second') => `cast({{ ${date}_date }} as timestamp)`;
const change = (unit: string) => `${unit}(${moment('second')}) - ${unit}(${moment('first')})`;
const FORWARDS = 'case when {{ first_date }} <= {{ second_date }} then';

/** Trino's own `date_diff` counts whole units, where dbt counts the boundaries that are crossed. */
const DATEDIFF_BY_PARTS = jinja.choose(
  'datepart',
  {
    year: `(${change('year')})`,
    quarter: `(${jinja.inUnit('year')} * 4) + ${change('quarter')}`,
    month: `(${jinja.inUnit('year')} * 12) + ${change('month')}`,
    week: `(${jinja.inUnit('day')} / 7 + case when dow(${moment('first')}) <= dow(${moment('second')})
      then ${FORWARDS} 0 else -1 end else ${FORWARDS} 1 else 0 end end)`,
    day: `(to_milliseconds(cast(${moment('second')} as date) - cast(${moment('first')} as date)) / 86400000)`,
    hour: `(${jinja.inUnit('day')} * 24 + ${change('hour')})`,
    minute: `(${jinja.inUnit('hour')} * 60 + ${change('minute')})`,
    second: `(${jinja.inUnit('minute')} * 60 + ${change('second')})`,
    millisecond: `to_milliseconds(${moment('second')} - ${moment('first')})`,
  },
  `{% if execute %}{{ exceptions.raise_compiler_error("datediff has no date part '" ~ datepart ~ "' in this adapter") }}{% endif %}`,
);

const COLLECTED = `array_agg({{ measure }} ${jinja.ORDER})`;

const macros: jinja.AdapterMacros = {
  type_string: 'varchar',
  type_float: 'double',
  type_int: 'integer',
  type_numeric: 'decimal(28, 6)',
  safe_cast: 'try_cast({{ field }} as {{ type }})',
  hash: 'lower(to_hex(md5(to_utf8(cast({{ field }} as varchar)))))',
  right: jinja.emptyAtZero('substr({{ string_text }}, -1 * ({{ length_expression }}))'),
  split_part: `{% if part_number < 0 %}{{ dbt._split_part_negative(string_text, delimiter_text, part_number) }}{% else %}${jinja.SPLIT_PART}{% endif %}`,
  dateadd: `date_add('{{ datepart }}', {{ interval }}, ${jinja.FROM})`,
  datediff: DATEDIFF_BY_PARTS,
  current_timestamp: 'current_timestamp',
  any_value: 'min({{ expression }})',
  listagg: `array_join(${jinja.limited(`slice(${COLLECTED}, 1, {{ limit_num }})`, COLLECTED)}, {{ delimiter_text }})`,
  array_construct: `{% if inputs %}array[${jinja.ELEMENTS}]{% else %}null{% endif %}`,
  array_append: jinja.APPEND_BY_CONCAT,
  array_concat: 'concat({{ array_1 }}, {{ array_2 }})',
  date_spine:
    "{{ dbt.default__date_spine(datepart, 'cast(' ~ start_date ~ ' as date)', 'cast(' ~ end_date ~ ' as date)') }}",
};

export const adapter: Adapter = {
  parent: null,
  macros,
  helpers: {},
  quotesByDefault: true,
  profile: {},
  targetAliases: { catalog: 'database' },
  informationSchemaIn: 'database',
  typeLabels: { STRING: 'VARCHAR', FLOAT: 'DOUBLE' },
  listsNestedFields: false,
  materializations: ['materialized_view'],
  layoutSettings: [],
  partitionsByField: false,
  hiveTables: 'by-catalog',
  needsColumnNames: true,
  allowsSemicolon: ['view'],
  incremental: {
    strategies: ['append', 'merge', 'delete+insert', 'microbatch'],
    defaultStrategy: 'append',
    byName: ['append', 'merge', 'delete+insert', 'microbatch'],
    byQueryColumns: [],
    byPartition: [],
    microbatchNeedsKey: false,
    laysOutStaging: false,
    lastPartition: null,
  },
  seeds: {
    reload: 'replace',
    bareHeaders: 'identifier',
    types: { ...DBT_SEED_TYPES, decimal: 'double', text: 'varchar' },
  },
};
