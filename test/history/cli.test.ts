import { beforeAll, expect, test } from '@jest/globals';
import { snapshotAsOf, withHistory } from '../../src/history/index.js';
import { compareVersions, listVersions } from '../../src/history/versions.js';
import { recordObservations } from '../../src/store/index.js';
import { callisto } from '../support/commands.js';
import { folder } from '../support/repository.js';
import { daily, noon, ORDERS, orders } from './support.js';

const { dir, shas } = daily(
  { 'models/old.sql': 'select 1 as one' },
  orders('id, amount - discount as total, status'),
  { ...orders('id, amount - discount as total', 'where id > 1'), 'models/old.sql': null },
  orders('id, gross as total', 'where id > 1'),
);
const dataDir = folder();
const run = (...args) => callisto(dir, args, { CALLISTO_DATA_DIR: dataDir });
const read = (work) => withHistory({ project: dir, dataDir }, work);
const list = (name) => read((store, history) => listVersions(store, history, name));
const compare = (name, ...points) => read((store, history) => compareVersions(store, history, name, points));

let unfinished;
beforeAll(async () => {
  await expect(list('orders')).rejects.toThrow('Run `callisto index`');
  unfinished = { stdout: (await run('index', '--limit', '1')).stdout, list: await list('orders') };
  expect(JSON.parse((await run('index', '--format', 'json')).stdout)).toMatchObject({ indexed: 3, complete: true });
}, 60_000);

test('numbers are provisional until indexing is complete', async () => {
  expect(unfinished.stdout).toMatch(/provisional.*\n.*3 commits are not indexed yet/);
  expect(unfinished.list).toMatchObject({ provisional: true, versions: [{ commit: { sha: shas[3] } }] });
  expect(await list('orders')).toMatchObject({ provisional: false });
});

test('a first run is the first that succeeded, in whichever job version carries the column', async () => {
  const job = { namespace: 'dbt', name: 'orders' };
  const shared = { origin: 'dbt', job, node: ORDERS, evidence: 'observed', inputs: [] };
  const runs = [
    { ...shared, externalId: 'a', startedAt: noon(2) + 1, state: 'failed', commit: shas[1] },
    { ...shared, externalId: 'b', startedAt: noon(5), state: 'success', commit: shas[2] },
  ];
  await read((store) => recordObservations(store, { runs }));
  const times = async (name) => (await list(name)).versions.map(({ firstRun }) => firstRun?.time);
  expect(await times('orders')).toEqual([undefined, undefined, noon(5), undefined]);
  expect(await times('orders.total')).toEqual([undefined, noon(5), undefined]);
  expect((await run('versions', 'orders.total')).stdout).toContain(
    `v2 (V0002)  2026-03-02 12:00 UTC · ${shas[1].slice(0, 7)} · finance · Day 2\n  First ran 2026-03-05 12:00 UTC\n  total redefined\n`,
  );
});

test('versions are compared by label, day or commit, in either order', async () => {
  const labels = async (...args) => compare(...args).then(({ from, to }) => [from.label, to.label]);
  expect(await labels('orders', 'V0003', 'v1')).toEqual(['V0001', 'V0003']);
  expect(await labels('orders', '2026-03-02 11:59', shas[1].slice(0, 8))).toEqual(['V0001', 'V0002']);
  expect(await labels('ORDERS.Total', '2026-03-03')).toEqual(['v2', 'v3']);
  expect(await labels('orders.total', 'V0003', 'v3')).toEqual(['v2', 'v3']);
  const { stdout } = await run('versions', 'orders', 'V0003', 'V0004');
  expect(stdout).toContain('total redefined\n    - amount - discount as total\n    + gross as total\n');
  expect(stdout).toMatch(/^-select id, amount - discount as total .*\n\+select id, gross as total /m);
});

test('a deleted model and a removed column keep their history', async () => {
  expect(await list('old')).toMatchObject({ gone: true, versions: [{ number: 1 }] });
  expect(await list('orders')).toMatchObject({ gone: false, faults: [] });
  expect((await list('orders.status')).versions).toMatchObject([
    { edits: [{ summary: 'added' }] },
    { edits: [{ summary: 'removed' }] },
  ]);
});

test('lineage is read as of the end of a day', async () => {
  const { asOf, assets } = JSON.parse(
    (await run('lineage', 'orders.total', '--as-of', '2026-03-02', '--format', 'json')).stdout,
  );
  expect(asOf).toMatchObject({ sha: shas[1], time: '2026-03-02T12:00:00.000Z' });
  expect(assets[0].columns[0].sources.map(({ column }) => column).sort()).toEqual(['amount', 'discount']);
});

test('bad input names its cause', async () => {
  const asOf = (point) => read((_, history) => snapshotAsOf(history, point));
  await expect(list('ordres')).rejects.toThrow('Did you mean orders');
  await expect(list('raw.orders')).rejects.toThrow('dbt does not build raw.orders');
  await expect(compare('orders', 'V0009')).rejects.toThrow('orders has no version V0009');
  await expect(asOf('2026-02-30')).rejects.toThrow('Cannot read "2026-02-30"');
  await expect(asOf('2026-02-28')).rejects.toThrow('The history starts at 2026-03-01');
  await expect(asOf('abcdef0123')).rejects.toThrow('is not on the indexed branch');
  expect(await run('index', '--limit', '0')).toMatchObject({ status: 2, cause: expect.stringContaining('--limit') });
});
