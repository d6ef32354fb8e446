import type { Builtin } from './builtin.js';

/** dbt's generic tests, for the projects that override or call them. Only what they read, and the names of their columns, matter to us. */
export const TESTS: readonly Builtin[] = [
  {
    signature: 'test_unique(model, column_name)',
    default:
      'select {{ column_name }} as unique_field, count(*) as n_records from {{ model }} group by {{ column_name }} having count(*) > 1',
  },
  {
    signature: 'test_not_null(model, column_name)',
    default: 'select * from {{ model }} where {{ column_name }} is null',
  },
  {
    signature: 'test_accepted_values(model, column_name, values, quote=True)',
    default: `select value_field, count(*) as n_records from (select {{ column_name }} as value_field from {{ model }}) found
      group by 1 having value_field not in (
      {%- for each in values %}{{ "'" ~ each ~ "'" if quote else each }}{{ '' if loop.last else ', ' }}{% endfor %})`,
  },
  {
    signature: 'test_relationships(model, column_name, to, field)',
    default: `select from_field from (select {{ column_name }} as from_field from {{ model }}) children
      where from_field not in (select parent_key from (select {{ field }} as parent_key from {{ to }}) parents)`,
  },
];
