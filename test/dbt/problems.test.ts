import { describe, expect, test } from '@jest/globals';
import { compileEstate } from '../../src/dbt/index.js';
import { assetOf, codesOf, compile, model, SETTINGS, SOURCES, treeOf } from './project.js';

const ONE = 'select 1 as id';

describe('a bad model', () => {
  test.each([
    ['select 1\n{% if x %}', 'fault invalid-jinja', 'failed'],
    ['select 1\n{{ nope() }}', 'fault undefined-macro', 'failed'],
    ["select 1\n{{ exceptions.raise_compiler_error('no') }}", 'fault compiler-error', 'failed'],
    ["select 1\n{{ 1 + 'a' }}", 'fault template-error', 'failed'],
    ['select 1\n{{ adapter.exotic() }}', 'gap unsupported-jinja', 'failed'],
    ['select 1\n{{ dbt.get_merge_sql() }}', 'gap unsupported-jinja', 'failed'],
    ["select 1\n{{ 'x' * 999999999 }}", 'gap over-limit', 'failed'],
    ["select id\nfrom {{ ref('gone') }}", 'fault missing-ref', 'partial'],
    ["select id\nfrom {{ ref('off') }}", 'fault missing-ref', 'partial'],
    ["select id\nfrom {{ source('raw', 'gone') }}", 'fault missing-ref', 'partial'],
    ["select\ngone from {{ ref('good') }}", 'fault missing-column', 'partial'],
    ["select id from {{ ref('good') }}\nwhere id > {{ var('least') }}", 'gap missing-var', 'partial'],
    ["select id\nfrom {{ env_var('DB') }}.s.t", 'gap missing-env-var', 'partial'],
    ["select\n'{{ target.warehouse }}' as w", 'gap missing-target', 'partial'],
  ])('%j', async (template, problem, status) => {
    const estate = await compile({
      'models/m.sql': template,
      'models/good.sql': ONE,
      'models/off.sql': '{{ config(enabled=false) }}',
    });
    const m = assetOf(estate, 'm');
    expect([codesOf(m), m.status]).toEqual([[problem], status]);
    expect(m.problems[0]).toMatchObject({ file: 'models/m.sql', line: 2 });
    expect(assetOf(estate, 'good').status).toBe('complete');
  });

  test('keeps its parents, and offers its YAML columns as open, or closed under a contract', async () => {
    const files = (enforced: boolean) => ({
      'models/a.sql': ONE,
      'models/p.yml': `models: [{ name: m, config: { contract: { enforced: ${enforced} } }, columns: [{ name: id }] }]`,
    });
    const broken = "{% if %} select * from {{ ref('a') }}";
    expect(await model(broken, files(false))).toMatchObject({ parents: ['model.shop.a'], shape: [{ known: ['ID'] }] });
    expect((await model(broken, files(true))).shape).toEqual(['ID']);
  });

  test('an error in a macro points at the call and names the macro file', async () => {
    const m = await model('select\n\n{{ f() }}', { 'macros/f.sql': '\n{% macro f() %}\n\n{{ g() }}{% endmacro %}' });
    expect(m.problems).toMatchObject([
      { line: 3, message: 'g is not defined.', fix: expect.stringContaining('macros/f.sql, line 4') },
    ]);
  });

  test('a missing var says how to set it, and invents no column', async () => {
    const m = await model("select {{ var('rate') }} as x from {{ source('raw', 'orders') }}", {
      'models/s.yml': SOURCES,
    });
    expect(m.problems[0].fix).toBe('Set rate under `vars:` in .callisto.yml.');
    expect(m.columns[0].sources).toEqual([]);
  });
});

