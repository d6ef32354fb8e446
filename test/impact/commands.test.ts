import { expect, test } from '@jest/globals';
import { buildCommands } from '../../src/impact/commands.js';
import { estateOf } from './project.js';

const ONE = 'select 1 as id';
const reading = (parent, materialized = 'view') =>
  `{{ config(materialized='${materialized}') }}select id from {{ ref(${parent.includes(',') ? parent : `'${parent}'`}) }}`;
const INCREMENTAL = `{{ config(materialized='incremental') }}${ONE}`;
const snapshot = (name) =>
  `{% snapshot ${name} %}{{ config(strategy='check', unique_key='id', check_cols='all') }}${ONE}{% endsnapshot %}`;
const PACKAGE = { 'packages.yml': 'packages: [{local: kit}]', 'kit/dbt_project.yml': 'name: kit' };
const SHOP = { 'dbt_project.yml': 'name: shop' };

/** Nodes are given as `package.name`, or by name alone in `shop`. */
async function plan(files, chosen: string[], refreshed: string[] = []) {
  const estate = await estateOf(files);
  const among = (names) =>
    estate.assets.filter((asset) =>
      names.includes(asset.package === 'shop' ? asset.name : `${asset.package}.${asset.name}`),
    );
  return buildCommands(estate, among(chosen), new Set(among(refreshed).map(({ id }) => id)));
}
const commands = async (files, chosen, refreshed?) =>
  (await plan({ ...SHOP, ...files }, chosen, refreshed)).commands.map((line) =>
    line.replace('dbt build --select ', ''),
  );
const models = (...paths) => Object.fromEntries(paths.map((path) => [`models/${path}.sql`, ONE]));

test.each([
  ['orders', models('marts/orders', 'marts/other'), 'orders'],
  ['orders', models('orders/orders', 'orders/log'), 'path:models/orders/orders.sql'],
  ['orders', models('orders', 'orders/log'), 'path:models/orders.sql'],
  ['orders', models('orders', 'orders.old'), 'path:models/orders.sql'],
  ['orders', { ...models('orders'), 'tests/orders.sql': ONE }, 'path:models/orders.sql'],
  ['shop', models('shop', 'other'), 'path:models/shop.sql'],
  ['kit', { ...PACKAGE, ...models('kit'), 'kit/models/a.sql': ONE }, 'path:models/kit.sql'],
  ['x.sql', models('x.sql', 'x'), 'path:models/x.sql.sql'],
  ['a,b', models('a,b', 'a', 'b'), "'fqn:a?b,resource_type:model'"],
  ['a,b', models('a,b', 'a-b'), "'fqn:a[!!-+--~]b,resource_type:model'"],
  ['tag:daily', models('tag:daily'), 'fqn:tag:daily,resource_type:model'],
  ['a+', models('a+', 'a'), "'fqn:a[+],resource_type:model'"],
  ['@a', models('@a', 'a'), "'fqn:@a,resource_type:model'"],
  ['*', models('deep/*', 'deep/a'), "'fqn:shop.deep.[*],resource_type:model'"],
  ['[x]', models('[x]', 'x'), "'fqn:[[]x],resource_type:model'"],
  ['-x', models('-x'), 'path:models/-x.sql'],
  ['a', { ...PACKAGE, ...models('a'), 'kit/models/a.sql': ONE }, 'path:models/a.sql,package:shop'],
  ['kit.a', { ...PACKAGE, ...models('a'), 'kit/models/a.sql': ONE }, 'a,resource_type:model,package:kit'],
  [
    'a',
    { ...models('a'), 'packages.yml': 'packages: [{package: x/y, version: 1.0.0}]' },
    'path:models/a.sql,package:shop',
  ],
  ['a', { 'snapshots/a.sql': snapshot('a') + snapshot('b') }, 'shop.a.a,resource_type:snapshot'],
  ['a.v1', { ...models('a_v1', 'a_v2'), 'models/a.yml': 'models: [{name: a, versions: [{v: 1}, {v: 2}]}]' }, 'a.v1'],
])('%s is selected alone (%#)', async (name, files, selector) => {
  expect(await commands(files, [name])).toEqual([selector]);
});

test('there is no command where no selector is exact, unless what it also picks is meant too', async () => {
  const files = { ...SHOP, ...models('a,b', 'a b', 'c') };
  expect(await plan(files, ['a,b', 'c'])).toEqual({ commands: [], unselectable: ['a,b'] });
  expect((await plan(files, ['a,b', 'a b'])).commands).toHaveLength(1);
});

test('a plus is not used under a refresh, nor beside a model whose parents are not all known', async () => {
  const files = { 'models/a.sql': INCREMENTAL, 'models/b.sql': reading('a') };
  expect(await commands(files, ['a', 'b'])).toEqual(['a+']);
  expect(await commands(files, ['a', 'b'], ['a'])).toEqual(['a b --full-refresh']);
  expect(await commands({ ...files, 'models/c.sql': '{{ ref(nowhere()) }}' }, ['a', 'b'])).toEqual(['a b']);
});

test.each(['incremental', 'insert_by_period'])('a spared %s model is built between refreshes', async (kind) => {
  const files = {
    'models/a.sql': INCREMENTAL,
    'models/b.sql': reading('a', kind),
    'models/between.sql': reading('b', 'ephemeral'),
    'models/c.sql': reading('between', 'incremental'),
  };
  expect(await commands(files, ['a', 'b', 'c'], ['a', 'c'])).toEqual(['a --full-refresh', 'b', 'c --full-refresh']);
});

test('a model that names its parent in SQL gets a later command', async () => {
  const files = { 'models/z.sql': ONE, 'models/a.sql': 'select id from db.main.z' };
  expect(await commands(files, ['a', 'z'])).toEqual(['z', 'a']);
});

test('a test of two models waits for the command that builds the second', async () => {
  const files = {
    'models/a.sql': INCREMENTAL,
    'models/b.sql': INCREMENTAL,
    'tests/same.sql': "select id from {{ ref('a') }} except select id from {{ ref('b') }}",
  };
  expect(await commands(files, ['a', 'b'], ['a'])).toEqual(['a --indirect-selection buildable --full-refresh', 'b']);
});

test('projects are built in the order of their references', async () => {
  const files = {
    'app/dbt_project.yml': 'name: app',
    'app/models/first.sql': ONE,
    'app/models/last.sql': reading("'core', 'shared'"),
    'core/dbt_project.yml': 'name: core',
    'core/models/shared.sql': `{{ config(access='public') }}${ONE}`,
  };
  expect((await plan(files, ['app.first', 'app.last', 'core.shared'])).commands).toEqual([
    'dbt build --project-dir ./core --select shared',
    'dbt build --project-dir ./app --select first last',
  ]);
});
