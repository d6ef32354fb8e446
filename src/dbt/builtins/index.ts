import { DIALECT, type DialectName } from '../../sql/index.js';
import { type Builtin, macro } from './builtin.js';
import { CROSS_DATABASE, CROSS_DATABASE_HELPERS } from './cross-database.js';
import { RELATION_HELPERS, RELATIONS } from './relations.js';

const NAMING: readonly Builtin[] = [
  {
    signature: 'generate_database_name(custom_database_name=none, node=none)',
    default: '{{ target.database if custom_database_name is none else custom_database_name }}',
  },
  {
    signature: 'generate_schema_name(custom_schema_name=none, node=none)',
    default: '{{ target.schema }}{% if custom_schema_name is not none %}_{{ custom_schema_name | trim }}{% endif %}',
  },
  {
    signature: 'generate_alias_name(custom_alias_name=none, node=none)',
    default: `{% if custom_alias_name %}{{ custom_alias_name | trim }}
      {%- else %}{{ node.name }}{% if node.version %}_v{{ node.version | replace('.', '_') }}{% endif %}{% endif %}`,
  },
];

const NAMING_HELPERS = [
  macro(
    'generate_schema_name_for_env(custom_schema_name, node)',
    "{{ custom_schema_name | trim if target.name == 'prod' and custom_schema_name is not none else target.schema }}",
  ),
];

/** dbt's generic tests, for the projects that override or call them. Only what they read, and the names of their columns, matter to us. */
const TESTS: readonly Builtin[] = [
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

const BUILTINS = [...CROSS_DATABASE, ...NAMING, ...RELATIONS, ...TESTS];
const HELPERS = [...CROSS_DATABASE_HELPERS, ...NAMING_HELPERS, ...RELATION_HELPERS];

/** The public macro, its default, and its variants for one dialect. Packages also call a parent adapter's by name. */
function sourceOf({ signature, default: body }: Builtin, dialect: DialectName): string {
  const { macros, parent } = DIALECT[dialect].adapter;
  const name = signature.slice(0, signature.indexOf('('));
  const forwarded = signature.slice(name.length).replace(/=(?:"[^"]*"|[^,()]+(?:\([^)]*\))?)/g, '');
  const variant = (prefix: string, text: string | undefined) =>
    text === undefined ? '' : macro(`${prefix}__${signature}`, text);
  return [
    macro(signature, `{{ return(adapter.dispatch('${name}', 'dbt')${forwarded}) }}`),
    variant('default', body),
    parent ? variant(parent.name, parent.macros[name]) : '',
    variant(dialect, macros[name] ?? parent?.macros[name]),
  ].join('');
}

/** Jinja source for the macros that dbt and its adapter give every project, in the `dbt` namespace. */
export function builtinMacros(dialect: DialectName): string {
  const own = Object.entries(DIALECT[dialect].adapter.helpers).map(([signature, body]) => macro(signature, body));
  return [...BUILTINS.map((builtin) => sourceOf(builtin, dialect)), ...HELPERS, ...own].join('');
}
