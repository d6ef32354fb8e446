import { describe, expect, test } from '@jest/globals';
import { renderComment } from '../../src/report/index.js';
import { checkoutImpact, reviewChange } from '../support/review.js';
import { testWorkspace } from '../support/analyser.js';
import { commit, git, repository, write } from '../support/repository.js';
import { deployed, failing, gapCodes, lineageOf, project, reviewOf, source } from './repository.js';

process.env.CALLISTO_OFFLINE = 'true';

const installs = (name: string, ...packages: string[]) => ({
  [`${name}/packages.yml`]: `packages: [${packages.map((each) => `{ local: ../${each} }`)}]`,
});

/** Two regions build `kit`, which calls a macro of `base`, and `hq` reads one of them. */
const GROUP = {
  ...project('base'),
  'base/macros/rate.sql': '{% macro rate() %}2{% endmacro %}',
  ...project('kit', 'vars: { floor: 0 }'),
  ...installs('kit', 'base'),
  'kit/models/visits.sql': "select 1 as id, {{ base.rate() }} + {{ var('floor') }} as fee",
  'kit/models/p.yml': `
models: [{ name: visits, columns: [{ name: fee, tests: [not_null] }] }]
exposures: [{ name: board, type: dashboard, owner: { name: a }, depends_on: ["ref('visits')"] }]
unit_tests: [{ name: sums, model: visits, given: [], expect: { rows: [{ id: 1 }] } }]`,
  ...deployed('east'),
  ...installs('east', 'kit'),
  ...deployed('west'),
  ...installs('west', 'kit'),
  ...deployed('hq'),
  'hq/models/s.yml': source('west', `schema: "{{ 'dev_' if target.name == 'dev' }}west"`, 'visits'),
  'hq/models/fees.sql': "select fee from {{ source('west', 'visits') }}",
};
const COPIES = ['model.kit.visits', 'model.kit.visits@west'];
const dirsOf = async (files, settings?) => (await lineageOf(files, settings)).projects.map(({ dir }) => dir);

describe('which folders are projects', () => {
  test('a package counts only with a production target of its own', async () => {
    expect(await dirsOf(GROUP)).toEqual(['east', 'hq', 'west']);
    expect(await dirsOf({ ...GROUP, ...deployed('kit') })).toEqual(['east', 'hq', 'kit', 'west']);
    expect(await dirsOf(GROUP, { dirs: ['kit', 'east'] })).toEqual(['east', 'kit']);
  });

  test('or where nothing tells, or its models are not built by those that install it', async () => {
    const pair = { ...project('core'), ...project('bi'), ...installs('bi', 'core') };
    expect(await dirsOf(pair)).toEqual(['bi', 'core']);
    expect(await dirsOf({ ...pair, ...deployed('bi', 'models: { core: { +enabled: false } }') })).toEqual([
      'bi',
      'core',
    ]);
  });

  test('beneath a project at the root, but not its tests or its packages', async () => {
    const files = {
      'dbt_project.yml': 'name: top\npackages-install-path: vendor',
      'packages.yml': 'packages: [{ local: kit }]',
      'vendor/utils/dbt_project.yml': 'name: utils',
      ...project('kit'),
      ...project('finance'),
      ...project('ab_testing'),
      ...project('integration_tests'),
      ...project('ci'),
    };
    expect(await dirsOf(files)).toEqual(['.', 'ab_testing', 'finance']);
  });
});

describe('a package that several projects install', () => {
  test('each copy has its own tests and exposures', async () => {
    const { consumers } = await lineageOf(GROUP);
    const west = consumers.filter(({ reads }) => reads[0].asset === COPIES[1]);
    expect([consumers.length, west.map(({ id }) => id.replace(/\..*@/, ' ')).sort()]).toEqual([
      6,
      ['exposure west', 'test west', 'unit_test west'],
    ]);
  });

  test.each([
    ['a macro of a package that it installs', { 'base/macros/rate.sql': '{% macro rate() %}3{% endmacro %}' }],
    ['its dbt_project.yml', project('kit', 'vars: { floor: 1 }')],
  ])('an edit to %s reaches every copy and their readers', async (_, change) => {
    const impact = await reviewOf(GROUP, change);
    expect(impact.models.map(({ id }) => id).sort()).toEqual(['model.hq.fees', ...COPIES]);
    expect(impact.deployment.commands).toEqual([
      'dbt build --project-dir ./west --select visits',
      'dbt build --project-dir ./east --select visits',
      'dbt build --project-dir ./hq --select fees',
    ]);
  });

  test("a dropped column breaks the sibling's model, and is told once", async () => {
    const impact = await reviewOf(GROUP, { 'kit/models/visits.sql': 'select 1 as id' });
    expect(failing(impact)).toEqual(['model.hq.fees']);
    const comment = renderComment(impact);
    expect(comment).toContain('`visits` in `east`');
    expect([comment.match(/Removes `fee`/g), comment.match(/`not_null_visits_fee` breaks/g)]).toMatchObject([
      { length: 1 },
      { length: 1 },
    ]);
  });

  test('a project that starts or stops building it leaves the other copies alone', async () => {
    const touched = async (change) =>
      (await reviewOf(GROUP, change)).models.map((it) => `${it.project} ${it.presence}`);
    expect(await touched({ ...deployed('alps'), ...installs('alps', 'kit') })).toEqual(['alps created']);
    expect(await touched({ 'east/packages.yml': null })).toEqual(['east deleted']);
    expect(await touched(deployed('east', 'models: { kit: { visits: { +enabled: false } } }'))).toEqual([
      'east deleted',
    ]);
  });

  test('a source whose model is no longer built goes stale', async () => {
    const impact = await reviewOf(GROUP, deployed('west', 'models: { kit: { visits: { +enabled: false } } }'));
    expect(gapCodes(impact, 'fees')).toContain('relation-moved');
  });
});

