import { describe, expect, test } from '@jest/globals';
import { assetOf, codesOf, compile, edgesOf, model, print, SOURCES, sqlOf } from './project.js';

const macro = (name: string, body: string, parameters = '') =>
  `{% macro ${name}(${parameters}) %}${body}{% endmacro %}`;
const PACKAGE = { 'dbt_packages/kit/dbt_project.yml': 'name: kit' };

describe("dbt's context", () => {
  test.each([
    ['{{ this }} {{ this.schema }} {{ this.include(database=false) }}', 'db.mart.m mart mart.m'],
    ['{{ target.name }} {{ target.type }} {{ project_name }}', 'prod snowflake shop'],
    ['{{ model.unique_id }} {{ model.fqn }} {{ model.config.materialized }}', "model.shop.m ['shop', 'm'] view"],
    [
      "{{ config(meta={'a': 1}, x='y') }}{{ config.get('x') }} {{ config.meta_get('a') }} {{ config.get('z', 3) }}",
      'y 1 3',
    ],
    ['{{ execute }} {{ flags.FULL_REFRESH }} {{ flags.WHICH }}', 'True False run'],
    ["{{ api.Relation.create('d', 's', 't').quote(identifier=true) }}", 'd.s."t"'],
    ["{{ this.incorporate(path={'identifier': 'n'}) }} {{ this is mapping }}", 'db.mart.n True'],
    [
      "{% set c = api.Column('n', 'varchar(20)') %}{{ c.quoted }} {{ c.is_string() }} {{ c.string_size() }}",
      '"n" True 20',
    ],
    ["{{ fromjson('{\"a\": [1]}').a }} {{ tojson({'a': none}) }} {{ fromjson('{', 'bad') }}", '[1] {"a": null} bad'],
    [
      "{{ fromyaml('a: yes').a }} {{ zip([1, 2], 'ab') | list }} {{ set([1, 1]) | length }}",
      "True [(1, 'a'), (2, 'b')] 1",
    ],
    [
      "{{ modules.re.sub('a+', 'b', 'caat') }} {{ modules.datetime.date(2024, 2, 28) + modules.datetime.timedelta(1) }}",
      'cbt 2024-02-29',
    ],
    ["{{ run_started_at.strftime('%Y-%m-%d') }} {{ modules.datetime.datetime.now().year }}", '2026-08-19 2026'],
    ["{{ local_md5('') }} {{ render('{{ 1 + 1 }}') }}", 'd41d8cd98f00b204e9800998ecf8427e 2'],
  ])('%s', async (template, expected) => {
    expect(await print(template)).toBe(expected);
  });

  test('macros return values, take keywords and callers, and change what they are given', async () => {
    const macros =
      macro('add', '{% do items.append(n) %}{{ return(items | sum) }}', 'items, n=1') +
      macro('wrap', '<{{ caller() }}>');
    const template = '{% set a = [2] %}{{ add(a, n=5) }} {{ a }} {% call wrap() %}in{% endcall %}';
    expect(await print(template, { 'macros/a.sql': macros })).toBe('7 [2, 5] <in>');
  });

  test('a macro without arguments gives each caller a value of its own, and sees each model', async () => {
    const estate = await compile({
      'macros/a.sql': macro('base', '{{ return([1]) }}') + macro('me', '{{ return(this.name) }}'),
      'models/a.sql': '{% set l = base() %}{% do l.append(2) %}select {{ l | length }} as {{ me() }}',
      'models/b.sql': 'select {{ base() | length }} as {{ me() }}',
    });
    expect(estate.assets.map((asset) => sqlOf(asset))).toEqual(['select 2 as a', 'select 1 as b']);
  });

  test('graph is empty while parsing, and then lists nodes, sources and tests', async () => {
    const template = `{% if execute %}{% for n in graph.nodes.values() if 'x' in n.tags or n.resource_type == 'test' %}
      {{ n.name }}{% endfor %} {{ graph.sources['source.shop.raw.orders'].columns | list }}{% else %}{{ config(n=graph | length) }}{% endif %}
      {{ config.get('n') }}`;
    const files = {
      'models/a.sql': "{{ config(tags='x') }} select 1 as id",
      'models/s.yml': `${SOURCES}models: [{ name: a, columns: [{ name: id, tests: [unique] }] }]`,
    };
    expect(await print(template, files)).toBe("a unique_a_id ['id', 'amount'] 0");
  });

  test('vars: settings, then the root project, then the package; text is rendered and 1.0 stays a float', async () => {
    const estate = await compile(
      {
        'dbt_project.yml': 'name: shop\nvars: { a: 1, b: 1, d: "{{ this.name }}", e: 1.0, kit: { b: 2 } }',
        'dbt_packages/kit/dbt_project.yml': 'name: kit\nvars: { a: 9, b: 9, c: 3 }',
        'dbt_packages/kit/models/k.sql': "select {{ var('a') }}, {{ var('b') }}, {{ var('c') }}",
        'models/m.sql': "select {{ var('b') }}, {{ var('c', 0) }}, '{{ var('d') }}', {{ var('e') }}",
      },
      { vars: { a: 7 } },
    );
    expect(sqlOf(assetOf(estate, 'k'))).toBe('select 7, 2, 3');
    expect(sqlOf(assetOf(estate, 'm'))).toBe("select 1, 0, 'm', 1.0");
  });

  test('a project overrides ref, and reaches the original through builtins', async () => {
    const override = macro('ref', '{{ return(builtins.ref(name).include(database=false)) }}', 'name');
    const m = await model("select id from {{ ref('a') }}", {
      'macros/r.sql': override,
      'models/a.sql': 'select 1 as id',
    });
    expect(sqlOf(m)).toBe('select id from mart.a');
    expect(edgesOf(m.columns[0].sources)).toEqual(['model.shop.a:id']);
  });
});

