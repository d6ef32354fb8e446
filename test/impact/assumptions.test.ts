import { describe, expect, test } from '@jest/globals';
import { named } from './project.js';
import { deployed, failing, gapCodes, lineageOf, project, reviewOf, source } from './repository.js';

const [WIDE, NARROW] = ['select 1 as id, 2 as fee', 'select 1 as id'];
const ALONE = { 'dbt_project.yml': 'name: gym', 'models/visits.sql': WIDE };
const DROP = { 'models/visits.sql': NARROW };
const reading = (from: string) => ({ ...ALONE, 'models/fees.sql': `select fee from ${from}` });

describe('a name in the same project', () => {
  test.each([
    ['a bare name', reading('visits')],
    ['a name printed from the target', reading('{{ target.database }}.{{ target.schema }}.visits')],
    [
      "a source in the target's schema",
      {
        ...reading("{{ source('own', 'visits') }}"),
        'models/s.yml': source('own', 'schema: "{{ target.schema }}"', 'visits'),
      },
    ],
  ])('%s breaks whatever the target is', async (_, files) => {
    expect(failing(await reviewOf(files, DROP))).toEqual(['model.gym.fees']);
  });

  test.each([
    ['the assumed name', reading('analytics.dbt.visits')],
    ['a name that may be the real one', reading('wh.core.visits')],
    [
      'a source',
      { ...reading("{{ source('own', 'visits') }}"), 'models/s.yml': source('own', 'schema: dbt', 'visits') },
    ],
  ])('%s may break, and no more', async (_, files) => {
    const impact = await reviewOf(files, DROP);
    expect([impact.verdict, named(impact.models, 'fees')]).toMatchObject(['changes-data', { unknown: true }]);
  });

  test('a guessed link keeps its lineage, as inferred, and passes on changes', async () => {
    const files = reading('analytics.dbt.visits');
    expect(named((await lineageOf(files)).assets, 'fees').columns[0].sources).toMatchObject([
      { asset: 'model.gym.visits', column: 'fee', evidence: 'inferred' },
    ]);
    const impact = await reviewOf(files, { 'models/visits.sql': 'select 1 as id, 3 as fee' });
    expect(named(impact.models, 'fees')).toMatchObject({ values: ['fee'], via: [{ evidence: 'inferred' }] });
  });

  test('a fault further down a guessed link is no fault', async () => {
    const files = {
      ...ALONE,
      'models/copy.sql': 'select * from analytics.dbt.visits',
      'models/coaches.sql': 'select 1 as coach',
      'models/both.sql': "select coach from {{ ref('copy') }}, {{ ref('coaches') }}",
    };
    const impact = await reviewOf(files, { 'models/visits.sql': `${WIDE}, 3 as coach` });
    expect([failing(impact), gapCodes(impact, 'both')]).toEqual([[], ['ambiguous-column']]);
  });

  test('the raw table that a model is made from is not that model', async () => {
    const files = { ...reading('raw.app.visits'), 'models/visits.sql': 'select id, fee from raw.app.visits' };
    const impact = await reviewOf(files, { 'models/visits.sql': 'select id from raw.app.visits' });
    expect(impact.models.map(({ name }) => name)).toEqual(['visits']);
  });

  test('two models clash for certain only if they do under any target', async () => {
    const twin = (config: string) => ({ 'models/twin.sql': `{{ config(alias='visits', ${config}) }}${NARROW}` });
    expect((await reviewOf(ALONE, twin('tags=[]'))).verdict).toBe('breaking');
    expect((await reviewOf(ALONE, twin("database='analytics'"))).verdict).toBe('unknown');
  });

  test('spelling out a database may or may not move a model', async () => {
    const files = {
      ...ALONE,
      'models/e.yml': `exposures: [{ name: board, type: dashboard, owner: { name: a }, depends_on: ["ref('visits')"] }]`,
    };
    const moved = (config: string) => reviewOf(files, { 'models/visits.sql': `{{ config(${config}) }}${WIDE}` });
    expect((await moved("database='analytics'")).verdict).toBe('unknown');
    expect((await moved("database='wh'")).consumers).toMatchObject([{ effect: 'may-break' }]);
    expect((await moved("schema='finance'")).verdict).toBe('breaking');
  });
});

