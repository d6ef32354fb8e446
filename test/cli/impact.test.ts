import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from '@jest/globals';
import * as built from '../support/cli.js';
import { callisto, callistoJson } from '../support/commands.js';
import { commit, folder, git, repository, write } from '../support/repository.js';
import { ADD_TAX, DOUBLE_AMOUNT, DROP_AMOUNT, SHOP, under } from '../support/shop.js';

test('by default, compares the work tree with the default branch, and leaves the repository as it was', () => {
  const dir = repository(SHOP);
  git(dir, 'switch', '-qc', 'feature');
  commit(dir, DOUBLE_AMOUNT);
  write(dir, { 'models/fresh.sql': 'select 1 as one' });
  const { verdict, models } = built.callistoJson(path.join(dir, 'models'), ['impact']);
  expect(verdict).toBe('changes-data');
  expect(Object.fromEntries(models.map(({ name, values, added }) => [name, [values, added]]))).toEqual({
    orders: [['amount'], []],
    revenue: [['total'], []],
    fresh: [[], ['one']],
  });
  expect(git(dir, 'status', '--porcelain', '--ignored')).toBe('?? models/fresh.sql');
});

test('--head leaves the work tree out', async () => {
  const dir = repository(SHOP);
  commit(dir, ADD_TAX);
  write(dir, DROP_AMOUNT);
  expect(
    (await callistoJson(folder(), ['impact', '--project', dir, '--base', 'HEAD^', '--head', 'HEAD'])).verdict,
  ).toBe('additive');
});

test('a change outside the project is no change', async () => {
  const dir = write(repository(under('transform', SHOP)), { 'app.py': '' });
  expect(await callistoJson(dir, ['impact'])).toMatchObject({ verdict: 'no-change', models: [], modelCount: 2 });
});

test.each([
  ['breaking', 0],
  ['changes-data', 1],
  ['unknown', 1],
])('data that changes under --fail-on %s exits with %i, and still prints the comment', async (verdict, status) => {
  const run = await callisto(write(repository(SHOP), DOUBLE_AMOUNT), [
    'impact',
    '--fail-on',
    verdict,
    '--format',
    'markdown',
  ]);
  expect(run).toMatchObject({ status, stdout: expect.stringMatching(/^<!--[^]*revenue/) });
});

test('one bad model does not cost the rest their report', async () => {
  const dir = write(repository(SHOP), { ...DOUBLE_AMOUNT, 'models/bad.sql': 'select 1\n{% if %}' });
  const { models } = await callistoJson(dir, ['impact']);
  const bad = models.find(({ name }) => name === 'bad');
  expect([...bad.faults, ...bad.gaps]).toMatchObject([{ file: 'models/bad.sql', line: 2 }]);
  expect(models.find(({ name }) => name === 'revenue').values).toEqual(['total']);
});

test.each([
  ['dbt_packages', ''],
  ['vendor', 'packages-install-path: vendor'],
])('packages installed in %s serve both revisions', async (installPath, setting) => {
  const model = (column) => ({
    'models/cents.sql': `select {{ money.cents('${column}') }} as cents from {{ ref('orders') }}`,
  });
  const dir = repository({
    ...SHOP,
    ...model('amount'),
    'dbt_project.yml': `name: shop\n${setting}`,
    'packages.yml': 'packages:\n  - { package: acme/money, version: 1.0.0 }',
    '.gitignore': installPath,
  });
  commit(dir, model('id'));
  const money = {
    'dbt_project.yml': 'name: money',
    'macros/cents.sql': '{% macro cents(x) %}{{ x }} * 100{% endmacro %}',
  };
  write(dir, under(`${installPath}/money`, money));
  const { models } = await callistoJson(dir, ['impact', '--base', 'HEAD^', '--head', 'HEAD']);
  expect(models).toMatchObject([{ name: 'cents', values: ['cents'], unknown: false }]);
});

test('a local package is read at each revision, and not through its installed link', async () => {
  const tests = { 'dbt_project.yml': 'name: tests', 'packages.yml': 'packages:\n  - local: ../' };
  const dir = repository({ ...SHOP, ...under('tests', tests), '.gitignore': 'dbt_packages' });
  write(dir, { 'tests/dbt_packages/shop': { link: dir }, ...DROP_AMOUNT });
  const { models } = await callistoJson(dir, ['impact', '--project', 'tests']);
  expect(models).toMatchObject([
    { id: 'model.shop.orders', removed: ['amount'], location: { file: 'models/orders.sql' } },
    { id: 'model.shop.revenue', fails: true },
  ]);
});

test('a warm cache and a damaged one give the same answer as a cold one', () => {
  const dir = write(repository(SHOP), DROP_AMOUNT);
  const dataDir = folder();
  const run = () => built.callistoJson(dir, ['impact', '--data-dir', dataDir]);
  const cold = run();
  expect(cold.verdict).toBe('breaking');
  expect(fs.readdirSync(dataDir)).toEqual(['cache.sqlite']);
  expect(run()).toEqual(cold);
  write(dataDir, { 'cache.sqlite': 'junk'.repeat(1000) });
  expect(run()).toEqual(cold);
});

test('the demo reports on its example, in plain text off a terminal', () => {
  const { status, stdout, stderr } = built.callisto(folder(), ['demo']);
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  expect(stdout).toMatch(/Impact report[^]*orders/);
  expect(stdout).not.toContain('\x1b');
});
