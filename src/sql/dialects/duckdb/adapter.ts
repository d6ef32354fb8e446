import * as jinja from '../macros.js';
import { type Adapter, DBT_SEED_TYPES } from '../traits.js';

const WHOLE_INTERVAL = 'cast({{ interval }} as bigint)';

const macros: jinja.AdapterMacros = {
  split_part: 'string_split({{ string_text }}, {{ delimiter_text }})[{{ part_number }}]',
  dateadd: jinja.choose(
    'datepart | lower',
    {
      quarter: `(${jinja.FROM} + (${WHOLE_INTERVAL} * 3) * interval 1 month)`,
      week: `(${jinja.FROM} + (${WHOLE_INTERVAL} * 7) * interval 1 day)`,
    },
    `(${jinja.FROM} + ${WHOLE_INTERVAL} * interval 1 {{ datepart | lower }})`,
  ),
  last_day: jinja.LAST_DAY_BY_MONTHS,
  date: 'make_date({{ year }}, {{ month }}, {{ day }})',
  current_timestamp: 'now()',
  snapshot_get_time: '{{ current_timestamp() }}::timestamp',
  datediff: jinja.choose(
    'datepart',
    { week: jinja.weeks('//') },
    "(date_diff('{{ datepart }}', {{ first_date }}::timestamp, {{ second_date }}::timestamp))",
  ),
  any_value: 'arbitrary({{ expression }})',
  listagg: jinja.limited(`list_aggr(${jinja.FIRST_ITEMS}, 'string_agg', {{ delimiter_text }})`, jinja.STRING_AGG),
  generate_series: 'select generate_series as generated_number from generate_series(1, {{ upper_bound }})',
};

export const adapter: Adapter = {
  parent: null,
  macros,
  helpers: {},
  quotesByDefault: true,
  profile: { database: { inPath: true }, schema: 'main', standsIn: true },
  targetAliases: {},
  informationSchemaIn: 'database',
  typeLabels: { STRING: 'TEXT' },
  listsNestedFields: false,
  materializations: ['external', 'table_function'],
  layoutSettings: ['indexes'],
  partitionsByField: false,
  hiveTables: 'none',
  needsColumnNames: false,
  allowsSemicolon: [],
  incremental: {
    strategies: ['append', 'merge', 'delete+insert', 'microbatch'],
    defaultStrategy: 'delete+insert',
    byName: ['append', 'merge', 'delete+insert', 'microbatch'],
    byQueryColumns: ['merge'],
    byPartition: [],
    microbatchNeedsKey: false,
    laysOutStaging: false,
    lastPartition: null,
  },
  seeds: { reload: 'copy', bareHeaders: 'identifier', types: DBT_SEED_TYPES },
};