test('dbt-loom finds a public model by its bare name, and one of an unseen project is unknown', async () => {
  const files = {
    ...deployed('core'),
    'core/models/visits.sql': "{{ config(access='public') }}select 1 as id",
    ...deployed('bi'),
    'bi/dbt_loom.config.yml': 'manifests: [{ name: core }, { name: far }]',
    'bi/models/a.sql': "select id from {{ ref('visits') }}",
    'bi/models/b.sql': "select id from {{ ref('far', 'x') }}",
  };
  const { assets } = await lineageOf(files);
  expect(assets.filter(({ project }) => project === 'bi')).toMatchObject([
    { parents: ['model.core.visits'], problems: [] },
    { problems: [{ severity: 'gap', code: 'missing-project' }] },
  ]);
});

describe('in a repository', () => {
  const SHARING = {
    ...deployed('a', 'macro-paths: [../shared]'),
    ...deployed('b', 'macro-paths: [../shared]'),
    'shared/rate.sql': '{% macro rate() %}2{% endmacro %}',
    'a/models/one.sql': 'select 1 as id',
    'b/models/two.sql': 'select {{ rate() }} as fee',
  };
  const RATE = { 'shared/rate.sql': '{% macro rate() %}3{% endmacro %}' };

  test('an edit to a folder that projects share is a change to dbt', async () => {
    const workspace = await testWorkspace();
    const dir = repository(SHARING);
    const base = git(dir, 'rev-parse', 'HEAD');
    const found = await reviewChange(workspace, { repository: dir, base, head: commit(dir, RATE) });
    await workspace.close();
    expect(found).toMatchObject({ impact: { models: [{ id: 'model.b.two', values: ['fee'] }] } });
  });

  test('--project says that the others were not seen, where that matters', async () => {
    const workspace = await testWorkspace();
    const outcome = async (change) => {
      const { verdict, problems } = await checkoutImpact(workspace, {
        project: `${write(repository(SHARING), change)}/a`,
      });
      return [verdict, ...problems.map(({ code }) => code)];
    };
    const found = [
      await outcome(RATE),
      await outcome({ 'a/models/one.sql': 'select 2 as id' }),
      await outcome({ 'a/models/one.sql': 'select 1 as id -- one' }),
    ];
    await workspace.close();
    expect(found).toEqual([['unknown', 'missing-project'], ['changes-data', 'missing-project'], ['no-change']]);
  });
});

describe('a project that moves to another folder', () => {
  const CORE = { ...deployed('core'), 'core/models/visits.sql': 'select 1 as id' };
  const moved = (from = '', to = '') =>
    Object.fromEntries(
      Object.entries(CORE).flatMap(([file, text]) => [
        [file, null],
        [`dbt/${file}`, text.replace(from, to)],
      ]),
    );

  test.each([
    ['', '', 'no-change'],
    ['schema: core', 'schema: other', 'unknown'],
    ['profile: core', 'profile: core\nflags: { source_freshness_run_project_hooks: true }', 'unknown'],
  ])('with %j made %j is %s', async (from, to, verdict) => {
    expect((await reviewOf(CORE, moved(from, to))).verdict).toBe(verdict);
  });

  test('does not pass for a new one where only its new folder is analysed', async () => {
    const workspace = await testWorkspace();
    const dir = write(repository(CORE), moved('1 as id', '2 as id'));
    const impact = await checkoutImpact(workspace, { project: `${dir}/dbt/core` });
    await workspace.close();
    expect(impact).toMatchObject({ verdict: 'unknown', problems: [{ code: 'missing-project' }] });
  });
});

test("a new model that takes a sibling's table is unknown", async () => {
  const change = { 'hq/models/twin.sql': "{{ config(alias='visits') }}select 1 as id" };
  const inEast = { 'hq/profiles.yml': GROUP['hq/profiles.yml'].replace('schema: hq', 'schema: east') };
  expect((await reviewOf(GROUP, change)).verdict).toBe('additive');
  expect(gapCodes(await reviewOf({ ...GROUP, ...inEast }, change), 'twin')).toEqual(['duplicate-relation']);
});

test("a failing model's reader in another project goes stale, and is not skipped", async () => {
  const change = { 'kit/models/visits.sql': 'select id, gone as fee from (select 1 as id) t' };
  const comment = renderComment(await reviewOf(GROUP, change));
  expect(comment).toContain('**Left stale in other projects:** `fees`');
  expect(comment).not.toContain('Skipped by dbt');
});
