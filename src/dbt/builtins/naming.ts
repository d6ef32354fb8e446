import { macro, type Builtin } from './builtin.js';

export const NAMING: readonly Builtin[] = [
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

export const NAMING_HELPERS = [
  macro(
    'generate_schema_name_for_env(custom_schema_name, node)',
    "{{ custom_schema_name | trim if target.name == 'prod' and custom_schema_name is not none else target.schema }}",
  ),
];
