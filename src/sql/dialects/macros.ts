/** Pieces of Jinja that dbt's default macros and the adapters' variants share. */

/** The bodies of an adapter's variants, by the macro's name. As in dbt, a macro with no variant takes its default. */
export type AdapterMacros = Readonly<Record<string, string>>;

/** Jinja that picks a body by the value of `subject`. A key may list several values, separated by spaces. */
export function choose(subject: string, cases: Readonly<Record<string, string>>, otherwise: string): string {
  const branches = Object.entries(cases).map(
    ([values, body]) => `if ${subject} in ${JSON.stringify(values.split(' '))} -%} ${body} {%- el`,
  );
  return `{%- ${branches.join('')}se -%} ${otherwise} {%- endif -%}`;
}

export const CAST = 'cast({{ field }} as {{ type }})';

/** A struct or the like cannot be cast from a string, so its literal loses its quotes. */
export const unquotedFor = (types: string): string =>
  `{{ field.strip('"').strip("'") if field is string and type.lower().startswith(${types}) else field }}`;

export const BACKSLASH_QUOTES = String.raw`{{ expression | replace("'", "\\'") }}`;
export const MD5 = "md5(cast({{ field }} as {{ api.Column.translate_type('string') }}))";
export const RIGHT = 'right({{ string_text }}, {{ length_expression }})';
export const SPLIT_PART = 'split_part({{ string_text }}, {{ delimiter_text }}, {{ part_number }})';
export const DELIMITER_COUNT =
  "length({{ string_text }}) - length(replace({{ string_text }}, {{ delimiter_text }}, ''))";
export const emptyAtZero = (sql: string): string => `case when {{ length_expression }} = 0 then '' else ${sql} end`;

export const FROM = '{{ from_date_or_timestamp }}';
export const DATEADD = `dateadd({{ datepart }}, {{ interval }}, ${FROM})`;
export const DATEDIFF = 'datediff({{ datepart }}, {{ first_date }}, {{ second_date }})';
export const ISO_DATE = "'{{ modules.datetime.date(year, month, day).isoformat() }}'";
export const NOW_AS_TIMESTAMP = 'current_timestamp::{{ type_timestamp() }}';
export const LAST_DAY = '{{ dbt.default_last_day(date, datepart) }}';
export const dayBeforeAdding = (unit: string, count: number): string =>
  `cast({{ dbt.dateadd('day', '-1', dbt.dateadd(${unit}, '${count}', dbt.date_trunc(datepart, date))) }} as date)`;
export const LAST_DAY_BY_MONTHS = choose('datepart', { quarter: dayBeforeAdding("'month'", 3) }, LAST_DAY);

export const inUnit = (unit: string): string => `{{ datediff(first_date, second_date, '${unit}') }}`;
export const partOf = (date: 'first' | 'second', unit: string, type: string): string =>
  `date_part('${unit}', ({{ ${date}_date }})::${type})`;

/** Whole weeks, corrected by one where the odd days cross a Sunday. */
export function weeks(divide: string): string {
  const forwards = 'case when {{ first_date }} <= {{ second_date }} then';
  return `(${inUnit('day')} ${divide} 7 + case when ${partOf('first', 'dow', 'timestamp')} <= ${partOf('second', 'dow', 'timestamp')}
    then ${forwards} 0 else -1 end else ${forwards} 1 else 0 end end)`;
}

export const ORDER = "{{ order_by_clause or '' }}";
export const WITHIN_GROUP = '{% if order_by_clause %} within group ({{ order_by_clause }}){% endif %}';
export const LISTAGG = `listagg({{ measure }}, {{ delimiter_text }})${WITHIN_GROUP}`;
export const STRING_AGG = `string_agg({{ measure }}, {{ delimiter_text }} ${ORDER})`;
export const FIRST_ITEMS = `(array_agg({{ measure }} ${ORDER}))[1:{{ limit_num }}]`;
export const limited = (withLimit: string, without: string): string =>
  `{% if limit_num %}${withLimit}{% else %}${without}{% endif %}`;

export const ELEMENTS = "{{ inputs | join(' , ') }}";
export const APPEND_BY_CONCAT = '{{ array_concat(array, array_construct([new_element])) }}';