describe("a sibling's source", () => {
  const siblings = (define, place: string) => ({
    ...define('core'),
    ...define('bi'),
    'core/models/visits.sql': WIDE,
    'bi/models/s.yml': source('up', place, 'visits'),
    'bi/models/fees.sql': "select fee from {{ source('up', 'visits') }}",
    'bi/models/ids.sql': "select id from {{ source('up', 'visits') }}",
  });
  const drop = { 'core/models/visits.sql': NARROW };

  test('breaks where both targets are known', async () => {
    expect(failing(await reviewOf(siblings(deployed, 'schema: core'), drop))).toEqual(['model.bi.fees']);
  });

  test.each(['schema: dbt', 'schema: "{{ target.schema }}"', 'database: wh, schema: core'])(
    'with %s and no profile, leaves only the reader of the column unknown',
    async (place) => {
      const impact = await reviewOf(siblings(project, place), drop);
      expect([impact.verdict, Object.fromEntries(impact.models.map(({ name, unknown }) => [name, unknown]))]).toEqual([
        'changes-data',
        { visits: false, fees: true },
      ]);
    },
  );

  test('is not a model whose own schema it does not end in', async () => {
    const files = { ...siblings(project, 'schema: raw'), ...project('core', 'models: { +schema: marts }') };
    expect((await reviewOf(files, drop)).models.map(({ name }) => name)).toEqual(['visits']);
  });

  test("breaks where both profiles name one database, and the schema is the model's own", async () => {
    const inDevelopment = (name: string) => ({
      ...project(name, 'models: { +schema: marts }'),
      [`${name}/profiles.yml`]: `${name}: { outputs: { dev: { type: postgres, dbname: wh, schema: jane } } }`,
      [`${name}/macros/names.sql`]: `{% macro generate_schema_name(custom, node) %}
        {{ custom if target.name == 'prod' else target.schema }}{% endmacro %}`,
    });
    expect(failing(await reviewOf(siblings(inDevelopment, 'schema: marts'), drop))).toEqual(['model.bi.fees']);
  });

  test('is linked by a manifest', async () => {
    const manifest = {
      nodes: { 'model.core.visits': { rawCode: '', macros: [], relation: 'wh.core.visits' } },
      macros: {},
    };
    const files = siblings(project, 'database: wh, schema: core');
    expect(failing(await reviewOf(files, drop, { manifest }))).toEqual(['model.bi.fees']);
  });
});

describe('an assumed dialect or target name', () => {
  const verdictOf = async (sql: string, settings?, files = {}) =>
    (await reviewOf({ ...ALONE, ...files }, { 'models/m.sql': sql }, settings)).verdict;
  const FROM = "from {{ ref('visits') }}";

  test.each([
    `select id ${FROM} where fee = "none"`,
    `{{ config(materialized='materialized_view') }}select id ${FROM}`,
    `{% if target.type != 'postgres' %}{{ exceptions.raise_compiler_error('no') }}{% endif %}select id ${FROM}`,
  ])('%s fails only once Snowflake is stated', async (sql) => {
    expect([await verdictOf(sql), await verdictOf(sql, { dialect: 'snowflake' })]).toEqual(['unknown', 'breaking']);
  });

  test.each([
    `select gone ${FROM}`,
    `select id, id ${FROM}`,
    `select id, sum(fee) as fee, fee as again ${FROM} group by 1`,
    `select id ${FROM} union all select id, fee ${FROM}`,
    `{{ config(materialized='tabel') }}select id ${FROM}`,
    `select {{ nowhere() }} ${FROM}`,
    `select gone ${FROM} {% if target.name == 'dev' %} limit 1 {% endif %}`,
    `select {% if target.name == 'prod' %} gone {% else %} id {% endif %} ${FROM}`,
  ])('%s fails anywhere', async (sql) => {
    expect(await verdictOf(sql)).toBe('breaking');
  });

  test('a branch that a target of another name would skip is no fault', async () => {
    const sql = `select {% if target.name == 'live' %} id {% else %} gone {% endif %} ${FROM}`;
    expect([await verdictOf(sql), await verdictOf(sql, { target: { name: 'prod' } })]).toEqual(['unknown', 'breaking']);
  });

  test('nor is a ref to a model that it would enable', async () => {
    const files = { 'models/live.sql': `{{ config(enabled=target.name == 'live') }}${NARROW}` };
    expect(await verdictOf("select id from {{ ref('live') }}", {}, files)).toBe('unknown');
  });
});

