import { choose, type Builtin } from './builtin.js';

const DATEDIFF = 'datediff({{ datepart }}, {{ first_date }}, {{ second_date }})';

const inUnit = (unit: string) => `{{ datediff(first_date, second_date, '${unit}') }}`;
const partOf = (date: 'first' | 'second', unit: string, type: string) =>
  `date_part('${unit}', ({{ ${date}_date }})::${type})`;
const change = (unit: string, type: string) => `${partOf('second', unit, type)} - ${partOf('first', unit, type)}`;
const wholeChange = (unit: string) =>
  `floor(${partOf('second', unit, 'timestamp')}) - floor(${partOf('first', unit, 'timestamp')})`;

/** Whole weeks, corrected by one where the odd days cross a Sunday. */
function weeks(divide: string): string {
  const forwards = 'case when {{ first_date }} <= {{ second_date }} then';
  return `(${inUnit('day')} ${divide} 7 + case when ${partOf('first', 'dow', 'timestamp')} <= ${partOf('second', 'dow', 'timestamp')}
    then ${forwards} 0 else -1 end else ${forwards} 1 else 0 end end)`;
}

/** Postgres has no such function: each unit is counted from a larger one. */
const POSTGRES = choose(
  'datepart',
  {
    year: `(${change('year', 'date')})`,
    quarter: `(${inUnit('year')} * 4 + ${change('quarter', 'date')})`,
    month: `(${inUnit('year')} * 12 + ${change('month', 'date')})`,
    week: weeks('/'),
    day: '(({{ second_date }})::date - ({{ first_date }})::date)',
    hour: `(${inUnit('day')} * 24 + ${change('hour', 'timestamp')})`,
    minute: `(${inUnit('hour')} * 60 + ${change('minute', 'timestamp')})`,
    second: `(${inUnit('minute')} * 60 + ${wholeChange('second')})`,
    millisecond: `(${inUnit('minute')} * 60000 + ${wholeChange('millisecond')})`,
    microsecond: `(${inUnit('minute')} * 60000000 + ${wholeChange('microsecond')})`,
  },
  `{{ exceptions.raise_compiler_error("datediff on Postgres has no date part '" ~ datepart ~ "'") }}`,
);

export const DATE_DIFFERENCE: Builtin = {
  signature: 'datediff(first_date, second_date, datepart)',
  default: DATEDIFF,
  redshift: DATEDIFF,
  postgres: POSTGRES,
  bigquery: 'datetime_diff(cast({{ second_date }} as datetime), cast({{ first_date }} as datetime), {{ datepart }})',
  databricks:
    'timestampdiff({{ datepart }}, {{ date_trunc(datepart, first_date) }}, {{ date_trunc(datepart, second_date) }})',
  duckdb: choose(
    'datepart',
    { week: weeks('//') },
    "(date_diff('{{ datepart }}', {{ first_date }}::timestamp, {{ second_date }}::timestamp))",
  ),
};
