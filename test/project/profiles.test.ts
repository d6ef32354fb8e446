import { describe, expect, test } from '@jest/globals';
import { CachedTree } from '../../src/dbt/cache/workspace.js';
import { readProfiles } from '../../src/dbt/project/profiles.js';
import { requireSettings } from '../../src/project/settings/parse.js';
import { compileSettings } from '../../src/project/settings/schema.js';
import { treeOf } from '../dbt/project.js';

const PROJECT = { 'dbt_project.yml': 'name: shop\nprofile: shop\n' };
const PROD = 'prod: { type: bigquery, project: acme, dataset: mart }';
const DEV = 'dev: { type: bigquery, project: acme-dev, dataset: mine }';
const profile = (...outputs) => `shop:\n  target: dev\n  outputs:\n${outputs.map((it) => `    ${it}\n`).join('')}`;
const withOutputs = (...outputs) => ({ ...PROJECT, 'profiles.yml': profile(...outputs) });

function profilesOf(files, settings = '', cache = undefined) {
  const stated = compileSettings(requireSettings('.callisto.yml', settings), ['.']);
  return readProfiles(new CachedTree(treeOf(files), { cache }), stated);
}

/** The dialect and target, with `?` after what is assumed. */
const brief = ({ dialect, target, assumed }) =>
  Object.entries({ dialect, ...target })
    .map(([part, value]) => value + (assumed.includes(part) ? '?' : ''))
    .join(' ');
const read = async (files, settings?) =>
  Object.values(await profilesOf(files, settings))
    .map(brief)
    .join(', ');

describe('finding the profile', () => {
  const NESTED = { 'data/dbt/dbt_project.yml': PROJECT['dbt_project.yml'] };

  test.each([
    'data/dbt/profiles.yml',
    'data/dbt/ci/profiles.yaml',
    'data/.dbt/profiles.yml',
    'profiles.yml',
    'ops/airflow/config/dbt_profiles.yml',
  ])('in %s', async (file) => {
    const found = await profilesOf({ ...NESTED, [file]: profile(DEV, PROD) });
    expect(brief(found['data/dbt'])).toBe('bigquery prod acme mart');
    expect(found['data/dbt'].profile).toEqual({ file, line: 5 });
  });

  test.each(['profiles.yml.example', 'ci/sample.profiles.yml', 'profiles-template.yml'])(
    '%s is sure only of the adapter',
    async (file) => {
      const text = profile('prod: { type: redshift, dbname: <database>, schema: yours }');
      expect(await read({ ...PROJECT, [file]: text })).toBe('redshift prod? analytics? yours?');
    },
  );

  test.each([
    ['an installed package', { 'dbt_packages/a/profiles.yml': profile(PROD) }, 'snowflake? prod? analytics? dbt?'],
    ['a model of that name', { 'models/profiles.yml': 'models: [' }, 'snowflake? prod? analytics? dbt?'],
    ["dbt init's template", { 'profile_template.yml': 'fixed: { type: trino }' }, 'trino prod? analytics? dbt?'],
    [
      'the nearer of two',
      { 'profiles.yml': profile(PROD), 'ci/profiles.yml': profile(PROD.replace('mart', 'ci')) },
      'bigquery prod acme mart',
    ],
    [
      'a farther one that has production',
      { 'profiles.yml': profile(DEV), 'deploy/prod/profiles.yml': profile(PROD.replace('prod', 'main')) },
      'bigquery main acme mart',
    ],
  ])('%s', async (_, files, expected) => {
    expect(await read({ ...PROJECT, ...files })).toBe(expected);
  });

  test("a sibling's profile of the same name is not this project's", async () => {
    const [a, b] = ['a', 'b'].map((dir) => ({ [`${dir}/dbt_project.yml`]: `name: ${dir}\nprofile: shop` }));
    expect(await read({ ...a, ...b, 'a/profiles.yml': profile(DEV), 'b/profiles.yml': profile(PROD) })).toBe(
      'bigquery prod? acme-dev? mine?, bigquery prod acme mart',
    );
  });

  test('one that lacks the profile, or is broken, is named', async () => {
    const notes = async (text) => (await profilesOf({ ...PROJECT, 'profiles.yml': text }))['.'].notes;
    expect(await notes(profile(PROD).replace('shop', 'other'))).toEqual(['`profiles.yml` has no profile `shop`.']);
    expect(await notes('')).toEqual(['`profiles.yml:1` was not read. It holds no profile with `outputs`.']);
    expect(await notes('shop:\n  password: *hunter2\n')).toEqual([
      '`profiles.yml:2` was not read. This is not valid YAML: unidentified alias.',
    ]);
  });
});

