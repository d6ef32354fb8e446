import { describe, expect, test } from '@jest/globals';
import { estateOf, impactOf, LIBRARY, named, staging, summary } from './project.js';

const MACROS = `
{% macro values_of(relation, column) %}
  {% if not execute %}{{ return([]) }}{% endif %}
  {% call statement('values', fetch_result=true) %}select {{ column }} from {{ relation }} group by 1{% endcall %}
  {% set rows = load_result('values')['data'] %}
  {{ return(rows | map(attribute=0) | list if rows else none) }}
{% endmacro %}
{% macro columns_of(relation, but=[]) %}
  {{ adapter.get_columns_in_relation(relation) | map(attribute='name') | map('lower') | reject('in', but) | join(', ') }}
{% endmacro %}
{% macro union_of(relations, include=[]) %}
  {% set all = {} %}
  {% for r in relations %}{% for c in adapter.get_columns_in_relation(r) if not include or c.name | lower in include %}
    {% do all.update({c.name: c}) %}
  {% endfor %}{% endfor %}
  {% if execute and not all %}{{ exceptions.raise_compiler_error('nothing to combine') }}{% endif %}
  {% for r in relations %}
    {% set own = adapter.get_columns_in_relation(r) | map(attribute='name') | list %}
    select {% for name, c in all.items() %}
      cast({{ c.quoted if name in own else 'null' }} as {{ c.data_type }}) as {{ c.quoted }}{{ ',' if not loop.last }}
    {% endfor %} from {{ r }} {{ 'union all' if not loop.last }}
  {% endfor %}
{% endmacro %}
{% macro tables_like(schema, name) %}
  {% set found = [] %}
  {% for row in run_query("select table_schema, table_name from db.information_schema.tables
      where table_schema ilike '" ~ schema ~ "' and table_name ilike '" ~ name ~ "'") if execute %}
    {% do found.append(api.Relation.create('db', row.table_schema, row.table_name)) %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}`;

const SOURCES = `
sources:
  - name: desk
    tables:
      - { name: north, columns: [{ name: card }] }
      - name: south`;
const [NORTH, SOUTH] = ["source('desk', 'north')", "source('desk', 'south')"];
const COMMON = { 'macros/ask.sql': MACROS, 'models/desk.yml': SOURCES };

const pivot = (cell = 'fine') => `select member_id,
  {% for v in values_of(ref('loans'), 'days') %}
    sum(case when days = '{{ v }}' then ${cell} end) as after_{{ v | lower | replace(' ', '_') }}{{ ',' if not loop.last }}
  {% endfor %}
  from {{ ref('loans') }} group by 1`;

const contract = (...names: string[]) => `
models:
  - name: m
    config: { contract: { enforced: true } }
    columns: [${names.map((name) => `{ name: ${name}, data_type: int }`).join(', ')}]`;

async function modelOf(sql: string, files = {}, dialect?: string) {
  const estate = await estateOf({ ...LIBRARY, ...COMMON, 'models/m.sql': sql, ...files }, dialect);
  const m = named(estate.assets, 'm');
  const edges = (list) => list.map(({ asset, column }) => `${asset.split('.').at(-1)}.${column}`).sort();
  return {
    ...m,
    estate,
    codes: m.problems.map(({ severity, code }) => `${severity} ${code}`),
    isOpen: m.shape.some((name) => typeof name !== 'string'),
    lineage: Object.fromEntries(m.columns.map(({ name, sources }) => [name, edges(sources)])),
    rows: edges(m.rowSources),
  };
}

