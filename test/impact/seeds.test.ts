import { expect, test } from '@jest/globals';
import { compareEstates } from '../../src/impact/index.js';
import { seedGaps } from '../../src/impact/seeds.js';
import type { DialectName } from '../../src/sql/index.js';
import { assetOf, compile } from '../dbt/project.js';
import { impactOf, named } from './project.js';

const estateOf = (csv: string, dialect: DialectName = 'postgres', settings = '{}') =>
  compile(
    {
      'dbt_project.yml': `name: zoo\nseeds: ${settings}`,
      'seeds/s.csv': csv,
      'models/m.sql': "select * from {{ ref('s') }}",
    },
    { dialect },
  );

const TEXT = '{ +column_types: { b: text } }';

test.each<[string, string, DialectName, string, boolean]>([
  ['a,b\n1,007\n', 'a,b\n1,7.0\n', 'postgres', '{}', true],
  ['a,b\n1,007\n', 'a,b\n1,7\n', 'postgres', TEXT, false],
  ['a,b\n1,"$1,500"\n', 'a,b\n1,1500\n', 'snowflake', '{}', true],
  ['a,b\n1,x\n2,NULL\n', 'a,b\n1,x\n2\n', 'postgres', '{}', true],
  ['a,b\n1,x\n2,NULL\n', 'a,b\n1,x\n2,\n', 'duckdb', '{}', false],
  ['a,b\n1,TRUE\n', 'a,b\n"1",true', 'postgres', '{}', true],
  ['a,b\n1,x\n', 'a,b\n1, x\n', 'postgres', '{}', false],
  ['a,b\n1,x\n', 'a,b\n\n1,x\n', 'postgres', '{}', false],
  ['a,b\n1,x\n', 'a,b\n\n1,x\n', 'duckdb', '{}', true],
])('%j and %j on %s with %s load the same: %s', async (before, after, dialect, settings, isSame) => {
  const impact = compareEstates(await estateOf(before, dialect, settings), await estateOf(after, dialect, settings));
  expect(impact.verdict).toBe(isSame ? 'no-change' : 'changes-data');
});

test('columns are named and typed as dbt does it', async () => {
  const seed = assetOf(await estateOf('n,n,,d,t,x\n1,1.5,true,2024-02-29,2024-01-01 10:00:00,2023-02-29\n'), 's');
  expect(seed.columns.map(({ name, type }) => `${name} ${type}`)).toEqual([
    'n integer',
    'n_2 float8',
    'c boolean',
    'd date',
    't timestamp',
    'x text',
  ]);
});

test.each<[string, DialectName, string, string | undefined]>([
  ['a\n1\nmany\n', 'postgres', '{ +column_types: { a: int } }', 'Column a has the type int, which cannot hold "many".'],
  ['a\n1\n', 'postgres', '{ +column_types: { other: date } }', undefined],
  ['a\n3000000000\n', 'postgres', '{}', 'Column a has the type integer, which cannot hold "3000000000".'],
  ['a\n3000000000\n', 'snowflake', '{}', undefined],
  ['a\n1\nnull\n', 'duckdb', '{}', 'Column a has the type integer, which cannot hold "null".'],
  ['a\n1\nnull\n', 'duckdb', '{ +fast: false }', undefined],
  ['unit price\n1\n', 'snowflake', '{}', 'The header "unit price" needs quotes.'],
  ['unit price\n1\n', 'postgres', '{}', undefined],
  ['a,A\n1,2\n', 'snowflake', '{}', 'Two columns are named A.'],
  ['a\n1,2\n', 'postgres', '{}', 'This is not valid CSV: a row does not fit the header.'],
  ['a,b\n1,"x\n', 'postgres', '{}', undefined],
])('%j on %s with %s', async (csv, dialect, settings, message) => {
  expect(assetOf(await estateOf(csv, dialect, settings), 's').problems[0]?.message).toBe(message);
});

test('a column that loses its last value is a doubt for its readers, once', async () => {
  const [filled, empty] = [await estateOf('a,b\n1,x\n'), await estateOf('a,b\n1,\n')];
  expect(seedGaps(filled, empty)).toMatchObject([{ file: 'models/m.sql', code: 'seed-type' }]);
  expect(seedGaps(empty, await estateOf('a,b\n2,\n'))).toEqual([]);
});

test('a seed that outgrows its table needs a full refresh, where dbt keeps the table', async () => {
  const fails = async (after: string, dialect: DialectName, settings = '{}') => {
    const change = {
      'seeds/s.csv': after,
      'dbt_project.yml': `name: library\nseeds: ${settings}`,
      'models/late.sql': null,
    };
    const { models } = await impactOf(change, { 'seeds/s.csv': 'a,b\n1,2\n' }, dialect);
    return named(models, 's').fails;
  };
  expect([
    await fails('a,b\n1,n/a\n', 'postgres'),
    await fails('a,b,c\n1,2,3\n', 'postgres'),
    await fails('a,b\n1,n/a\n', 'bigquery'),
    await fails('a,b\n1,n/a\n', 'postgres', '{ +full_refresh: true }'),
    await fails('a,b\n1,2\n', 'postgres', TEXT),
  ]).toEqual([true, true, false, false, false]);
});
