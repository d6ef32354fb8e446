import { describe, expect, test } from '@jest/globals';
import { parseCatalog, parseManifest } from '../../src/dbt/index.js';
import { assetOf, codesOf, compile, edgesOf, model, print, SOURCES, sqlOf } from './project.js';

const MACROS = `
{% macro star(relation) %}{{ adapter.get_columns_in_relation(relation) | map(attribute='name') | join(', ') }}{% endmacro %}
{% macro union_relations(relations) %}{% for r in relations %}
  select {% for c in adapter.get_columns_in_relation(r) %}{{ c.quoted }}::{{ c.data_type }} as {{ c.name }}{% endfor %} from {{ r }}
  {{ 'union all' if not loop.last }}{% endfor %}{% endmacro %}`;
const FILES = { 'macros/m.sql': MACROS, 'models/s.yml': SOURCES, 'models/a.sql': 'select 1 as id, 2::float as "Rate"' };
const tableOf = (...names: string[]) => ({
  columns: Object.fromEntries(names.map((name, index) => [name, { name, type: 'NUMBER', index }]).reverse()),
});

describe('columns', () => {
  test('come from the query, whatever an old catalog says', async () => {
    const catalog = parseCatalog({ nodes: { 'model.shop.a': tableOf('OLD') }, sources: {} });
    expect(await print("{{ star(ref('a')) }}", FILES, { catalog })).toBe('ID, Rate');
  });

  test('then from the catalog, also through a star', async () => {
    const catalog = parseCatalog({ nodes: {}, sources: { 'source.shop.raw.orders': tableOf('ID', 'TAX') } });
    const files = { ...FILES, 'models/b.sql': "select * from {{ source('raw', 'orders') }}" };
    const m = await model("select {{ star(ref('b')) }} from {{ ref('b') }}", files, { catalog });
    expect([m.status, m.shape]).toEqual(['complete', ['ID', 'TAX']]);
  });

  test('then from YAML, which makes the model partial and its own list open', async () => {
    const m = await model("{% set s = source('raw', 'orders') %}select {{ star(s) }} from {{ s }}", FILES);
    expect(m).toMatchObject({ status: 'partial', shape: ['ID', 'AMOUNT', { known: [] }] });
    expect(m.problems).toMatchObject([
      { severity: 'gap', code: 'unknown-columns', assets: ['source.shop.raw.orders'] },
    ]);
  });

  test('are never silently none', async () => {
    const m = await model("{% set s = source('raw', 'events') %}select {{ star(s) }} from {{ s }}", FILES);
    expect(codesOf(m)).toContain('gap unknown-columns');
    expect(m.problems.filter(({ severity }) => severity === 'fault')).toEqual([]);
  });

  test('an unknown type matters, except to a union', async () => {
    const files = { ...FILES, 'models/b.sql': 'select 1 as id', 'models/c.sql': 'select 1 as id' };
    const union = await model("{{ union_relations([ref('b'), ref('c')]) }}", files);
    expect([union.status, edgesOf(union.columns[0].sources)]).toEqual([
      'complete',
      ['model.shop.b:id', 'model.shop.c:id'],
    ]);
    const typed = (index: number) =>
      `select '{{ execute and adapter.get_columns_in_relation(ref('a'))[${index}].is_float() }}' as x -- {{ ref('a') }}`;
    expect(codesOf(await model(typed(0), files))).toEqual(['gap unknown-type']);
    expect(sqlOf(await model(typed(1), files))).toContain("'True'");
  });
});

test('a guessed type leaves the column list closed only when it goes into a cast', async () => {
  const each = (body: string) =>
    `select 1 as x {% for c in adapter.get_columns_in_relation(ref('a')) %}${body}{% endfor %}`;
  expect((await model(each(', null::{{ c.data_type }} as {{ c.quoted }}'), FILES)).shape).toEqual(['X', 'ID', 'Rate']);
  const chosen = await model(each('{% if c.is_number() %}, 1 as {{ c.quoted }}{% endif %}'), FILES);
  expect(chosen.shape).toEqual(['X', 'Rate', { known: [], absent: [] }]);
});

describe('existence', () => {
  test("dbt's assets exist, and a model's own table only in its incremental branch", async () => {
    const m = await model(
      `{{ config(materialized='incremental') }}select '{{ adapter.get_relation('db', 'raw', 'orders') is not none }}
      {{ load_relation(ref('a')).is_view }} {{ load_relation(this) is not none }} {{ star(this) }}' as x`,
      FILES,
    );
    expect([m.status, sqlOf(m), sqlOf(m, 'incremental')]).toEqual([
      'complete',
      "select 'True True False ' as x",
      "select 'True True True X' as x",
    ]);
  });

  test('any other relation is a guess', async () => {
    expect(codesOf(await model("select '{{ adapter.get_relation('x', 'y', 'z') }}' as x"))).toEqual([
      'gap unknown-relation',
    ]);
  });
});