describe('lineage', () => {
  test.each(['snowflake', 'bigquery', 'duckdb'])('of a pivot over fetched values, in %s', async (dialect) => {
    expect(await modelOf(pivot(), {}, dialect)).toMatchObject({
      status: 'partial',
      codes: ['gap needs-data'],
      isOpen: true,
      lineage: { member_id: ['loans.member_id'] },
      rows: ['loans.days', 'loans.fine', 'loans.member_id'],
    });
  });

  test.each([
    ['a pair', "{% for a, b in run_query('select 1 as a, 2 as b') %}{{ a }} as {{ b }},{% endfor %}"],
    ['a row', "{% for r in run_query('q').rows %}fine as {{ 'x_' + r['a'] }},{% endfor %}"],
    ['a slice', "{% for r in run_query('q') %}fine as {{ (r[0] | upper)[:5] }},{% endfor %}"],
    ['a row as a mapping', "{% for k, v in run_query('q').rows[0].items() %}'{{ v }}' as {{ k }},{% endfor %}"],
    [
      'a mapping of columns',
      `{% set d = {} %}{% for k, c in run_query('select 1 as kind').columns.items() %}{% do d.update({k: c.values()}) %}
       {% endfor %}{% if execute %}{{ 'fine as x_' ~ d['KIND'][0] }},{% endif %}`,
    ],
  ])('of a loop over %s', async (_, loop) => {
    const m = await modelOf(`select ${loop} loan_id from {{ ref('loans') }}`, {}, 'snowflake');
    expect([m.codes, m.isOpen, m.lineage]).toEqual([['gap needs-data'], true, { loan_id: ['loans.loan_id'] }]);
    expect(JSON.stringify(m.estate)).not.toMatch(/qjx|qzx|callisto_unset/i);
  });

  test('of a loop over unlisted columns follows each by its name', async () => {
    const m = await modelOf(
      `with s as (select {{ columns_of(${SOUTH}) }} from {{ ${SOUTH} }}) select due + 1 as late, * from s`,
    );
    expect([m.codes, m.lineage]).toEqual([['gap unknown-columns'], { late: ['south.due'] }]);
    expect(m.openParents).toEqual(['source.library.desk.south']);
  });

  test('of a union guesses that each side has what the other does, or what it is told to include', async () => {
    const m = await modelOf(`{{ union_of([${NORTH}, ${SOUTH}], ['card', 'due']) }}`);
    expect([m.isOpen, m.lineage]).toEqual([
      true,
      { card: ['north.card', 'south.card'], due: ['north.due', 'south.due'] },
    ]);
    expect(m.columns[0].sources.map(({ evidence }) => evidence)).toEqual(['parsed', 'inferred']);
  });

  test('of a union over tables that a query finds invents no table, column or type', async () => {
    const m = await modelOf("{{ union_of(tables_like('events', '%'), include=['id']) }}");
    expect([m.codes, m.isOpen, m.namedTables, m.columns]).toEqual([
      ['gap needs-data'],
      true,
      [],
      [{ name: 'id', line: 1, sources: [] }],
    ]);
    expect(m.estate.assets.filter(({ kind }) => kind === 'table')).toEqual([]);
  });

  test('survives a loop that picks nothing, and an error that only a row would raise', async () => {
    const picked = await modelOf(`select card, {% for c in adapter.get_columns_in_relation(${NORTH})
      if c.name.startswith('UTM') %}{{ c.name }}{% endfor %}, 1 as one from {{ ${NORTH} }}`);
    expect([picked.isOpen, picked.lineage]).toEqual([true, { card: ['north.card'], one: [] }]);
    const guarded =
      await modelOf(`{% if execute and run_query('q') | length %}{{ exceptions.raise_compiler_error('bad') }}
      {% endif %} select fine from {{ ref('loans') }}`);
    expect([guarded.codes, guarded.lineage]).toEqual([['gap needs-data'], { fine: ['loans.fine'] }]);
  });

  test("a mark that the author wrote is only a column's name", async () => {
    expect((await modelOf('select 1 as ‹value›')).isOpen).toBe(false);
  });
});

