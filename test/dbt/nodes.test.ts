import { describe, expect, test } from '@jest/globals';
import { assetOf, codesOf, compile, edgesOf, model, SOURCES, sqlOf } from './project.js';

const ONE = 'select 1 as id';

describe('config', () => {
  test('the file wins over YAML, YAML over folders, and the root project over a package', async () => {
    const estate = await compile({
      'dbt_project.yml': `
name: shop
models:
  +post-hook: all
  shop: { +materialized: table, deep: { +schema: folder, +alias: "{{ 'fol' ~ 'der' }}" } }
  kit: { +materialized: table }`,
      'models/deep/a.sql': `{{ config(alias='file', post_hook={'sql': 'own'}) }}${ONE}`,
      'models/deep/b.sql': ONE,
      'models/p.yml': 'models: [{ name: a, config: { schema: yaml, alias: yaml } }]',
      'dbt_packages/kit/dbt_project.yml': 'name: kit',
      'dbt_packages/kit/models/k.sql': `{{ config(materialized='view') }}${ONE}`,
    });
    expect(assetOf(estate, 'a')).toMatchObject({
      relation: 'db.mart_yaml.file',
      build: { materialized: 'table' },
      hooks: { templates: ['all', 'own'] },
    });
    expect(assetOf(estate, 'b').relation).toBe('db.mart_folder.folder');
    expect(assetOf(estate, 'k').build?.materialized).toBe('table');
  });

  test('generate_*_name macros name relations', async () => {
    const macros = `{% macro generate_schema_name(custom, node) %} {{ node.name.split('__')[0] }} {% endmacro %}
      {% macro generate_alias_name(custom, node) %}{{ node.name.split('__')[1] }}{% endmacro %}
      {% macro generate_database_name(custom, node) %}{{ target.name }}_{{ node.resource_type }}{% endmacro %}`;
    const estate = await compile({ 'macros/n.sql': macros, 'models/core__orders.sql': ONE });
    expect(estate.assets[0].relation).toBe('prod_model.core.orders');
  });

  test.each([
    ['snowflake', 'quoting: { identifier: true }', 'db.mart."a", db.raw.orders'],
    ['postgres', 'quoting: { database: false }', 'db."mart"."a", "db"."raw"."orders"'],
    ['bigquery', '', '`db`.`mart`.`a`, `db`.`raw`.`orders`'],
  ] as const)('quoting on %s', async (dialect, quoting, expected) => {
    const files = { 'dbt_project.yml': `name: shop\n${quoting}`, 'models/a.sql': ONE, 'models/s.yml': SOURCES };
    const m = await model("select 1 as x from {{ ref('a') }}, {{ source('raw', 'orders') }}", files, { dialect });
    expect(sqlOf(m)).toBe(`select 1 as x from ${expected}`);
    expect(m.namedTables).toEqual([]);
  });

  test('disabled nodes are listed, and may share a name with an enabled one', async () => {
    const estate = await compile({
      'dbt_project.yml': 'name: shop\nvars: { use: false }\nmodels: { shop: { old: { +enabled: no } } }',
      'models/old/a.sql': 'select 0 as id',
      'models/a.sql': ONE,
      'models/b.sql': ONE,
      'models/p.yml': `models: [{ name: b, config: { enabled: "{{ var('use') | as_bool }}" } }]`,
    });
    expect(estate.assets.map((asset) => sqlOf(asset))).toEqual([ONE]);
    expect(estate.disabled).toEqual(['model.shop.b']);
  });

  test("a hook's refs are parents, and owners come from meta and the group", async () => {
    const m = await model(
      `{{ config(pre_hook="delete from {{ ref('a') }}", group='money', meta={'owner': 'sales'}) }}${ONE}`,
      {
        'models/a.sql': ONE,
        'models/g.yml': 'groups: [{ name: money, owner: { name: finance } }]',
      },
    );
    expect([m.parents, m.owners]).toEqual([['model.shop.a'], ['sales', 'finance']]);
  });
});