describe('a bad graph', () => {
  test('each model of a cycle has the fault, and no other', async () => {
    const from = (name: string) => `select * from {{ ref('${name}') }}`;
    const estate = await compile({ 'models/a.sql': from('b'), 'models/b.sql': from('c'), 'models/c.sql': from('b') });
    expect(['a', 'b', 'c'].map((name) => codesOf(assetOf(estate, name)))).toEqual([
      [],
      ['fault ref-cycle'],
      ['fault ref-cycle'],
    ]);
  });

  test('a name or relation taken twice', async () => {
    expect(codesOf(await model(ONE, { 'models/x/m.sql': ONE }))).toEqual(['fault duplicate-name']);
    expect(codesOf(await model(`{{ config(alias='a') }}${ONE}`, { 'models/a.sql': ONE }))).toEqual([
      'fault duplicate-relation',
    ]);
  });

  test('a contract is broken by a missing column and by an extra one', async () => {
    const contract =
      'models:\n  - name: m\n    config: { contract: { enforced: true } }\n    columns:\n      - name: id\n      - name: b';
    expect((await model('select 1 as ID, 2 as c', { 'models/p.yml': contract })).problems).toMatchObject([
      { severity: 'fault', code: 'broken-contract', column: 'b', file: 'models/p.yml', line: 6 },
      { severity: 'fault', code: 'broken-contract', column: 'c' },
    ]);
  });

  test('a long chain does not overflow the stack', async () => {
    const name = (index: number) => `m${String(index).padStart(4, '0')}`;
    const chain = Array.from({ length: 1500 }, (_, i) => [
      `models/${name(i)}.sql`,
      `select id from {{ ref('${name(i + 1)}') }}`,
    ]);
    const estate = await compile({ ...Object.fromEntries(chain), 'models/m1500.sql': ONE });
    expect([estate.assets[0].name, estate.assets.at(-1)?.name]).toEqual(['m1500', 'm0000']);
  });
});

describe('a bad file', () => {
  test('no project gives an empty estate', async () => {
    expect(await compileEstate(treeOf({ 'a.sql': ONE }), SETTINGS)).toMatchObject({
      projects: [],
      assets: [],
      problems: [],
    });
  });

  test.each([
    ['name: shop\nmodels:\n\t+a: b', 'invalid-yaml', 3],
    ['', 'invalid-project', 1],
    ['- a', 'invalid-yaml', 1],
  ])('dbt_project.yml %j', async (text, code, line) => {
    const estate = await compile({ 'dbt_project.yml': text, 'models/m.sql': ONE });
    expect(estate).toMatchObject({
      projects: [],
      problems: [{ severity: 'fault', code, line, file: 'dbt_project.yml', fix: expect.any(String) }],
    });
  });

  test('invalid YAML and macros are reported once, and their users are not blamed', async () => {
    const estate = await compile({
      'models/s.yml': 'sources:\n  - name: raw\n   tables: []',
      'macros/a.sql': '{% macro f() %}',
      'macros/b.sql': '{% macro g() %}\n{{ 1 + }}{% endmacro %}{% macro h() %}1{% endmacro %}',
      'models/a.sql': "select id from {{ source('raw', 'orders') }}",
      'models/b.sql': 'select {{ f() }}',
      'models/c.sql': 'select {{ h() }} as id',
    });
    expect(estate.problems.map(({ file, line, code }) => `${file}:${line} ${code}`)).toEqual([
      'macros/a.sql:1 invalid-jinja',
      'macros/b.sql:2 invalid-jinja',
      'models/s.yml:3 invalid-yaml',
    ]);
    expect(['a', 'b', 'c'].map((name) => codesOf(assetOf(estate, name)))).toEqual([
      ['gap unread-properties'],
      ['gap unread-macro'],
      [],
    ]);
  });

  test.each([
    ['models:\n  name: m', 'fault invalid-properties'],
    ['models:\n  - description: x', 'fault invalid-properties'],
    ['models: [{ name: m }, { name: m }]', 'fault duplicate-name'],
    ['a: &a [*a]', 'gap yaml-too-large'],
    [
      ['l0: &l0 x', ...Array.from({ length: 30 }, (_, i) => `l${i + 1}: &l${i + 1} [*l${i}, *l${i}]`)].join('\n'),
      'gap yaml-too-large',
    ],
  ])('properties %#', async (yaml, problem) => {
    const estate = await compile({ 'models/m.sql': ONE, 'models/p.yml': yaml });
    expect([codesOf(estate), assetOf(estate, 'm').status]).toEqual([[problem], 'complete']);
  });

  test('a seed with a long row', async () => {
    const { assets } = await compile({ 'seeds/s.csv': 'a,b\n1,2\n1,2,3\n' });
    expect(assets[0]).toMatchObject({ status: 'failed', problems: [{ code: 'invalid-seed', line: 3 }] });
  });

  test('an abandoned file is not read, whatever the cache holds', async () => {
    const files = { 'dbt_project.yml': 'name: shop', 'models/m.sql': ONE };
    const [cache, reads] = [new Map(), []];
    await compileEstate(treeOf(files), SETTINGS, { cache });
    const { assets } = await compileEstate(
      treeOf(files, reads),
      { ...SETTINGS, abandoned: { 'models/m.sql': 'it took too long.' } },
      { cache },
    );
    expect([codesOf(assets[0]), assets[0].status, reads]).toEqual([['gap abandoned'], 'failed', []]);
  });
});