describe('a change above a pivot', () => {
  const above = (change, sql = pivot()) => impactOf(change, { ...COMMON, 'models/m.sql': sql });

  test('passes it by when it neither reads nor names the column', async () => {
    const added = await above(staging('fine\n', 'fine, waived\n'));
    expect([added.verdict, summary(added).m]).toEqual(['additive', undefined]);
    expect(summary(await above(staging('loan_id', 'loan_id + 1 as loan_id'))).m).toBeUndefined();
  });

  test('changes the open columns when it reads it', async () => {
    expect(summary(await above(staging('fine\n', 'fine * 2 as fine\n'))).m).toBe('unknown ~*');
  });

  test.each([
    ['an arm for one value', pivot("{{ 'loan_id' if v | lower == 'x' else 'fine' }}")],
    ['a name that the data gives for some values', pivot('{% if v > 1 %}{{ v }}{% else %}fine{% endif %}')],
    [
      'a loop that drops the stand-in',
      `select fine {% for v in values_of(ref('loans'), 'days')[1:] %}, {{ v }}{% endfor %} from {{ ref('loans') }}`,
    ],
    ['an arm for a later value', pivot('{% if loop.first %}fine{% else %}loan_id{% endif %}')],
    ['a name that the data gives', pivot('{{ v }}')],
    ['the query for the values', pivot().replace("'days')", "'loan' ~ '' ~ '_i' ~ 'd')")],
    ['a query of the catalog', pivot().replace("ref('loans'), 'days'", "'information_schema.columns', 'c'")],
    ['a star in an arm', pivot('{% if not loop.last %}hash(loans.*){% else %}fine{% endif %}')],
  ])('is unknown where %s may read it', async (_, sql) => {
    expect(summary(await above(staging('loan_id', 'loan_id + 1 as loan_id'), sql)).m).toBe('unknown');
  });

  test('breaks it by dropping the column that it asks for, as that query is sure to run', async () => {
    const impact = await above({ ...staging('  days,\n', ''), 'models/late.sql': null });
    expect(named(impact.models, 'm').faults).toMatchObject([{ code: 'missing-column', column: 'days', line: 2 }]);
  });

  test('is unknown where only the query for the values reads the table', async () => {
    const sql = pivot().replace("ref('loans'), 'days'", "'db.main.late', 'loan_id'");
    const impact = await above({ 'models/late.sql': `${LIBRARY['models/late.sql']} + 1` }, sql);
    expect(summary(impact).m).toBe('unknown');
  });
});

describe('a change to a model with open columns', () => {
  const star = (but: string) => `select {{ columns_of(${SOUTH}, ['${but}']) }} from {{ ${SOUTH} }}`;

  test('is unknown though its SQL comes out the same, and blames no reader', async () => {
    const files = { ...COMMON, 'models/m.sql': star('a'), 'models/r.sql': "select b from {{ ref('m') }}" };
    expect(summary(await impactOf({ 'models/m.sql': star('b') }, files))).toEqual({ m: 'unknown', r: 'unknown' });
  });

  test('so is a reader that moves between two of them', async () => {
    const files = {
      ...COMMON,
      'models/a.sql': "{{ union_of(tables_like('web', '%'), ['id']) }}",
      'models/b.sql': "{{ union_of(tables_like('app', '%'), ['id']) }}",
      'models/r.sql': "select id from {{ ref('a') }}",
    };
    expect(summary(await impactOf({ 'models/r.sql': "select id from {{ ref('b') }}" }, files))).toEqual({
      r: 'unknown',
    });
  });

  test.each([
    ['main', 'lat%', 'unknown'],
    ['main', 'web_%', undefined],
    ['events', '%', undefined],
  ])('one that finds the tables %s.%s may read a model without a ref', async (schema, name, effect) => {
    const files = { ...COMMON, 'models/m.sql': `{{ union_of(tables_like('${schema}', '${name}')) }}` };
    expect(summary(await impactOf({ 'models/late.sql': `${LIBRARY['models/late.sql']} + 1` }, files)).m).toBe(effect);
  });

  test.each([
    ['db.information_schema.tables', 'unknown'],
    ['db.setup.targets', 'unknown'],
    ["db.information_schema.tables where not (table_name like 'web%')", 'unknown'],
    ["db.information_schema.tables where table_name like 'web%' or row_count > 0", 'unknown'],
    [
      "db.information_schema.tables where table_name = 'a' union select s, t from db.information_schema.views",
      'unknown',
    ],
    ["db.information_schema.tables where lower(table_name) in ('web', 'late')", 'unknown'],
    ["db.information_schema.tables t where t.table_schema in ('web', 'app') order by 1", undefined],
    ["db.information_schema.tables where row_count > 0 and (table_name like 'web%' or table_name = 'app')", undefined],
  ])('one that takes its tables from %s', async (from, effect) => {
    const sql = `{% for row in run_query("select table_schema, table_name from ${from}") %}
      select id from db.{{ row[0] }}.{{ row[1] }} {{ 'union all' if not loop.last }}{% endfor %}`;
    const change = { 'models/late.sql': `${LIBRARY['models/late.sql']} + 1` };
    expect(summary(await impactOf(change, { 'models/m.sql': sql })).m).toBe(effect);
  });

  test("YAML that lists other columns of a source changes nothing in a union's table", async () => {
    const files = { ...COMMON, 'models/m.sql': `{{ union_of([${NORTH}, ${SOUTH}]) }}` };
    expect((await impactOf({ 'models/desk.yml': SOURCES.replace('card', 'due') }, files)).verdict).toBe('no-change');
    const moved = { 'models/desk.yml': SOURCES.replace('name: north', 'name: north, identifier: up') };
    expect((await impactOf(moved, files)).verdict).toBe('changes-data');
  });

  test('a column that its parent gains passes through the loop', async () => {
    const files = {
      ...COMMON,
      'macros/all.sql':
        "{% macro all_of(r) %}{{ adapter.get_columns_in_relation(r) | join(', ', attribute='name') }}{% endmacro %}",
      'models/p.sql': `select * from {{ ${SOUTH} }}`,
      'models/m.sql': "select {{ all_of(ref('p')) }} from {{ ref('p') }}",
    };
    const impact = await impactOf({ 'models/p.sql': `select *, 1 as one from {{ ${SOUTH} }}` }, files);
    expect([impact.verdict, summary(impact)]).toEqual(['additive', { p: '+one', m: '+one' }]);
  });
});

