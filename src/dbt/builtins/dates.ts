import { choose, macro, type Builtin } from './builtin.js';

const FROM = '{{ from_date_or_timestamp }}';
const DATEADD = `dateadd({{ datepart }}, {{ interval }}, ${FROM})`;
const WHOLE_INTERVAL = 'cast({{ interval }} as bigint)';
const ISO_DATE = "'{{ modules.datetime.date(year, month, day).isoformat() }}'";
const NOW_AS_TIMESTAMP = 'current_timestamp::{{ type_timestamp() }}';
const LAST_DAY = '{{ dbt.default_last_day(date, datepart) }}';

function dayBeforeAdding(unit: string, count: number): string {
  return `cast({{ dbt.dateadd('day', '-1', dbt.dateadd(${unit}, '${count}', dbt.date_trunc(datepart, date))) }} as date)`;
}

const LAST_DAY_BY_MONTHS = choose('datepart', { quarter: dayBeforeAdding("'month'", 3) }, LAST_DAY);

export const DATES: readonly Builtin[] = [
  {
    signature: 'dateadd(datepart, interval, from_date_or_timestamp)',
    default: DATEADD,
    redshift: DATEADD,
    postgres: `${FROM} + ((interval '1 {{ datepart }}') * ({{ interval }}))`,
    bigquery: `datetime_add(cast(${FROM} as datetime), interval {{ interval }} {{ datepart }})`,
    databricks: `timestampadd({{ datepart }}, {{ interval }}, ${FROM})`,
    duckdb: choose(
      'datepart | lower',
      {
        quarter: `(${FROM} + (${WHOLE_INTERVAL} * 3) * interval 1 month)`,
        week: `(${FROM} + (${WHOLE_INTERVAL} * 7) * interval 1 day)`,
      },
      `(${FROM} + ${WHOLE_INTERVAL} * interval 1 {{ datepart | lower }})`,
    ),
  },
  {
    signature: 'date_trunc(datepart, date)',
    default: "date_trunc('{{ datepart }}', {{ date }})",
    bigquery: 'timestamp_trunc(cast({{ date }} as timestamp), {{ datepart }})',
  },
  {
    signature: 'last_day(date, datepart)',
    default: LAST_DAY,
    redshift: LAST_DAY,
    postgres: LAST_DAY_BY_MONTHS,
    duckdb: LAST_DAY_BY_MONTHS,
  },
  {
    signature: 'date(year, month, day)',
    default: `to_date(${ISO_DATE}, 'YYYY-MM-DD')`,
    databricks: `to_date(${ISO_DATE}, 'yyyy-MM-dd')`,
    bigquery: 'date({{ year }}, {{ month }}, {{ day }})',
    duckdb: 'make_date({{ year }}, {{ month }}, {{ day }})',
  },
  {
    signature: 'current_timestamp()',
    default: 'current_timestamp()',
    bigquery: 'current_timestamp()',
    databricks: 'current_timestamp()',
    snowflake: "convert_timezone('UTC', current_timestamp())",
    postgres: 'now()',
    duckdb: 'now()',
    redshift: 'getdate()',
  },
  {
    signature: 'current_timestamp_backcompat()',
    default: 'current_timestamp::timestamp',
    snowflake: NOW_AS_TIMESTAMP,
    postgres: NOW_AS_TIMESTAMP,
    bigquery: 'current_timestamp',
    redshift: 'getdate()',
  },
  {
    signature: 'current_timestamp_in_utc_backcompat()',
    default: '{{ dbt.current_timestamp_backcompat() }}',
    snowflake: `convert_timezone('UTC', ${NOW_AS_TIMESTAMP})::{{ type_timestamp() }}`,
    postgres: "(current_timestamp at time zone 'utc')::{{ type_timestamp() }}",
    redshift: 'getdate()',
  },
  {
    signature: 'snapshot_get_time()',
    default: '{{ current_timestamp() }}',
    snowflake: 'to_timestamp_ntz({{ current_timestamp() }})',
    postgres: '{{ current_timestamp() }}::timestamp without time zone',
    redshift: '{{ current_timestamp() }}::timestamp',
    duckdb: '{{ current_timestamp() }}::timestamp',
  },
];

export const DATE_HELPERS = [macro('default_last_day(date, datepart)', dayBeforeAdding('datepart', 1))];
