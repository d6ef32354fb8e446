import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, test } from '@jest/globals';
import * as built from '../support/cli.js';
import { callisto, callistoJson } from '../support/commands.js';
import { folder, repository, write } from '../support/repository.js';
import { SHOP, under } from '../support/shop.js';

const ids = ({ assets }) => assets.map(({ id }) => id);
const SHOP_IDS = ['source.shop.raw.orders', 'model.shop.orders', 'model.shop.revenue'];

test('gives each edge with its place and evidence, and nothing internal', async () => {
  const edge = (column, line) => ({
    asset: 'source.shop.raw.orders',
    column,
    file: 'models/orders.sql',
    line,
    evidence: 'parsed',
  });
  expect(await callistoJson(folder(SHOP), ['lineage', 'orders', '--sql'])).toEqual({
    projects: [expect.objectContaining({ name: 'shop', dir: '.', dialect: 'snowflake' })],
    problems: [],
    assets: [
      {
        id: 'model.shop.orders',
        kind: 'model',
        name: 'orders',
        relation: 'analytics.dbt.orders',
        file: 'models/orders.sql',
        line: 1,
        status: 'complete',
        reasons: [],
        parents: ['source.shop.raw.orders'],
        namedTables: [],
        open: false,
        openParents: [],
        columns: ['id', 'amount'].map((name) => ({ name, line: 1, sources: [edge(name, 1)] })),
        rowSources: [edge('status', 3)],
        sql: expect.stringContaining('from analytics.raw.orders'),
      },
    ],
  });
});

test.each([
  ['model.shop.orders', 'model.shop.orders', ['id', 'amount']],
  ['ANALYTICS.DBT."ORDERS"', 'model.shop.orders', ['id', 'amount']],
  ['models/revenue.sql', 'model.shop.revenue', ['total']],
  ['raw.orders', 'source.shop.raw.orders', []],
  ['orders.Amount', 'model.shop.orders', ['amount']],
])('%s names %s', async (name, id, columns) => {
  expect((await callistoJson(folder(SHOP), ['lineage', name])).assets).toMatchObject([
    { id, columns: columns.map((name) => ({ name })) },
  ]);
});

test('a catalog closes a star over a source', async () => {
  const columns = { B: { name: 'B', type: 'TEXT', index: 2 }, A: { name: 'A', type: 'TEXT', index: 1 } };
  const dir = folder({
    ...SHOP,
    'models/every.sql': "select * from {{ source('raw', 'orders') }}",
    'catalog.json': `\uFEFF${JSON.stringify({ metadata: {}, nodes: {}, sources: { 'source.shop.raw.orders': { columns } } })}`,
  });
  expect((await callistoJson(dir, ['lineage', 'every'])).assets).toMatchObject([{ open: true, columns: [] }]);
  expect((await callistoJson(dir, ['lineage', 'every', '--catalog', 'catalog.json'])).assets).toMatchObject([
    { open: false, columns: [{ name: 'a' }, { name: 'b' }] },
  ]);
});

test("settings come from --config, then the project's folder, then the root", async () => {
  const schema = (name) => `target: { schema: ${name} }`;
  const dir = repository({ ...under('transform', SHOP), '.callisto.yml': schema('root'), 'mine.yml': schema('mine') });
  const relation = async (...args) =>
    (await callistoJson(dir, ['lineage', 'orders', '--project', 'transform', ...args])).assets[0].relation;
  expect(await relation()).toBe('analytics.root.orders');
  write(dir, { 'transform/.callisto.yaml': schema('project') });
  expect(await relation()).toBe('analytics.project.orders');
  expect(await relation('--config', 'mine.yml')).toBe('analytics.mine.orders');
});

test('templates see the env of the settings, and not the real one', () => {
  const dir = folder({
    'dbt_project.yml': 'name: shop',
    'models/m.sql': "select 1 as {{ env_var('GIVEN') }}, 2 as {{ env_var('REAL', 'unseen') }}",
    '.callisto.yml': 'env: { GIVEN: given }',
  });
  expect(built.callistoJson(dir, ['lineage'], { REAL: 'seen' }).assets[0].columns).toMatchObject([
    { name: 'given' },
    { name: 'unseen' },
  ]);
});

const APP = { 'dbt_project.yml': 'name: app', 'packages.yml': 'packages:\n  - local: ../../library' };
const WITH_LIBRARY = { ...under('library', SHOP), ...under('apps/app', APP) };

test.each([
  ['outside git', () => folder(WITH_LIBRARY), {}],
  ['that git ignores', () => write(repository({ '.gitignore': 'apps\nlibrary' }), WITH_LIBRARY), {}],
  ['with no commits', () => write(repository(), WITH_LIBRARY), {}],
  ['on a machine without git', () => repository(WITH_LIBRARY), { PATH: '/nowhere' }],
])('reads a folder %s, with the local package above it', async (_, make, env) => {
  const lineage = await callistoJson(make(), ['lineage', '--project', 'apps/app'], env);
  expect(ids(lineage)).toEqual(SHOP_IDS);
  expect(lineage.assets[1].file).toBe('library/models/orders.sql');
});

test('prints for a terminal, with the SQL when asked', async () => {
  const { stdout } = await callisto(folder(SHOP), ['lineage', 'revenue', '--sql']);
  expect(stdout).toMatch(/total.*orders\.amount[^]*select sum\(amount\) as total from analytics\.dbt\.orders/);
});

test("keeps its data in the user's data folder by default", () => {
  const home = folder();
  built.callistoJson(folder(SHOP), ['lineage'], { CALLISTO_DATA_DIR: '', XDG_DATA_HOME: home });
  expect(fs.existsSync(path.join(home, 'callisto/cache.sqlite'))).toBe(true);
});

test('large output survives a pipe, and a reader that leaves early causes no error', async () => {
  const literal = 'x'.repeat(900_000);
  const cwd = folder({ 'dbt_project.yml': 'name: shop', 'models/m.sql': `select '${literal}' as c` });
  expect(built.callistoJson(cwd, ['lineage', '--sql']).assets[0].sql).toContain(literal);

  const child = spawn(process.execPath, [built.MAIN, 'lineage', '--sql', '--data-dir', folder()], { cwd });
  child.stdout.once('data', () => child.stdout.destroy());
  expect(await Promise.all([text(child.stderr), once(child, 'exit')])).toEqual(['', [0, null]]);
});