describe('dispatch', () => {
  const kit = {
    ...PACKAGE,
    'dbt_packages/kit/macros/a.sql':
      macro('f', "{{ adapter.dispatch('f', 'kit')() }}") +
      macro('default__f', 'default') +
      macro('postgres__f', 'postgres'),
  };

  test("prefers the adapter, then its parent, then the default, and the root project's over the package's", async () => {
    expect(await print('{{ kit.f() }}', kit)).toBe('default');
    expect(await print('{{ kit.f() }}', kit, { dialect: 'redshift' })).toBe('postgres');
    expect(
      await print('{{ kit.f() }}', { ...kit, 'macros/o.sql': macro('default__f', 'mine') }, { dialect: 'redshift' }),
    ).toBe('mine');
  });

  test('follows search_order', async () => {
    const files = {
      ...kit,
      'dbt_project.yml': 'name: shop\ndispatch: [{ macro_namespace: kit, search_order: [shim, kit] }]',
      'macros/o.sql': macro('default__f', 'mine'),
      'dbt_packages/shim/dbt_project.yml': 'name: shim',
      'dbt_packages/shim/macros/a.sql': macro('default__f', 'shim'),
    };
    expect(await print('{{ kit.f() }}', files)).toBe('shim');
  });

  test('a project overrides a built-in', async () => {
    expect(await print('{{ dbt.type_string() }}', { 'macros/o.sql': macro('snowflake__type_string', 'mine') })).toBe(
      'mine',
    );
  });
});

describe('incremental models', () => {
  const files = { 'models/s.yml': SOURCES, 'models/marks.sql': 'select 1 as mark' };
  const body = `-- depends_on: {{ ref('marks') }}
    select id from {{ source('raw', 'orders') }}
    {% if is_incremental() %} where id > (select max(id) from {{ this }}) and id > (select mark from {{ ref('marks') }}) {% endif %}`;

  test('both branches are analysed, and the second adds only other assets to the row sources', async () => {
    const m = await model(
      `{{ config(materialized='incremental', unique_key='id', merge_update_columns=['id']) }}${body}`,
      files,
    );
    expect(sqlOf(m)).not.toContain('where');
    expect(sqlOf(m, 'incremental')).toContain('from db.mart.m');
    expect(edgesOf(m.columns[0].sources)).toEqual(['source.shop.raw.orders:id']);
    expect(edgesOf(m.rowSources)).toEqual(['model.shop.marks:mark', 'source.shop.raw.orders:id']);
    expect(m.build).toMatchObject({ uniqueKey: ['id'], dataConfig: { merge_update_columns: '["id"]' } });
    expect([m.status, m.namedTables]).toEqual(['complete', []]);
  });

  test('a table, and a model that is always rebuilt, have one branch', async () => {
    for (const config of ["materialized='table'", "materialized='incremental', full_refresh=true"]) {
      expect(sqlOf(await model(`{{ config(${config}) }}${body}`, files), 'incremental')).toBeUndefined();
    }
  });

  test('a fault in the incremental branch alone is found', async () => {
    const m = await model(`{{ config(materialized='incremental') }}select 1 as id
      {% if is_incremental() %} where 1 > (select max(t.gone) from {{ this }} t) {% endif %}`);
    expect(m.problems).toMatchObject([{ severity: 'fault', code: 'missing-column', column: 'gone', line: 2 }]);
  });

  test('a ref that only the incremental branch makes is a fault', async () => {
    const m = await model(`{{ config(materialized='incremental') }}${body.replace(/--.*/, '')}`, files);
    expect(codesOf(m)).toEqual(['fault hidden-ref']);
  });
});