describe('queries', () => {
  const PIVOT = `select id
    {% for v in run_query(values_query()).columns[0].values() %}, 1 as {{ v }}{% endfor %} from {{ ref('a') }}`;
  const QUERY = '{% macro values_query() %}select 1{% endmacro %}';
  const files = { ...FILES, 'macros/q.sql': QUERY };

  test('a result that is read makes the model partial, and its readers are not blamed', async () => {
    const estate = await compile({
      ...files,
      'models/m.sql': PIVOT,
      'models/r.sql': "select card from {{ ref('m') }}",
    });
    expect(assetOf(estate, 'm')).toMatchObject({ status: 'partial', problems: [{ code: 'needs-data', line: 2 }] });
    expect(edgesOf(assetOf(estate, 'm').columns[0].sources)).toEqual(['model.shop.a:id']);
    expect(assetOf(estate, 'r').problems).toEqual([]);
  });

  describe('a result that is only printed inside a string', () => {
    const latest = (use) =>
      "-- depends_on: {{ ref('a') }}" +
      `{% set last = run_query('select max(id) from ' ~ ref('a') ~ ';').columns[0][0] if execute else 0 %}\n${use}`;

    test('is followed as a subquery', async () => {
      const m = await model(latest("select 1 as x\nwhere 'at {{ last }}' > 'b'\nand gone"), FILES);
      expect(edgesOf(m.rowSources)).toEqual(['model.shop.a:id']);
      expect(m.problems).toMatchObject([{ severity: 'fault', column: 'gone', line: 4 }]);
    });

    test.each([
      "select '{{ last }}' as x {% if last is none %}, 2 as y{% endif %}",
      "select '{{ last }}' as x {% if last %}, 2 as y{% endif %}",
      'select {{ last }} as x',
      'select {{ last | int }} as x',
    ])('needs the data in %s', async (use) => {
      expect(codesOf(await model(latest(use), FILES))).toEqual(['gap needs-data']);
    });
  });

  test('what follows from the invented answer is a gap', async () => {
    const raises =
      "{% if execute and run_query('q') | length == 0 %}{{ exceptions.raise_compiler_error('empty') }}{% endif %}";
    expect(codesOf(await model(raises))).toEqual(['gap needs-data', 'gap compiler-error']);
    expect(
      codesOf(await model("select {{ run_query('q').rows[0][0] }} as x, gone from {{ ref('a') }}", FILES)),
    ).toEqual(['gap needs-data', 'gap missing-column']);
  });

  test('an unread result and a date spine leave it complete', async () => {
    expect((await model("{% do run_query('alter session set x = 1') %}select 1 as x")).status).toBe('complete');
    expect((await model(`{{ dbt.date_spine('day', "'2020-01-01'::date", 'current_date') }}`)).status).toBe('complete');
  });

  test('a table that the model fills and then reads is a gap', async () => {
    const m = await model(
      "{% do run_query('create table s.tmp as select * from ' ~ ref('a')) %}select id from s.tmp",
      FILES,
    );
    expect(codesOf(m)).toEqual(['gap side-effect']);
  });

  test("a manifest's SQL stands in while the file and its macros are unchanged", async () => {
    const manifest = parseManifest({
      nodes: {
        'model.shop.a': { raw_code: '', relation_name: 'ci.pr_1.a' },
        'model.shop.m': {
          raw_code: PIVOT,
          compiled_code: 'select id, 1 as card from ci.pr_1.a',
          depends_on: { macros: ['macro.shop.values_query', 'macro.dbt.run_query'] },
        },
      },
      macros: { 'macro.shop.values_query': { macro_sql: QUERY } },
    });
    const m = await model(`${PIVOT}\n`, files, { manifest });
    expect([m.status, m.shape, edgesOf(m.columns[0].sources)]).toEqual([
      'partial',
      ['ID', 'CARD'],
      ['model.shop.a:id'],
    ]);
    expect(sqlOf(await model(`${PIVOT} limit 1`, files, { manifest }))).not.toContain('card');
    expect(
      sqlOf(await model(PIVOT, { ...files, 'macros/q.sql': QUERY.replace('1', '2') }, { manifest })),
    ).not.toContain('card');
  });

  test('other JSON is refused with the cause', () => {
    expect(() => parseCatalog({ nodes: { a: {} }, sources: {} })).toThrow(
      /not a dbt catalog.json \(at nodes.a.columns/,
    );
    expect(() => parseManifest([])).toThrow(/not a dbt manifest.json/);
  });
});
