import type { Builtin } from './builtin.js';

export const SERIES: readonly Builtin[] = [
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
    duckdb: 'select generate_series as generated_number from generate_series(1, {{ upper_bound }})',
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
