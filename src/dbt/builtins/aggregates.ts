import type { Builtin } from './builtin.js';

const ORDER = "{{ order_by_clause or '' }}";
const WITHIN_GROUP = '{% if order_by_clause %} within group ({{ order_by_clause }}){% endif %}';
const LISTAGG = `listagg({{ measure }}, {{ delimiter_text }})${WITHIN_GROUP}`;
const STRING_AGG = `string_agg({{ measure }}, {{ delimiter_text }} ${ORDER})`;
const FIRST_ITEMS = `(array_agg({{ measure }} ${ORDER}))[1:{{ limit_num }}]`;
/** Redshift cannot slice, so a pattern keeps the first items of the joined text. */
const REDSHIFT_FIRST_ITEMS = String.raw`{%- set mark = modules.re.sub('[\\\\^$.|?*+()\\[\\]{}]', '\\\\\\\\\\g<0>', delimiter_text.strip("'")) -%}
regexp_substr(${LISTAGG}, '([^{{ mark }}]+{{ mark }}){1,{{ limit_num - 1 }}}[^{{ mark }}]+')`;
const ELEMENTS = "{{ inputs | join(' , ') }}";
const APPEND_BY_CONCAT = '{{ array_concat(array, array_construct([new_element])) }}';

function limited(withLimit: string, without: string): string {
  return `{% if limit_num %}${withLimit}{% else %}${without}{% endif %}`;
}

export const AGGREGATES: readonly Builtin[] = [
  {
    signature: 'any_value(expression)',
    default: 'any_value({{ expression }})',
    postgres: 'min({{ expression }})',
    databricks: 'first({{ expression }})',
    duckdb: 'arbitrary({{ expression }})',
  },
  {
    signature: 'bool_or(expression)',
    default: 'bool_or({{ expression }})',
    snowflake: 'boolor_agg({{ expression }})',
    bigquery: 'logical_or({{ expression }})',
    databricks: 'max({{ expression }})',
  },
  {
    signature: `listagg(measure, delimiter_text="','", order_by_clause=none, limit_num=none)`,
    default: limited(
      `array_to_string(array_slice(array_agg({{ measure }})${WITHIN_GROUP}, 0, {{ limit_num }}), {{ delimiter_text }})`,
      LISTAGG,
    ),
    postgres: limited(`array_to_string(${FIRST_ITEMS}, {{ delimiter_text }})`, STRING_AGG),
    duckdb: limited(`list_aggr(${FIRST_ITEMS}, 'string_agg', {{ delimiter_text }})`, STRING_AGG),
    redshift: limited(REDSHIFT_FIRST_ITEMS, LISTAGG),
    bigquery: `string_agg({{ measure }}, {{ delimiter_text }} ${ORDER}${limited(' limit {{ limit_num }}', '')})`,
    databricks: `array_join(${limited('slice(collect_list({{ measure }}), 1, {{ limit_num }})', 'collect_list({{ measure }})')}, {{ delimiter_text }})`,
  },
  {
    signature: "array_construct(inputs=[], data_type=api.Column.translate_type('integer'))",
    default: `array[${ELEMENTS}]{% if not inputs %}::{{ data_type }}[]{% endif %}`,
    bigquery: `{% if not inputs %}array<{{ data_type }}>{% endif %}[${ELEMENTS}]`,
    snowflake: `array_construct(${ELEMENTS})`,
    redshift: `array(${ELEMENTS})`,
    databricks: `array(${ELEMENTS})`,
  },
  {
    signature: 'array_append(array, new_element)',
    default: 'array_append({{ array }}, {{ new_element }})',
    bigquery: APPEND_BY_CONCAT,
    redshift: APPEND_BY_CONCAT,
    databricks: APPEND_BY_CONCAT,
  },
  {
    signature: 'array_concat(array_1, array_2)',
    default: 'array_cat({{ array_1 }}, {{ array_2 }})',
    bigquery: 'array_concat({{ array_1 }}, {{ array_2 }})',
    redshift: 'array_concat({{ array_1 }}, {{ array_2 }})',
    databricks: 'concat({{ array_1 }}, {{ array_2 }})',
  },
];
