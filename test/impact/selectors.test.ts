import { describe, expect, test } from '@jest/globals';
import { CachedTree } from '../../src/dbt/cache/workspace.js';
import { compileRevision } from '../../src/dbt/index.js';
import { readSelectors } from '../../src/dbt/selection/selectors.js';
import { selectorChanges } from '../../src/impact/selectors.js';

const model = (config, from = "source('raw', 'loans')") => `{{ config(${config}) }}select id from {{ ${from} }}`;
const FILES = {
  'dbt_project.yml': 'name: library',
  'models/sources.yml': 'sources: [{name: raw, tables: [{name: loans}]}]',
  'models/staging/a.sql': model("tags=['nightly']"),
  'models/marts/b.sql': model("materialized='table', meta={'hot': true}", "ref('a')"),
  'models/marts/c.sql': model("tags=['hourly']", "ref('b')"),
  'models/other.sql': model(''),
  'models/board.yml': `exposures: [{name: board, type: dashboard, owner: {name: x}, depends_on: ["ref('b')"]}]`,
};
const file = (...selectors) => ({ 'selectors.yml': JSON.stringify({ selectors }) });
const prod = (definition, more = {}) => file({ name: 'prod', definition, ...more });
const DEFAULT = { default: true };

async function read(extra, earlier?) {
  const files = new Map(Object.entries<string>({ ...FILES, ...extra }).filter(([, text]) => text !== null));
  const tree = { files, read: async (paths) => new Map(paths.map((path) => [path, files.get(path)])) };
  const target = { name: 'prod', database: 'db', schema: 'main' };
  const settings = { dirs: ['.'], dialect: 'duckdb' as const, target, vars: {}, env: {} };
  const compilation = await compileRevision(tree, settings, {}, earlier);
  const found = await readSelectors(new CachedTree(tree), compilation.outline);
  return { ...found, assets: compilation.estate.assets, compilation };
}

async function changes(base, change) {
  const { byAsset, problems } = selectorChanges(await read(base), await read({ ...base, ...change }));
  const messages = (list) => list.map(({ message }) => message);
  return {
    ...Object.fromEntries([...byAsset].map(([id, list]) => [id.split('.').at(-1), messages(list)])),
    ...(problems.length > 0 && { project: messages(problems) }),
  };
}

describe('what a selector selects', () => {
  test.each([
    ['tag:night*', 'a'],
    ['a+1', 'a b'],
    ['1+c', 'b c'],
    ['@b', 'a b c'],
    ['marts', 'b c'],
    ['models/staging', 'a'],
    ['path:models/**/c.sql', 'c'],
    ['other.sql', 'other'],
    ['source:raw+1', 'a other'],
    ['+exposure:board', 'a b'],
    ['a b', ''],
    ['test_type:unit', ''],
    [{ 'config.materialized': 'view' }, 'a c other'],
    [{ method: 'config.meta.hot', value: true, children: true }, 'b c'],
    [{ method: 'fqn', value: '*', exclude: ['marts'] }, 'a other'],
    [{ union: ['a', { exclude: ['tag:hourly'] }, 'marts'] }, 'a b'],
    [{ intersection: ['a+', '+b'] }, 'a b'],
    [{ union: [{ method: 'selector', value: 'first' }, 'a'] }, 'a other'],
  ])('%j', async (definition, names) => {
    const { selectors, problems } = await read(file({ name: 'first', definition: 'other' }, { name: 's', definition }));
    expect(problems).toEqual([]);
    expect(selectors[1].unevaluated).toBeUndefined();
    expect(
      selectors[1].selects
        .map((id) => id.replace('model.library.', ''))
        .sort()
        .join(' '),
    ).toBe(names);
  });

  test('is the same after an edit that only revises the outline', async () => {
    const edited = { ...prod('tag:nightly+'), 'models/other.sql': `${FILES['models/other.sql']} where id > 0` };
    const revised = await read(edited, (await read(prod('tag:nightly+'))).compilation);
    expect(revised.selectors).toEqual((await read(edited)).selectors);
    expect(revised.selectors[0].selects).toHaveLength(3);
  });

  test('inheritance that doubles at each step is evaluated once a step', async () => {
    const parent = (step) => ({ method: 'selector', value: `s${step}` });
    const chain = Array.from({ length: 60 }, (_, step) => ({
      name: `s${step + 1}`,
      definition: { union: [parent(step), parent(step)] },
    }));
    const { selectors } = await read(file({ name: 's0', definition: 'a' }, ...chain));
    expect(selectors.at(-1).selects).toEqual(['model.library.a']);
  });
});

