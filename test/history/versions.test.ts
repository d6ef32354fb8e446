import { expect, test } from '@jest/globals';
import { git } from '../support/repository.js';
import { commitOn, daily, daysOf, indexing, noon, ORDERS, orders, PROJECT, REVENUE } from './support.js';

const { index } = indexing();

test('a column has a version for each edit to its own definition, and for nothing else', async () => {
  const { dir } = daily(
    {},
    orders('\n  ID, -- the key\n  amount AS total\n'),
    {
      'models/orders.sql': "with o as (select * from {{ source('raw', 'orders') }}) select o.id, o.amount total from o",
    },
    orders('id, amount - discount as total'),
    orders('id, amount - discount as total', "where status = 'paid'"),
    orders('id + 1 as id, amount - discount as total', "where status = 'paid'"),
    orders('id + 1 as id, amount - discount as total', "left join {{ source('raw', 'refunds') }} r on r.k = 1"),
    { 'README.md': 'Orders.' },
  );
  const history = await index(dir);
  const jobs = await history.jobVersions(ORDERS);
  expect(daysOf(jobs)).toEqual([1, 3, 4, 5, 6, 7]);
  expect(jobs.map(({ changesRows }) => changesRows)).toEqual([true, false, false, true, false, true]);
  expect(daysOf(jobs.filter(({ changesJoins }) => changesJoins))).toEqual([7]);
  expect(new Set(jobs.map(({ statementKeys }) => statementKeys.full)).size).toBe(6);
  expect((await history.columnVersions(ORDERS, 'TOTAL')).slice(0, 2)).toMatchObject([
    { number: 1, jobVersion: 1 },
    {
      number: 2,
      jobVersion: 3,
      edit: { before: { sql: 'o.amount total' }, after: { sql: 'amount - discount as total' } },
    },
  ]);
  const untilJoin = async (column) => daysOf(await history.columnVersions(ORDERS, column)).filter((day) => day < 7);
  expect([await untilJoin('total'), await untilJoin('id')]).toEqual([
    [1, 4],
    [1, 6],
  ]);
  expect(daysOf(await history.jobVersions(REVENUE))).toEqual([1]);
  expect(daysOf(await history.columnVersions(REVENUE, 'revenue'))).toEqual([1]);
});

test('macros, vars and seeds count through what they render', async () => {
  const net = (body) => ({ 'macros/net.sql': `{% macro net() %}${body}{% endmacro %}` });
  const rate = (value) => ({ 'dbt_project.yml': `name: shop\nvars: { rate: ${value} }\n` });
  const { dir } = daily(
    {
      ...net('amount'),
      ...rate(1),
      ...orders("id, {{ net() }} as total, tax * {{ var('rate') }} as tax"),
      'seeds/fx.csv': 'code,rate\neur,1\ngbp,2\n',
    },
    net('amount - discount'),
    net('{# less discounts #} amount  -  discount'),
    rate(2),
    { 'seeds/fx.csv': 'code,rate\ngbp,2\neur,1\n' },
    { 'seeds/fx.csv': 'code,rate\ngbp,3\neur,1\n' },
  );
  const history = await index(dir);
  const days = async (asset, column) => daysOf(await history.columnVersions(asset, column));
  expect(daysOf(await history.jobVersions(ORDERS))).toEqual([1, 2, 4]);
  expect([await days(ORDERS, 'total'), await days(ORDERS, 'tax')]).toEqual([
    [1, 2],
    [1, 4],
  ]);
  expect([await days('seed.shop.fx', 'rate'), await days('seed.shop.fx', 'code')]).toEqual([[1, 6], [1]]);
});

test('a change of materialisation, a renamed parent and a column that arrives through a star redefine no column', async () => {
  const all = (parent, config = '') => ({ 'models/wide.sql': `${config} select * from {{ ref('${parent}') }}` });
  const incremental = "{{ config(materialized='incremental', unique_key='id') }}";
  const { dir } = daily(all('orders'), all('orders', incremental), orders('id, amount as total, status'), {
    'models/orders.sql': null,
    'models/revenue.sql': null,
    'models/sales.sql': orders('id, amount as total, status')['models/orders.sql'],
    ...all('sales', incremental),
  });
  const history = await index(dir);
  expect(daysOf(await history.jobVersions('model.shop.wide'))).toEqual([1, 2, 4]);
  expect(daysOf(await history.columnVersions('model.shop.wide', 'total'))).toEqual([1]);
  expect(daysOf(await history.columnVersions('model.shop.wide', 'status'))).toEqual([3]);
});

test.each([
  ['dbt_project.yml', 'name: [shop'],
  ['dbt_project.yml', null],
  ['models/sources.yml', 'sources: [ {'],
  ['models/orders.sql', 'select {{ id from'],
])('breaking %s (%j) and mending it makes no version, and hides no edit', async (file, broken) => {
  const { dir } = daily(
    {},
    { [file]: broken },
    { 'models/other.sql': 'select 1 as one' },
    { [file]: PROJECT[file] },
    { [file]: broken },
    { [file]: PROJECT[file], ...orders('id, amount * 2 as total') },
  );
  const history = await index(dir);
  expect(daysOf(await history.jobVersions(ORDERS))).toEqual([1, 6]);
  expect(daysOf(await history.columnVersions(ORDERS, 'total'))).toEqual([1, 6]);
  expect(daysOf(await history.columnVersions(ORDERS, 'id'))).toEqual([1]);
  expect(daysOf(await history.jobVersions(REVENUE))).toEqual([1]);
  expect(await history.jobVersions('model.shop.other')).toHaveLength(1);
  if (broken) expect(await (await history.at(noon(2))).asset(REVENUE)).toBeDefined();
});

test('a version that cannot be analysed says so', async () => {
  const python = (value) => ({ 'models/scores.py': `def model(dbt, session):\n    return ${value}\n` });
  const history = await index(daily(python(1), python(2)).dir);
  expect(await history.jobVersions('model.shop.scores')).toMatchObject([{ unknown: true }, { unknown: true }]);
});

test('only the first-parent line counts, and its subjects give the pull requests', async () => {
  const { dir } = daily({});
  commitOn(dir, 2, orders('id, amount * 2 as total'), 'Revert "Halve totals (#3)" (#7)');
  git(dir, 'switch', '-qc', 'topic');
  commitOn(dir, 3, orders('id, amount * 3 as total'));
  commitOn(dir, 4, orders('id, amount * 4 as total'));
  git(dir, 'switch', '-q', 'main');
  git(dir, 'merge', '-q', '--no-ff', '--no-commit', 'topic');
  const merge = commitOn(dir, 5, {}, 'Merge pull request #12 from acme/topic\n\nQuadruple totals');
  const history = await index(dir);
  expect((await history.jobVersions(ORDERS)).map(({ commit }) => commit)).toEqual([
    expect.not.objectContaining({ pullRequest: expect.anything() }),
    expect.objectContaining({ pullRequest: 7 }),
    { sha: merge, time: noon(5), author: 'finance', subject: 'Quadruple totals', pullRequest: 12 },
  ]);
  expect(await history.commits(noon(2), noon(5))).toMatchObject([{ pullRequest: 7 }]);
});