describe('choosing the output', () => {
  const named = (name, schema = name, type = 'trino') => `${name}: { type: ${type}, catalog: lake, schema: ${schema} }`;

  test.each([
    [
      [named('dev_production'), named('rocks_production', 'x', 'starrocks'), named('production')],
      'trino production lake production',
    ],
    [[named('dev'), named('PRD')], 'trino PRD lake PRD'],
    [[named('preprod'), named('non-prod'), named('eu_live')], 'trino eu_live lake eu_live'],
    [[named('prod_eu'), named('prod_us')], 'trino prod_eu? lake prod_eu?'],
    [[named('ci'), named('dev')], 'trino prod? lake? dev?'],
    [[named('dev'), named('warehouse')], 'trino warehouse lake warehouse'],
    [
      ['dev: &dev { type: postgres, dbname: app, schema: a }', 'prod: { <<: *dev, schema: 2024 }'],
      'postgres prod app 2024',
    ],
    [['prod: { type: duckdb, path: data/shop.duckdb }'], 'duckdb prod shop main'],
    [['prod: { type: duckdb }'], 'duckdb prod memory main'],
    [['prod: { type: spark, schema: mart }'], 'databricks prod hive_metastore? mart'],
  ])('%j', async (outputs, expected) => {
    expect(await read(withOutputs(...outputs))).toBe(expected);
  });

  test('a production profile that no project names is a guess', async () => {
    const text = `${profile(DEV)}shop_live:\n  outputs:\n    ${PROD}\n`;
    expect(await read({ ...PROJECT, 'profiles.yml': text })).toBe('bigquery prod? acme? mart?');
  });

  test('env_var sees only the settings, and its default is a guess', async () => {
    const files = withOutputs(
      `prod: { type: snowflake, database: "{{ env_var('PATH') }}", schema: "{{ env_var('S', 'core') | as_text }}" }`,
    );
    expect(await read(files)).toBe('snowflake prod analytics? core?');
    expect(await read(files, 'env: { PATH: dwh, S: mart }')).toBe('snowflake prod dwh mart');
  });

  test('an adapter that we do not know keeps its name', async () => {
    const found = await profilesOf(withOutputs('prod: { type: clickhouse, schema: mart }'));
    expect(found['.']).toMatchObject({ dialect: 'generic', adapter: 'clickhouse', fields: { type: 'clickhouse' } });
  });

  test.each([
    ['target: { schema: core }', 'bigquery prod acme core'],
    ['target: { name: dev }', 'bigquery dev acme-dev mine'],
    ['target: { name: eu }', 'bigquery eu acme? mart?'],
    ['dialect: duckdb', 'duckdb prod acme mart'],
    ['target: { database: a, schema: b }\nprojects: [{ dir: ., target: { schema: 1.10 } }]', 'bigquery prod a 1.10'],
  ])('the settings win key by key: %j', async (settings, expected) => {
    expect(await read(withOutputs(DEV, PROD), settings)).toBe(expected);
  });

  test("the entry of a project at the root is not a nested project's", async () => {
    const files = { ...PROJECT, 'finance/dbt_project.yml': 'name: finance' };
    expect(await read(files, 'projects: [{ dir: ., target: { schema: mart } }]')).toBe(
      'snowflake? prod? analytics? mart, snowflake? prod? analytics? dbt?',
    );
  });

  test('no credential is kept, in the result or the cache', async () => {
    const cache = new Map();
    const files = withOutputs(
      'prod: { type: duckdb, path: "md:dwh?motherduck_token=hunter1", host: hunter2, password: hunter3, odd: [hunter4] }',
      `live: { type: snowflake, database: "{{ env_var('DBT_ENV_SECRET_DB', 'hunter5') }}" }`,
    );
    const found = await profilesOf({ ...files, 'ci/profiles.yml': 'a: !hunter6 b' }, 'dialect: duckdb', cache);
    expect(brief(found['.'])).toBe('duckdb prod dwh main');
    expect(JSON.stringify([found, [...cache]])).not.toContain('hunter');
  });
});

describe('with no profile', () => {
  const model = (sql) => ({ 'models/a.sql': sql });

  test.each([
    [{ 'requirements-dev.txt': '# dbt-postgres\ndbt-core\ndbt-bigquery==1.9' }, 'bigquery'],
    [{ 'pyproject.toml': 'name = "dbt-snowflake-tools"\ndependencies = ["dbt-athena-community>=1"]' }, 'athena'],
    [{ 'poetry.lock': 'name = "dbt-postgres"\nname = "dbt-redshift"' }, 'redshift'],
    [{ 'docker/Dockerfile': 'FROM ghcr.io/dbt-labs/dbt-postgres:1.9.0' }, 'postgres'],
    [{ '.github/workflows/run.yml': 'run: pip install dbt-databricks' }, 'databricks'],
    [{ Pipfile: 'dbt-trino = "*"', 'tools/requirements.txt': 'dbt-duckdb' }, 'trino'],
    [{ 'requirements.txt': 'dbt-duckdb\ndbt-clickhouse' }, 'generic?'],
    [{ 'requirements.txt': 'dbt-bigquery\ndbt-redshift', ...model('select a::int from t') }, 'redshift?'],
    [{ 'requirements.txt': 'dbt-duckdb\ndbt-trino', 'profiles.yml': profile('dev: { type: duckdb }') }, 'trino?'],
    [model('select safe_cast(a as int64) from `acme-1.raw.t`'), 'bigquery?'],
    [model("{{ config(partition_by={'field': 'day'}) }} select 1"), 'bigquery?'],
    [model("{{ config(dist='id') }} select a::int"), 'redshift?'],
    [model("{{ config(file_format='delta') }} select `a b` from t"), 'databricks?'],
    [model("select date_add('day', 1, from_iso8601_date(a)) from t"), 'trino?'],
    [model("-- `a`, safe_cast(\nselect '`b`', {{ dbt.safe_cast('a', 'int') }}, a::int from t"), 'snowflake?'],
  ])('%j', async (files, dialect) => {
    expect((await read({ ...PROJECT, ...files })).split(' ')[0]).toBe(dialect);
  });
});
