import { macro, type Builtin } from './builtin.js';

const BACKSLASH_QUOTES = String.raw`{{ expression | replace("'", "\\'") }}`;
const MD5 = "md5(cast({{ field }} as {{ api.Column.translate_type('string') }}))";
const RIGHT = 'right({{ string_text }}, {{ length_expression }})';
const SPLIT_PART = 'split_part({{ string_text }}, {{ delimiter_text }}, {{ part_number }})';
const DELIMITER_COUNT = "length({{ string_text }}) - length(replace({{ string_text }}, {{ delimiter_text }}, ''))";
const ZERO_BASED_PART = `{% if part_number < 0 %}${DELIMITER_COUNT} + 1 + {{ part_number }}{% else %}{{ part_number - 1 }}{% endif %}`;
/** Spark splits on a regular expression, so the delimiter is quoted. */
const SPARK_PARTS = String.raw`split({{ string_text }}, concat('\\Q', {{ delimiter_text }}, '\\E'))`;

function emptyAtZero(sql: string): string {
  return `case when {{ length_expression }} = 0 then '' else ${sql} end`;
}

export const STRINGS: readonly Builtin[] = [
  {
    signature: 'concat(fields)',
    default: "{{ fields | join(' || ') }}",
    databricks: "concat({{ fields | join(', ') }})",
  },
  { signature: 'hash(field)', default: MD5, bigquery: `to_hex(${MD5})` },
  { signature: 'length(expression)', default: 'length({{ expression }})', redshift: 'len({{ expression }})' },
  {
    signature: 'replace(field, old_chars, new_chars)',
    default: 'replace({{ field }}, {{ old_chars }}, {{ new_chars }})',
  },
  { signature: 'string_literal(value)', default: "'{{ value }}'", bigquery: "'''{{ value }}'''" },
  {
    signature: 'escape_single_quotes(expression)',
    default: `{{ expression | replace("'", "''") }}`,
    snowflake: BACKSLASH_QUOTES,
    bigquery: BACKSLASH_QUOTES,
    databricks: BACKSLASH_QUOTES,
  },
  {
    signature: 'position(substring_text, string_text)',
    default: 'position({{ substring_text }} in {{ string_text }})',
    bigquery: 'strpos({{ string_text }}, {{ substring_text }})',
  },
  {
    signature: 'right(string_text, length_expression)',
    default: RIGHT,
    snowflake: emptyAtZero(RIGHT),
    bigquery: emptyAtZero('substr({{ string_text }}, -1 * ({{ length_expression }}))'),
  },
  {
    signature: 'split_part(string_text, delimiter_text, part_number)',
    default: SPLIT_PART,
    postgres: `{% if part_number < 0 %}{{ dbt._split_part_negative(string_text, delimiter_text, part_number) }}{% else %}${SPLIT_PART}{% endif %}`,
    bigquery: `split({{ string_text }}, {{ delimiter_text }})[safe_offset(${ZERO_BASED_PART})]`,
    databricks: `get(${SPARK_PARTS}, {% if part_number < 0 %}size(${SPARK_PARTS}) + {{ part_number }}{% else %}{{ (part_number or 1) - 1 }}{% endif %})`,
    duckdb: 'string_split({{ string_text }}, {{ delimiter_text }})[{{ part_number }}]',
  },
];

export const STRING_HELPERS = [
  macro(
    '_split_part_negative(string_text, delimiter_text, part_number)',
    `split_part({{ string_text }}, {{ delimiter_text }}, ${DELIMITER_COUNT} + 2 + {{ part_number }})`,
  ),
];
