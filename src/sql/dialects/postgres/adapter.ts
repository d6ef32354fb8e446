import * as jinja from '../macros.js';
import { type Adapter, DBT_SEED_TYPES } from '../traits.js';

const change = (unit: string, type: string) =>
  `${jinja.partOf('second', unit, type)} - ${jinja.partOf('first', unit, type)}`;
const wholeChange = (unit: string) =>
  `floor(${jinja.partOf('second', unit, 'timestamp')}) - floor(${jinja.partOf('first', unit, 'timestamp')})`;

/** Postgres has no such function: each unit is counted from a larger one. */
const DATEDIFF_BY_PARTS = jinja.choose(
  'datepart',
  {
    year: `(${change('year', 'date')})`,
    quarter: `(${jinja.inUnit('year')} * 4 + ${change('quarter', 'date')})`,
    month: `(${jinja.inUnit('year')} * 12 + ${change('month', 'date')})`,
    week: jinja.weeks('/'),
    day: '(({{ second_date }})::date - ({{ first_date }})::date)',
    hour: `(${jinja.inUnit('day')} * 24 + ${change('hour', 'timestamp')})`,
    minute: `(${jinja.inUnit('hour')} * 60 + ${change('minute', 'timestamp')})`,
    second: `(${jinja.inUnit('minute')} * 60 + ${wholeChange('second')})`,
    millisecond: `(${jinja.inUnit('minute')} * 60000 + ${wholeChange('millisecond')})`,
    microsecond: `(${jinja.inUnit('minute')} * 60000000 + ${wholeChange('microsecond')})`,
  },
  `{{ exceptions.raise_compiler_error("datediff on Postgres has no date part '" ~ datepart ~ "'") }}`,
);

const macros: jinja.AdapterMacros = {
  split_part: `{% if part_number < 0 %}{{ dbt._split_part_negative(string_text, delimiter_text, part_number) }}{% else %}${jinja.SPLIT_PART}{% endif %}`,
  dateadd: `${jinja.FROM} + ((interval '1 {{ datepart }}') * ({{ interval }}))`,
  last_day: jinja.LAST_DAY_BY_MONTHS,
  current_timestamp: 'now()',
  current_timestamp_backcompat: jinja.NOW_AS_TIMESTAMP,
  current_timestamp_in_utc_backcompat: "(current_timestamp at time zone 'utc')::{{ type_timestamp() }}",
  snapshot_get_time: '{{ current_timestamp() }}::timestamp without time zone',
  datediff: DATEDIFF_BY_PARTS,
  any_value: 'min({{ expression }})',
  listagg: jinja.limited(`array_to_string(${jinja.FIRST_ITEMS}, {{ delimiter_text }})`, jinja.STRING_AGG),
};

export const adapter: Adapter = {
  parent: null,
  macros,
  helpers: {},
  quotesByDefault: true,
  profile: { standsIn: true },
  targetAliases: { dbname: 'database' },
  informationSchemaIn: 'database',
  typeLabels: { STRING: 'TEXT' },
  listsNestedFields: false,
  materializations: ['materialized_view'],
  layoutSettings: ['indexes'],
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
    microbatchNeedsKey: true,
    laysOutStaging: false,
    lastPartition: null,
  },
  seeds: { reload: 'insert', bareHeaders: 'identifier', types: DBT_SEED_TYPES },
};
