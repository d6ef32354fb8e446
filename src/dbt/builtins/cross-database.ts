/** dbt's cross-database macros. Each dialect's `adapter.ts` has its variants. */
import * as jinja from '../../sql/dialects/macros.js';
import { macro, type Builtin } from './builtin.js';

const TYPE_LABELS = {
  string: 'string',
  timestamp: 'timestamp',
  float: 'float',
  bigint: 'bigint',
  int: 'integer',
  boolean: 'boolean',
};

export const CROSS_DATABASE: readonly Builtin[] = [
  ...Object.entries(TYPE_LABELS).map(([name, label]) => ({
    signature: `type_${name}()`,
    default: `{{ return(api.Column.translate_type('${label}')) }}`,
  })),
  { signature: 'type_numeric()', default: 'numeric(28,6)' },
  { signature: 'cast(field, type)', default: jinja.CAST },
  { signature: 'safe_cast(field, type)', default: jinja.CAST },
  { signature: 'cast_bool_to_text(field)', default: "cast({{ field }} as {{ api.Column.translate_type('string') }})" },
  { signature: 'equals(expr1, expr2)', default: '({{ expr1 }} = {{ expr2 }})' },
  { signature: 'except()', default: 'except' },
  { signature: 'intersect()', default: 'intersect' },
  { signature: 'concat(fields)', default: "{{ fields | join(' || ') }}" },
  { signature: 'hash(field)', default: jinja.MD5 },
  { signature: 'length(expression)', default: 'length({{ expression }})' },
  {
    signature: 'replace(field, old_chars, new_chars)',
    default: 'replace({{ field }}, {{ old_chars }}, {{ new_chars }})',
  },
  { signature: 'string_literal(value)', default: "'{{ value }}'" },
  { signature: 'escape_single_quotes(expression)', default: `{{ expression | replace("'", "''") }}` },
  {
    signature: 'position(substring_text, string_text)',
    default: 'position({{ substring_text }} in {{ string_text }})',
  },
  { signature: 'right(string_text, length_expression)', default: jinja.RIGHT },
  { signature: 'split_part(string_text, delimiter_text, part_number)', default: jinja.SPLIT_PART },
  { signature: 'dateadd(datepart, interval, from_date_or_timestamp)', default: jinja.DATEADD },
  { signature: 'date_trunc(datepart, date)', default: "date_trunc('{{ datepart }}', {{ date }})" },
  { signature: 'last_day(date, datepart)', default: jinja.LAST_DAY },
  { signature: 'date(year, month, day)', default: `to_date(${jinja.ISO_DATE}, 'YYYY-MM-DD')` },
  { signature: 'current_timestamp()', default: 'current_timestamp()' },
  { signature: 'current_timestamp_backcompat()', default: 'current_timestamp::timestamp' },
  { signature: 'current_timestamp_in_utc_backcompat()', default: '{{ dbt.current_timestamp_backcompat() }}' },
  { signature: 'snapshot_get_time()', default: '{{ current_timestamp() }}' },
  { signature: 'datediff(first_date, second_date, datepart)', default: jinja.DATEDIFF },
  { signature: 'any_value(expression)', default: 'any_value({{ expression }})' },
  { signature: 'bool_or(expression)', default: 'bool_or({{ expression }})' },
  {
    signature: `listagg(measure, delimiter_text="','", order_by_clause=none, limit_num=none)`,
    default: jinja.limited(
      `array_to_string(array_slice(array_agg({{ measure }})${jinja.WITHIN_GROUP}, 0, {{ limit_num }}), {{ delimiter_text }})`,
      jinja.LISTAGG,
    ),
  },
  {
    signature: "array_construct(inputs=[], data_type=api.Column.translate_type('integer'))",
    default: `array[${jinja.ELEMENTS}]{% if not inputs %}::{{ data_type }}[]{% endif %}`,
  },
  { signature: 'array_append(array, new_element)', default: 'array_append({{ array }}, {{ new_element }})' },
  { signature: 'array_concat(array_1, array_2)', default: 'array_cat({{ array_1 }}, {{ array_2 }})' },
  {
    signature: 'get_powers_of_two(upper_bound)',
    default: `{% if upper_bound <= 0 %}{{ exceptions.raise_compiler_error('The upper bound of a series must be positive') }}{% endif %}
      {% for bits in range(1, 100) if 2 ** bits >= upper_bound %}{{ return(bits) }}{% endfor %}`,
  },
  {
    signature: 'generate_series(upper_bound)',
    default: `{% set bits = range(dbt.get_powers_of_two(upper_bound)) -%}
      with p as (select 0 as generated_number union all select 1),
      unioned as (
        select {% for bit in bits %}p{{ bit }}.generated_number * power(2, {{ bit }}) + {% endfor %}1 as generated_number
        from p as p{{ bits | join(' cross join p as p') }}
      )
      select * from unioned where generated_number <= {{ upper_bound }} order by generated_number`,
  },
  {
    signature: 'get_intervals_between(start_date, end_date, datepart)',
    default: `{% call statement('get_intervals_between', fetch_result=true) %}select {{ dbt.datediff(start_date, end_date, datepart) }}{% endcall %}
      {% set answer = load_result('get_intervals_between') %}
      {{ return(answer.data[0][0] if answer and answer.data else 1) }}`,
  },
  {
    signature: 'date_spine(datepart, start_date, end_date)',
    default: `with rawdata as ({{ dbt.generate_series(dbt.get_intervals_between(start_date, end_date, datepart)) }}),
      all_periods as (
        select ({{ dbt.dateadd(datepart, 'row_number() over (order by 1) - 1', start_date) }}) as date_{{ datepart }}
        from rawdata
      ),
      filtered as (select * from all_periods where date_{{ datepart }} <= {{ end_date }})
      select * from filtered`,
  },
];

export const CROSS_DATABASE_HELPERS = [
  macro(
    '_split_part_negative(string_text, delimiter_text, part_number)',
    `split_part({{ string_text }}, {{ delimiter_text }}, ${jinja.DELIMITER_COUNT} + 2 + {{ part_number }})`,
  ),
  macro('default_last_day(date, datepart)', jinja.dayBeforeAdding('datepart', 1)),
];
