// A layered dbt project of any size, the same on every run: staging, joins of 2-4 parents, and incremental marts.
import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';

const MODELS_PER_DOMAIN = 50;
const STAGING_PER_DOMAIN = 15;
const MARTS_PER_DOMAIN = 10;
const MEASURES = Array.from({ length: 12 }, (_, index) => `measure_${index}`);
const COLUMNS = ['id', 'account_id', 'status', 'updated_at', ...MEASURES];

const PROJECT = `name: generated
vars: { start_date: '2020-01-01' }
models:
  generated:
    +materialized: table
`;

const MACROS = `{% macro money(column, scale=2) %}round(cast({{ column }} as {{ dbt.type_numeric() }}) / 100, {{ scale }}){% endmacro %}
{% macro measures() %}{{ return(${JSON.stringify(MEASURES)}) }}{% endmacro %}
{% macro total(aliases, column) %}
  {%- for alias in aliases %}coalesce({{ alias }}.{{ column }}, 0){{ ' + ' if not loop.last }}{% endfor -%}
{% endmacro %}
`;

const staging = (domain, name) => `{{ config(materialized='view') }}
select id, account_id, lower(status) as status, cast(updated_at as {{ dbt.type_timestamp() }}) as updated_at
  {% for measure in measures() %}, {{ money(measure) }} as {{ measure }}
  {% endfor %}
from {{ source('${domain}', '${name}') }}
where updated_at >= '{{ var("start_date") }}'
`;

function joined(parents) {
  const aliases = parents.map((_, index) => `p${index}`);
  const joins = aliases.slice(1).map((alias) => `left join ${alias} on ${alias}.id = p0.account_id`);
  return `with ${parents.map((parent, index) => `p${index} as (select * from {{ ref('${parent}') }})`).join(',\n')},
final as (
  select p0.id, p0.account_id, case when p1.status = 'closed' then 'closed' else p0.status end as status, p0.updated_at
    {% for measure in measures() %}, {{ total(${JSON.stringify(aliases)}, measure) }} as {{ measure }}
    {% endfor %}
  from p0 ${joins.join('\n  ')}
)
select * from final
`;
}

const mart = (parent) => `{{ config(materialized='incremental', unique_key='id') }}
select id, account_id, max(status) as status, max(updated_at) as updated_at
  {% for measure in measures() %}, sum({{ measure }}) as {{ measure }}
  {% endfor %}
from {{ ref('${parent}') }}
{% if is_incremental() %}where updated_at > (select max(updated_at) from {{ this }}){% endif %}
group by 1, 2
`;

function properties(domain, models) {
  const tests = { id: ', data_tests: [unique, not_null]', account_id: ', data_tests: [not_null]' };
  const column = (model, name) => `      - { name: ${name}, description: The ${name} of ${model}${tests[name] ?? ''} }`;
  return [
    `sources:\n  - name: ${domain}\n    tables:`,
    ...models.slice(0, STAGING_PER_DOMAIN).map((name) => `      - name: ${name}`),
    'models:',
    ...models.flatMap((model) => [`  - name: ${model}\n    columns:`, ...COLUMNS.map((name) => column(model, name))]),
    `exposures:\n  - { name: ${domain}, type: dashboard, owner: { name: finance }, depends_on: ["ref('${models.at(-1)}')"] }\n`,
  ].join('\n');
}

export function generateProject(root, modelCount) {
  const write = (file, text) => {
    mkdirSync(path.dirname(path.join(root, file)), { recursive: true });
    writeFileSync(path.join(root, file), text);
  };
  let seed = 1;
  const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
  write('dbt_project.yml', PROJECT);
  write('macros/shared.sql', MACROS);
  const all = [];
  for (let number = 0; number < modelCount / MODELS_PER_DOMAIN; number++) {
    const domain = `domain_${number}`;
    const own = [];
    // One parent in five may be in any earlier domain.
    const parent = () => (below(5) === 0 ? all[below(all.length)] : own[below(own.length)]);
    const sqlOf = (name, index) => {
      if (index < STAGING_PER_DOMAIN) return staging(domain, name);
      if (index >= MODELS_PER_DOMAIN - MARTS_PER_DOMAIN) return mart(parent());
      return joined(Array.from({ length: 2 + below(3) }, parent));
    };
    for (let index = 0; index < MODELS_PER_DOMAIN; index++) {
      const name = `${domain}_model_${index}`;
      write(`models/${domain}/${name}.sql`, sqlOf(name, index));
      own.push(name);
      all.push(name);
    }
    write(`models/${domain}/properties.yml`, properties(domain, own));
  }
}