describe('an assumption decides nothing', () => {
  const verdictOf = async (files, change, settings?) =>
    (await reviewOf({ ...ALONE, ...files }, change, settings)).verdict;
  const tested = (test: string) => ({
    'models/t.yml': `models: [{ name: visits, columns: [{ name: fee, tests: [${test}] }] }]`,
  });

  test.each([
    [
      'a hook',
      {
        'models/m.sql': `{{ config(materialized='table', post_hook='delete from {{ this }} where fee = "x"') }}${WIDE}`,
      },
    ],
    [
      'a generic test',
      {
        ...tested('odd'),
        'macros/odd.sql': '{% test odd(model, column_name) %}select id from {{ model }} where fee = "x"{% endtest %}',
      },
    ],
    ["a test's filter", tested(`{ not_null: { config: { where: 'id = "x"' } } }`)],
  ])('of a string in double quotes in %s', async (_, change) => {
    expect([await verdictOf({}, change), await verdictOf({}, change, { dialect: 'snowflake' })]).toEqual([
      'unknown',
      'breaking',
    ]);
  });

  test.each([
    ["name == 'live'", 'unknown'],
    ["type == 'bigquery'", 'unknown'],
    ["name == 'dev'", 'breaking'],
    ["name != 'prod'", 'breaking'],
  ])('of a column that an ancestor selects where target.%s', async (condition, verdict) => {
    const files = {
      'models/visits.sql': `${WIDE}{% if target.${condition} %}, 3 as tax{% endif %}`,
      'models/copy.sql': "select * from {{ ref('visits') }}",
    };
    expect(await verdictOf(files, { 'models/m.sql': "select tax from {{ ref('copy') }}" })).toBe(verdict);
  });

  test('of a test that spells out the assumed name', async () => {
    const { consumers } = await reviewOf({ ...ALONE, 'tests/t.sql': 'select fee from analytics.dbt.visits' }, DROP);
    expect(consumers).toMatchObject([{ effect: 'may-break' }]);
  });

  test('of a name that becomes a ref', async () => {
    const change = reading("{{ ref('visits') }}");
    expect(await verdictOf(reading('analytics.dbt.visits'), change)).toBe('unknown');
    expect(await verdictOf(reading('visits'), change)).toBe('no-change');
  });

  test('of SQL for the warehouse, where only the tests install DuckDB', async () => {
    const change = { 'models/m.sql': `select id from {{ ref('visits') }} where fee = "none"` };
    expect(await verdictOf({ 'requirements-dev.txt': 'dbt-duckdb' }, change)).toBe('unknown');
    expect(await verdictOf({ 'requirements.txt': 'dbt-duckdb' }, change)).toBe('breaking');
  });

  test('of a move to another adapter', async () => {
    const installs = (text: string) => ({ 'requirements.txt': text });
    expect(await verdictOf(installs('dbt-bigquery==1.8'), installs('dbt-snowflake==1.8'))).toBe('unknown');
    expect(await verdictOf(installs('dbt-bigquery==1.8'), installs('dbt-bigquery==1.9'))).toBe('no-change');
  });
});

describe('another spelling of a name', () => {
  const STATED = { dialect: 'snowflake', target: { database: 'analytics', schema: 'dbt' } };
  const incremental = (name) => `{{ config(materialized='incremental') }} select 1 as id, 2 as ${name}`;

  test.each([
    ['loses its quotes', 'select 2 as "FEE"', 'select 2 as fee', 'unknown', 'no-change'],
    ['gains its database', 'select id from raw.t', 'select id from analytics.raw.t', 'unknown', 'no-change'],
    ['gains its schema', 'select id from t', 'select id from dbt.t', 'unknown', 'no-change'],
    ['gains quotes in a stored table', incremental('fee'), incremental('"fee"'), 'changes-data', 'breaking'],
    ['is new, and in quotes', 'select 1 as id', 'select 1 as id, 2 as "Fee"', 'additive', 'additive'],
  ])('that %s', async (_, before, after, assumed, stated) => {
    const [files, change] = [{ ...ALONE, 'models/m.sql': before }, { 'models/m.sql': after }];
    expect((await reviewOf(files, change)).verdict).toBe(assumed);
    expect((await reviewOf(files, change, STATED)).verdict).toBe(stated);
  });
});

test('a new column may pass through the star of a sibling whose source may be the model', async () => {
  const files = {
    'gym/dbt_project.yml': 'name: gym',
    'gym/models/visits.sql': NARROW,
    'hq/dbt_project.yml': 'name: hq',
    'hq/models/s.yml': source('gym', 'schema: gym', 'visits'),
    'hq/models/copy.sql': "select * from {{ source('gym', 'visits') }}",
  };
  expect(named((await reviewOf(files, { 'gym/models/visits.sql': WIDE })).models, 'copy').unknown).toBe(true);
});

test('a hook that deletes from a view may work on the real warehouse', async () => {
  const hooked = { 'models/visits.sql': `{{ config(post_hook='delete from {{ this }} where id < 0') }} ${WIDE}` };
  expect(failing(await reviewOf(ALONE, hooked))).toEqual([]);
  expect(failing(await reviewOf(ALONE, hooked, { dialect: 'snowflake' }))).toEqual(['model.gym.visits']);
});
