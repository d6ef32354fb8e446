import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { run } from '../setup/support.js';
import { InProcessAnalyser } from '../support/analyser.js';
import { callisto, callistoJson } from '../support/commands.js';
import { commit, folder, git, repository, write } from '../support/repository.js';
import { reviewChange } from '../support/review.js';
import { ADD_TAX, SHOP, under } from '../support/shop.js';

const PROFILES = `shop:
  target: dev
  outputs:
    dev: { type: bigquery, project: sandbox, dataset: mine }
    prod: { type: bigquery, project: acme, dataset: mart, threads: 4, user: a, password: hunter1, host: hunter2 }
other:
  outputs:
    prod: { type: snowflake, database: dwh, schema: core }
`;
const project = (name, files = {}) =>
  under(name, { ...SHOP, 'dbt_project.yml': `name: ${name}\nprofile: ${name}\n`, ...files });
const BASE = { ...project('shop'), '.dbt/profiles.yml': PROFILES };
const edited = (from, to) => ({ '.dbt/profiles.yml': PROFILES.replace(from, to) });

async function reviewed(change, onMain?) {
  const dir = repository(BASE);
  git(dir, 'switch', '-qc', 'change');
  const head = commit(dir, change);
  git(dir, 'switch', '-q', 'main');
  if (onMain) commit(dir, onMain);
  return reviewChange(
    { analyser: new InProcessAnalyser(), dataDir: folder() },
    { repository: dir, base: 'main', head },
  );
}

describe('a change to the profile', () => {
  test.each([
    ['dataset: mart', 'dataset: core', '`shop.outputs.prod.schema` in .dbt/profiles.yml: "mart" → "core"'],
    ['prod: { type: bigquery', 'prod: { type: duckdb', '"bigquery" → "duckdb"'],
    ['hunter2', 'hunter3', '`shop.outputs.prod.host` in .dbt/profiles.yml changed'],
    ['hunter1', '*hunter1', 'not valid YAML'],
  ])('%s → %s is unknown, and is judged by the base', async (from, to, words) => {
    const { impact } = await reviewed(edited(from, to));
    expect(impact).toMatchObject({
      verdict: 'unknown',
      projects: [{ dialect: 'bigquery', target: { schema: 'mart' } }],
    });
    expect(impact.models[0].gaps.map(({ message }) => message).join()).toContain(words);
    expect(JSON.stringify(impact)).not.toContain('hunter');
  });

  test.each([
    ['dataset: mine', 'dataset: yours'],
    ['threads: 4, user: a, password: hunter1', 'threads: 8, user: b, password: c'],
    ['schema: core', 'schema: other'],
  ])('%s → %s changes nothing', async (from, to) => {
    expect(await reviewed(edited(from, to))).toEqual({ kind: 'no-dbt-change' });
  });

  test("the tip's serves, and not the merge base's", async () => {
    const { impact } = await reviewed(under('shop', ADD_TAX), edited('dataset: mart', 'dataset: core'));
    expect(impact.models[0].relation).toBe('acme.core.orders');
  });

  test("a new project takes the base's, where that has it", async () => {
    const { impact } = await reviewed({ ...project('other'), ...edited('schema: core', 'schema: chosen') });
    expect(impact.projects[0]).toMatchObject({ name: 'other', dialect: 'snowflake', target: { schema: 'core' } });
  });
});

test('each project is read in its own dialect, with its own settings', async () => {
  const dir = repository({
    ...BASE,
    ...project('shop', { 'models/a.sql': "select 1 as `{{ target.dataset }}_{{ var('v') }}`" }),
    ...project('other', { 'models/b.sql': "select 1::int as {{ target.type }}_{{ var('v') }}" }),
    '.callisto.yml': 'vars: { v: all }\nprojects: [shop, { dir: other, vars: { v: own } }]',
  });
  const { assets } = await callistoJson(dir, ['lineage']);
  const found = assets.filter(({ name }) => name.length === 1).map((it) => `${it.relation}.${it.columns[0].name}`);
  expect(found.sort()).toEqual(['acme.mart.a.mart_all', 'dwh.core.b.snowflake_own']);
});

test("history takes the tip's names, but an earlier warehouse's own dialect", async () => {
  const dir = repository({ ...BASE, ...edited('bigquery, project: acme', 'redshift, dbname: old') });
  const shas = [git(dir, 'rev-parse', 'HEAD'), commit(dir, edited('mart', 'draft')), commit(dir, BASE)];
  const env = { CALLISTO_DATA_DIR: folder() };
  await callisto(dir, ['index'], env);
  const relations = [];
  for (const sha of shas)
    relations.push((await callistoJson(dir, ['lineage', 'orders', '--as-of', sha], env)).assets[0].relation);
  expect(relations).toEqual(['old.mart.orders', 'acme.mart.orders', 'acme.mart.orders']);
});

describe('what was read and what was assumed', () => {
  const UNSET = { ...BASE, ...edited('dataset: mart', `dataset: "{{ env_var('SCHEMA') }}"`) };
  const WORDS = 'ead as bigquery, target prod in acme.dbt, from .dbt/profiles.yml (assumed: schema).';

  test('is in the footer', async () => {
    const dir = write(repository(UNSET), under('shop', ADD_TAX));
    expect((await callisto(dir, ['impact'])).stdout).toContain(`Project r${WORDS}`);
    expect((await callisto(dir, ['impact', '--format', 'markdown'])).stdout).toContain('target `prod` in `acme.dbt`');
  });

  test('is written by init, with the assumption commented out', async () => {
    const dir = repository(UNSET);
    expect((await callisto(dir, ['init'])).stdout).toContain(WORDS);
    expect(fs.readFileSync(path.join(dir, '.callisto.yml'), 'utf8')).toMatch(
      /^ {2}database: acme #[^]*^ {2}# schema: dbt #/m,
    );
    const { projects } = await callistoJson(dir, ['lineage']);
    expect(projects).toMatchObject([{ assumed: ['schema'], origins: { database: { kind: 'settings' } } }]);
  });

  test('init makes no project of a package', async () => {
    const packages = { 'packages.yml': 'packages: [{ local: ../shared }]' };
    const dir = repository({ ...BASE, ...project('shop', packages), 'shared/dbt_project.yml': 'name: shared' });
    await callisto(dir, ['init']);
    expect((await callistoJson(dir, ['lineage'])).projects).toMatchObject([{ name: 'shop', assumed: [] }]);
  });

  test('is said by doctor', async () => {
    const dir = repository({ ...UNSET, ...project('new', { 'requirements.txt': 'dbt-clickhouse' }) });
    const { stdout } = await run(dir, ['doctor', '--format', 'json'], { CALLISTO_OFFLINE: 'true' });
    expect(JSON.parse(stdout).findings.filter(({ subject }) => subject.startsWith('dbt project'))).toMatchObject([
      { detail: expect.stringContaining('clickhouse (an adapter that Callisto does not know)') },
      {
        state: 'warning',
        detail: `R${WORDS}`,
        fix: expect.stringContaining('`target.schema` for it under `projects`'),
      },
    ]);
  });
});
