import { choose, type Builtin } from './builtin.js';

const CAST = 'cast({{ field }} as {{ type }})';
const TYPE_LABELS = {
  string: 'string',
  timestamp: 'timestamp',
  float: 'float',
  bigint: 'bigint',
  int: 'integer',
  boolean: 'boolean',
};

/** A struct or the like cannot be cast from a string, so its literal loses its quotes. */
function unquotedFor(types: string): string {
  return `{{ field.strip('"').strip("'") if field is string and type.lower().startswith(${types}) else field }}`;
}

export const TYPES: readonly Builtin[] = [
  ...Object.entries(TYPE_LABELS).map(([name, label]) => ({
    signature: `type_${name}()`,
    default: `{{ return(api.Column.translate_type('${label}')) }}`,
  })),
  { signature: 'type_numeric()', default: 'numeric(28,6)', bigquery: 'numeric', databricks: 'decimal(28,6)' },
  {
    signature: 'cast(field, type)',
    default: CAST,
    snowflake: choose('type | lower', { 'geography geometry': 'to_{{ type | lower }}({{ field }})' }, CAST),
  },
  {
    signature: 'safe_cast(field, type)',
    default: CAST,
    snowflake: choose(
      'type | lower',
      { 'geography geometry': 'try_to_{{ type | lower }}({{ field }})', variant: '{{ dbt.cast(field, type) }}' },
      'try_cast({{ dbt.string_literal(field) if field is number else field }} as {{ type }})',
    ),
    bigquery: `safe_cast(${unquotedFor("('struct', 'geography')")} as {{ type }})`,
    databricks: `cast(${unquotedFor("('struct', 'array', 'map')")} as {{ type }})`,
  },
  {
    signature: 'cast_bool_to_text(field)',
    default: "cast({{ field }} as {{ api.Column.translate_type('string') }})",
    redshift: "case when {{ field }} is true then 'true' when {{ field }} is false then 'false' end::text",
  },
  { signature: 'equals(expr1, expr2)', default: '({{ expr1 }} = {{ expr2 }})' },
  { signature: 'except()', default: 'except', bigquery: 'except distinct' },
  { signature: 'intersect()', default: 'intersect', bigquery: 'intersect distinct' },
];
