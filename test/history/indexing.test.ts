import { expect, test } from '@jest/globals';
import { graphOf } from '../../src/estate/index.js';
import { githubKey, indexMirror, repositoryKeyOf } from '../../src/history/index.js';
import { clone, git, write } from '../support/repository.js';
import { commitOn, daily, daysOf, indexing, noon, ORDERS, orders, REVENUE } from './support.js';

const shared = indexing();
const { index } = shared;
const atMost = (commits) => ({ shouldPause: (indexed) => indexed >= commits });

const BOARD =
  'exposures:\n  - { name: Board, type: dashboard, owner: { name: finance }, depends_on: ["ref(\'revenue\')"] }\n';
const CHANGES = [
  orders('id, amount * 2 as total'),
  { 'models/board.yml': BOARD, 'models/ids.sql': "select id from {{ ref('orders') }}" },
  { 'dbt_project.yml': 'name: [' },
  { 'dbt_project.yml': 'name: shop\n' },
  { 'models/ids.sql': null, ...orders('id, gross as total') },
];

/** All that can be read from a history of `daily`. */
async function contents(history) {
  const commits = await history.commits();
  return {
    status: await history.status(),
    estates: await Promise.all(commits.map(async ({ sha }) => (await history.atCommit(sha)).estate())),
    jobs: await Promise.all([ORDERS, REVENUE, 'model.shop.ids'].map((asset) => history.jobVersions(asset))),
    total: await history.columnVersions(ORDERS, 'total'),
  };
}

test('the newest commits come first, and what is not reached yet is not guessed', async () => {
  const { dir } = daily({}, ...CHANGES);
  const seen = [];
  const history = await index(dir, { ...atMost(2), onProgress: (progress) => seen.push(progress) });
  expect(daysOf(seen)).toEqual([6, 5]);
  expect(history.result).toMatchObject({ indexed: 2, pending: 4, commits: 6, complete: false });
  expect(await (await history.at(noon(5))).asset('model.shop.ids')).toBeDefined();
  expect(await history.at(noon(2))).toBeUndefined();
  expect((await index(dir)).result).toMatchObject({ indexed: 4, complete: true });
  expect((await index(dir)).result).toMatchObject({ indexed: 0, complete: true });
});

test('pauses, pushes in between, force-pushes and a deepened clone all end in the same history', async () => {
  const { dir, shas } = daily({}, ...CHANGES);
  const expected = await contents(await index(dir));

  const paused = clone(dir);
  for (const at of [1, 4, 5]) await index(paused, { branch: shas[at], ...atMost(1) });
  await Promise.all([index(paused), index(paused)]);
  expect(await contents(await index(paused))).toEqual(expected);

  const forced = clone(dir);
  git(forced, 'reset', '-q', '--hard', shas[1]);
  const lost = commitOn(forced, 3, { ...orders('id, 0 as total'), 'models/lost.sql': 'select 1 as one' });
  await index(forced, { branch: lost });
  const mended = await index(forced);
  expect(await contents(mended)).toEqual(expected);
  expect([await mended.atCommit(lost), await mended.jobVersions('model.shop.lost')]).toEqual([undefined, []]);

  // The clone starts at the broken commit, so the one that mends it must be judged again.
  const shallow = clone(dir, '--depth=3');
  const partial = await index(shallow);
  expect(partial.result).toMatchObject({ shallow: true, pending: 0, complete: false });
  expect(daysOf(await partial.jobVersions(ORDERS))).toEqual([5, 6]);
  git(shallow, 'fetch', '-q', '--unshallow');
  expect(await contents(await index(shallow))).toEqual(expected);
  git(shallow, 'fetch', '-q', '--depth=2');
  expect(await contents(await index(shallow))).toEqual(expected);
}, 120_000);

test('a branch that is wound back loses its later versions, and other settings start afresh', async () => {
  const { dir, shas } = daily({}, CHANGES[0]);
  await index(dir);
  git(dir, 'reset', '-q', '--hard', shas[0]);
  const history = await index(dir);
  expect(daysOf(await history.jobVersions(ORDERS))).toEqual([1]);
  expect((await (await history.at()).asset(ORDERS)).definition.full.sql).toContain('amount as total');
  write(dir, { '.callisto.yml': 'target: { database: lake, schema: gold }\n' });
  expect(await (await (await index(dir)).at()).assetByRelation('LAKE.GOLD.ORDERS')).toMatchObject({ id: ORDERS });
});

test('the stored graph and one in memory give the same answers, as of each day', async () => {
  const history = await index(daily({}, ...CHANGES).dir);
  const stored = await history.at(noon(3));
  for (const graph of [stored, graphOf(await stored.estate())]) {
    expect(await graph.readersOf(ORDERS, 'TOTAL')).toMatchObject([
      { reader: { id: REVENUE }, values: [{ column: 'total', into: 'revenue' }], rows: [], open: false },
    ]);
    expect(await graph.readersOf(ORDERS, 'id')).toMatchObject([
      { reader: { name: 'ids' }, values: [{ into: 'id' }], rows: [] },
      { reader: { id: REVENUE }, values: [], rows: [{ column: 'id' }] },
    ]);
    expect(await graph.consumersOf(REVENUE)).toMatchObject([{ name: 'Board' }]);
    expect(await graph.consumersNamed('board')).toHaveLength(1);
    expect((await graph.assetsNamed('Orders')).map(({ id }) => id)).toEqual([ORDERS, 'source.shop.raw.orders']);
    expect(await graph.columnsNamed('Total')).toEqual([{ asset: ORDERS, column: 'total' }]);
    expect(await graph.names('column')).toEqual(['id', 'revenue', 'total']);
    expect(graph).toMatchObject({ dialect: 'snowflake', projects: [{ name: 'shop', dir: '.' }] });
  }
  expect(await (await history.at(noon(3) - 1)).consumersOf(REVENUE)).toEqual([]);
  expect(await (await history.at()).readersOf(ORDERS)).toHaveLength(1);
  expect(await history.assetsEverNamed('ids')).toMatchObject([{ id: 'model.shop.ids' }]);
  expect(await history.at(noon(1) - 1)).toBeUndefined();
});

test("a checkout reads the App's history of its origin until it has its own", async () => {
  const { dir, shas } = daily({});
  const { workspace } = shared;
  await indexMirror(workspace, { repositoryId: 7, cloneUrl: 'https://git.example/Acme/shop.git', dir, tip: shas[0] });
  expect(await repositoryKeyOf(workspace.store, dir)).not.toBe(githubKey(7));
  git(dir, 'remote', 'add', 'origin', 'git@git.example:acme/shop');
  expect(await repositoryKeyOf(workspace.store, dir)).toBe(githubKey(7));
  await index(dir);
  expect(await repositoryKeyOf(workspace.store, dir)).not.toBe(githubKey(7));
});