describe('kinds of node', () => {
  test('versioned models', async () => {
    const estate = await compile({
      'models/d_v1.sql': 'select 1 as a, 2 as b',
      'models/d.sql': 'select 1 as a',
      'models/next.sql': 'select 1 as a',
      'models/m.sql': "select o.b from {{ ref('d') }}, {{ ref('d', v=1) }} o",
      'models/p.yml': `
models:
  - name: d
    latest_version: 2
    config: { contract: { enforced: true } }
    columns: [{ name: a }, { name: b }]
    versions:
      - v: 1
      - { v: 2, columns: [{ include: all, exclude: [b] }] }
      - { v: 3, defined_in: next }`,
    });
    expect(assetOf(estate, 'm').parents).toEqual(['model.shop.d.v2', 'model.shop.d.v1']);
    expect(assetOf(estate, 'd.v2')).toMatchObject({ relation: 'db.mart.d_v2', problems: [] });
    expect(assetOf(estate, 'd.v3').problems).toMatchObject([{ code: 'broken-contract', column: 'b' }]);
  });

  test('an ephemeral model is a parent like any other', async () => {
    const m = await model("select * from {{ ref('e') }}", {
      'models/e.sql': `{{ config(materialized='ephemeral') }}${ONE}`,
    });
    expect(edgesOf(m.columns[0].sources)).toEqual(['model.shop.e:id']);
  });

  test('snapshots in SQL and in YAML', async () => {
    const estate = await compile({
      'models/s.yml': SOURCES,
      'snapshots/file.sql': `-- history
{% snapshot h %}
{{ config(target_schema='history', unique_key='id', strategy='check', check_cols=['amount']) }}
select id, amount, note from {{ source('raw', 'orders') }}
{% endsnapshot %}`,
      'snapshots/y.yml': `
snapshots:
  - name: y
    relation: ref('h2')
    config: { unique_key: id, strategy: timestamp, updated_at: at_, hard_deletes: new_record, snapshot_meta_column_names: { dbt_valid_to: until } }`,
      'models/h2.sql': 'select 1 as id, 2 as at_',
    });
    const h = assetOf(estate, 'snapshot.shop.h');
    expect(h).toMatchObject({
      relation: 'db.history.h',
      build: { snapshot: { strategy: 'check', compared: ['amount'] } },
    });
    expect(h.columns[0].sources[0]).toMatchObject({ file: 'snapshots/file.sql', line: 4 });
    expect(edgesOf(h.columns[3].sources)).toEqual(['source.shop.raw.orders:amount', 'source.shop.raw.orders:id']);
    expect(assetOf(estate, 'y').shape).toEqual([
      'ID',
      'AT_',
      'DBT_SCD_ID',
      'DBT_UPDATED_AT',
      'DBT_VALID_FROM',
      'UNTIL',
      'DBT_IS_DELETED',
    ]);
  });

  test('a Python model is opaque, with its references and config', async () => {
    const estate = await compile({
      'models/a.sql': ONE,
      'models/s.yml': `${SOURCES}models: [{ name: p, columns: [{ name: score }] }]`,
      'models/p.py': `def model(dbt, session):
    dbt.config(materialized="table", alias="scores", packages=["numpy"])
    # dbt.ref("gone")
    return dbt.ref("a").join(dbt.source(
        "raw", "orders"))`,
    });
    expect(assetOf(estate, 'p')).toMatchObject({
      status: 'failed',
      relation: 'db.mart.scores',
      definition: { kind: 'opaque' },
      parents: ['model.shop.a', 'source.shop.raw.orders'],
      shape: [{ known: ['SCORE'], absent: [] }],
      problems: [{ code: 'python-model' }],
    });
  });

  test("a seed's digests follow its cells, their order and their types", async () => {
    const content = async (csv: string, types = '{}') => {
      const { assets } = await compile({
        'seeds/s.csv': csv,
        'dbt_project.yml': `name: shop\nseeds: { +column_types: ${types} }`,
      });
      if (assets[0].definition.kind !== 'seed') throw new Error('not a seed');
      return assets[0].definition.content;
    };
    const base = await content('a,b\n1,x\n2,y\n');
    const differs = (other: typeof base) => [
      other.unordered !== base.unordered,
      ...other.columns.map((it, i) => it !== base.columns[i]),
    ];
    expect(base.rowCount).toBe(2);
    expect(differs(await content('a,b\n1,x\n2,z\n'))).toEqual([true, false, true]);
    expect(differs(await content('a,b\n2,y\n1,x\n'))).toEqual([false, true, true]);
    expect(differs(await content('a,b\n1,x\n2,y\n', '{ a: text }'))).toEqual([true, true, false]);
  });
});

describe('tables named in SQL', () => {
  test('resolve to the model that builds them, which is analysed first', async () => {
    const estate = await compile({ 'models/a.sql': 'select * from MART.Z', 'models/z.sql': ONE });
    expect(estate.assets.map(({ name }) => name)).toEqual(['z', 'a']);
    expect(assetOf(estate, 'a')).toMatchObject({ shape: ['ID'], parents: [], namedTables: ['model.shop.z'] });
  });

  test('are assets of their own when dbt does not know them', async () => {
    const estate = await compile({ 'models/a.sql': 'select *\nfrom Legacy.Erp.Items' });
    expect(estate.assets[0]).toMatchObject({
      id: 'table.legacy.erp.items',
      kind: 'table',
      location: { file: 'models/a.sql', line: 2 },
    });
    expect(estate.assets[1].openParents).toEqual(['table.legacy.erp.items']);
  });

  test('may be downstream of their reader', async () => {
    const estate = await compile({
      'models/a.sql': 'select max(id) as id from db.mart.b',
      'models/b.sql': "select * from {{ ref('a') }}",
    });
    expect(estate.assets.map((asset) => [asset.name, asset.shape, codesOf(asset)])).toEqual([
      ['a', ['ID'], []],
      ['b', ['ID'], []],
    ]);
  });
});