test.each([
  [file({ name: 'a', definition: 'a', ...DEFAULT }, { name: 'b', definition: 'b', ...DEFAULT }), 'both the default'],
  [file({ name: 'a' }), 'no `definition`'],
  [file({ definition: 'a' }), 'no name'],
  [prod(['a']), 'neither text nor a mapping'],
  [prod('a', { default: 'yes' }), 'neither true nor false'],
  [prod('a', { defualt: true }), 'unknown key `defualt`'],
  [prod('tags:nightly'), 'not a selection method'],
  [prod('@a+'), '`@`'],
  [prod({ union: 'a' }), 'not a list'],
  [prod({ union: ['a'], exclude: ['b'] }), 'other keys'],
  [prod({ union: [{ exclude: ['a'] }, { exclude: ['b'] }] }), 'more than one `exclude`'],
  [prod({ method: 'selector', value: 'later' }), 'not defined above'],
  [prod({ method: 'tag', children: true }), '`method` and `value`'],
  [prod('tag:{{ oops'), ''],
  [{ 'selectors.yml': 'selectors: {name: a}' }, 'no list'],
  [{ 'selectors.yml': "version: '2'\nselectors: []" }, 'whole number'],
  [{ 'selectors.yml': 'selectors: [' }, 'not valid YAML'],
])('dbt refuses %j', async (files, words) => {
  expect((await read(files)).problems).toMatchObject([
    { severity: 'fault', file: 'selectors.yml', message: expect.stringContaining(words) },
  ]);
});

describe('a change', () => {
  const RETAGGED = { 'models/staging/a.sql': model("tags=['weekly']") };

  test('of a tag takes a model and its children out of the default build', async () => {
    expect(await changes(prod('tag:nightly+1', DEFAULT), RETAGGED)).toEqual({
      a: ['The default selector `prod` no longer selects `a`, so a plain `dbt build` leaves it stale.'],
      b: ['The default selector `prod` no longer selects `b`, so a plain `dbt build` leaves it stale.'],
    });
  });

  test.each([
    ['folder', 'marts', { 'models/other.sql': null, 'models/marts/other.sql': FILES['models/other.sql'] }],
    ['config', 'config.materialized:table', { 'models/other.sql': model("materialized='table'") }],
    ['definition', 'a', prod({ union: ['a', 'other'] })],
  ])('of %s brings a model in', async (_, definition, change) => {
    expect(await changes(prod(definition), change)).toEqual({
      other: ['The selector `prod` now selects `other`, so a job that uses it builds it.'],
    });
  });

  test.each([
    ['a description', prod('marts', { description: 'Marts.' })],
    ['an equal definition', prod({ path: 'models/marts' })],
    ['a new selector', file({ name: 'prod', definition: 'marts' }, { name: 'ci', definition: 'state:modified' })],
    ['a new model', { 'models/marts/d.sql': model('') }],
    ['a deleted model', { 'models/marts/c.sql': null }],
    ['a tag that nothing selects by', RETAGGED],
  ])('is none for %s', async (_, change) => {
    expect(await changes(prod('marts'), change)).toEqual({});
  });

  test('that removes a selector is named', async () => {
    expect(await changes(prod('a'), { 'selectors.yml': null })).toEqual({
      project: ['The selector `prod` is removed, so a job that uses it fails.'],
    });
  });

  test.each([
    [{}, prod('a+', DEFAULT), 'leaves `other` stale'],
    [prod('a+'), prod('a+', DEFAULT), 'leaves `other` stale'],
    [prod('a+', DEFAULT), prod('a+'), 'now builds `other`'],
  ])('of the default names the models that a plain build gains or loses (%#)', async (base, head, words) => {
    expect(await changes(base, head)).toEqual({
      other: [expect.stringContaining(words)],
      project: [expect.stringContaining('the default')],
    });
  });

  test('of the Jinja that decides the default is named', async () => {
    const when = (name) => prod('a', { default: `{{ (target.name == '${name}') | as_bool }}` });
    expect(await changes(when('ci'), when('qa'))).toEqual({ project: [expect.stringContaining('new condition')] });
    expect(await changes(when('ci'), {})).toEqual({});
  });

  test('of a selector that cannot be evaluated is named with the reason', async () => {
    expect(await changes(prod('state:modified'), prod('state:modified+'))).toEqual({
      project: [expect.stringMatching(/`prod` is edited.*uses `state:`/)],
    });
  });

  test.each([
    [{ intersection: ['state:modified+', 'tag:nightly'] }, ['a']],
    [{ tag: "{{ env_var('TAG') }}" }, ['a']],
    ["tag:{{ 'nightly' if target.name == 'ci' else 'hourly' }}+", ['a']],
    ["{{ var('selection') }}", ['a']],
    ['state:modified+', []],
    [{ path: "{{ env_var('FOLDER') }}" }, []],
  ])('of a tag under %j reaches %j, and a new model nothing', async (definition, names) => {
    expect(Object.keys(await changes(prod(definition), RETAGGED))).toEqual(names);
    expect(await changes(prod(definition), { 'models/d.sql': model("tags=['nightly']") })).toEqual({});
  });
});