describe('an enforced contract', () => {
  const UNION = `with u as ({{ union_of([${NORTH}, ${SOUTH}]) }}) select *, 1 as one from u`;
  const STAR = `select * from {{ ${SOUTH} }}`;
  const reader = (columns: string) => ({ 'models/r.sql': `select ${columns} from {{ ref('m') }}` });
  const files = (sql: string, ...names: string[]) => ({
    ...COMMON,
    ...reader('card'),
    'models/m.sql': sql,
    'models/m.yml': contract(...names),
  });

  test('closes the list, and each column is traced', async () => {
    const m = await modelOf(UNION, files(UNION, 'card', 'due', 'one'));
    expect([m.codes.includes('gap broken-contract'), m.shape]).toEqual([false, ['CARD', 'DUE', 'ONE']]);
    expect(m.lineage.due).toEqual(['north.due', 'south.due']);
    expect(named(m.estate.assets, 'r').status).toBe('complete');
  });

  test.each([UNION, `select *, 1 as one from {{ ${SOUTH} }}`])('lets a reader be judged by it: %s', async (sql) => {
    const base = files(sql, 'card', 'due', 'one');
    expect((await impactOf(reader('card, due'), base)).verdict).toBe('additive');
    expect((await impactOf(reader('card, gone'), base)).verdict).toBe('breaking');
  });

  test('is not in force on an ephemeral model', async () => {
    const sql = `{{ config(materialized='ephemeral') }}${STAR}`;
    expect((await modelOf(sql, files(sql, 'card'))).isOpen).toBe(true);
  });

  test.each([
    ['a column that only the contract gains', { 'models/m.yml': contract('card', 'due', 'fee') }, 'unknown'],
    ['a column that only the contract loses', { 'models/m.yml': contract('card') }, 'changes-data'],
    ['a second star', { 'models/m.sql': `select s.*, s.* exclude (card, due) from {{ ${SOUTH} }} s` }, 'unknown'],
    ['a promised column left out', { 'models/m.sql': STAR.replace('*', '* exclude (due)') }, 'breaking'],
    [
      'a column that both gain',
      { 'models/m.sql': STAR.replace('*', '*, 1 as one'), 'models/m.yml': contract('card', 'due', 'one') },
      'additive',
    ],
  ])('over a star: %s', async (_, change, verdict) => {
    expect((await impactOf(change, files(STAR, 'card', 'due'))).verdict).toBe(verdict);
  });
});
