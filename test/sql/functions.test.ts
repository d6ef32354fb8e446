import { DuckDBInstance } from '@duckdb/node-api';
import { expect, test } from '@jest/globals';
import { CLOCKS } from '../../src/sql/function-names.js';
import { isAggregate, isPure, isRepeatable } from '../../src/sql/functions.js';
import { unrepeatableCalls } from '../../src/sql/index.js';
import { impactOf, staging, summary } from '../impact/project.js';
import { analyse, compare, lineage } from './support.js';

test('no list contradicts DuckDB', async () => {
  const instance = await DuckDBInstance.create(':memory:', { autoload_known_extensions: 'false' });
  const connection = await instance.connect();
  const names = async (where) =>
    (await connection.runAndReadAll(`select distinct function_name from duckdb_functions() where ${where}`))
      .getRowsJson()
      .flat();
  const unstable = await names("stability <> 'CONSISTENT'");
  expect(unstable).toContain('uuidv4');
  expect(unstable.filter(isRepeatable)).toEqual([]);
  expect((await names("stability = 'VOLATILE'")).filter((name) => CLOCKS.has(name))).toEqual([]);
  const aggregates = await names("function_type = 'aggregate'");
  expect(aggregates.filter(isPure)).toEqual([]);
  const scalars = await names("function_type = 'scalar'");
  expect(scalars.filter((name) => isAggregate(name, []) && !aggregates.includes(name))).toEqual([]);
  connection.closeSync();
  instance.closeSync();
});

const sorted = (call, direction) => `select ${call} as v from (select * from books order by price ${direction})`;

test.each([
  ['our_fold(title)', '1'],
  ['our_fold(title) over ()', '1'],
  ['json_group_object(title, pages)', '1'],
  ['max_by(title, pages)', '1'],
  ['mode(title)', '1'],
  ['seq4()', '1'],
  ['boolor_agg(pages > 1)', 'same'],
  ['sum(pages) over ()', 'same'],
  ['array_agg(title) within group (order by book_id)', 'same'],
  ['regexp_substr(title, tags)', 'same'],
  ['current_date', 'same'],
])('reversing the order beneath %s: %s', (call, effect) => {
  expect(compare(sorted(call, 'asc'), sorted(call, 'desc'))).toBe(effect);
});

test.each([
  ['mint(title)', '1,2'],
  ['"Mint"(title)', '1,2'],
  ['_mint()', '1,2'],
  ['util.upper(title)', '1,2'],
  ['uuid_string()', '1,2'],
  ['uuid_string(tags, title)', 'same'],
  ['sha2(title)', 'same'],
  ['current_timestamp', 'same'],
])('inlining %s into two columns: %s', (call, effect) => {
  const shared = `select k || '' as a, k || '' as b from (select ${call} as k from books)`;
  expect(compare(shared, `select ${call} || '' as a, ${call} || '' as b from books`)).toBe(effect);
});

test.each([
  [
    'a filter moved past it',
    'select f(title) as v from books where price > 1',
    'select v from (select price, f(title) as v from books) where price > 1',
    '1',
  ],
  [
    'a sample drawn twice',
    'with s as (select * from books sample (10)) select a.title from s a, s b',
    'select a.title from books a sample (10), books b sample (10)',
    'rows',
  ],
  [
    'a CTE copied into a subquery',
    'with k as (select f(title) as v from books) select v, (select max(v) from k) as m from k',
    'with k as (select f(title) as v from books), l as (select f(title) as v from books) select v, (select max(v) from l) as m from k',
    '2',
  ],
  [
    'the subject of a CASE repeated',
    "select case f() when 1 then 'a' when 2 then 'b' end as v from books",
    "select case when f() = 1 then 'a' when f() = 2 then 'b' end as v from books",
    '1',
  ],
  [
    'a condition moved to a later join',
    'select title from books join authors on f(price) join loans on true',
    'select title from books join authors on true join loans on f(price)',
    'rows',
  ],
  [
    'the order of a lateral input reversed',
    'select listagg(day) as v from books, lateral (select day from loans order by fine)',
    'select listagg(day) as v from books, lateral (select day from loans order by fine desc)',
    '1',
  ],
  [
    'a CTE around it',
    'select nvl(f(title), 1) as v from books where price > 1',
    'with b as (select * from books where 1 < price) select coalesce(f(b.title), 1) as v from b',
    'same',
  ],
  [
    'a key spelled out',
    'select f(title) as v, count(*) as n from books group by 1',
    'select f(title) as v, count(*) as n from books group by f(title)',
    'same',
  ],
])('an unlisted function, with %s', (_, before, after, effect) => {
  expect(compare(before, after)).toBe(effect);
});

test("DuckDB's method call reads its column", () => {
  expect(lineage('select title.upper() as t, main.lower(tags) as u from books', 'duckdb')).toEqual({
    t: 'books.title',
    u: 'books.tags',
  });
});

test.each([
  ['select upper(title) as t, sum(price) as p from books group by 1', 'snowflake', ''],
  ['select safe.parse_date(title, tags) as d from books', 'bigquery', ''],
  ['select title from (select title, random() as unread from books)', 'snowflake', ''],
  ['select random() as a, random() as b, f(title) as c from books', 'snowflake', 'random volatile, f unknown'],
  ['select title from books where price > (select s.nextval)', 'snowflake', 'nextval volatile'],
  ['select title from books sample (10)', 'snowflake', 'sample volatile'],
  ['select day from loans where day < current_date', 'duckdb', 'current_date clock'],
  ['select sysdate as at from books', 'redshift', 'sysdate clock'],
  ["select 'now'::timestamp as t, age(day, day) as a from loans", 'postgres', "'now' clock"],
  ['select age(day) as a from loans', 'postgres', 'age clock'],
])('the unrepeatable calls of %s', (sql, dialect, calls) => {
  const found = unrepeatableCalls(analyse(sql, dialect).plan);
  expect(found.map(({ name, kind }) => `${name} ${kind}`).join(', ')).toBe(calls);
});

const model = (name, items, from = 'loans') => ({
  [`models/${name}.sql`]: `select loan_id, ${items} from {{ ref('${from}') }}`,
});

test.each([
  ['a column beside it is additive', model('x', 'f(fine):z as z, f(fine):a as a, f(days) as b'), { x: '+z' }],
  ['a renamed column is the only change', model('x', 'f(fine):a as a, f(days) as c'), { x: '+c -b' }],
  [
    'a value changes only the columns that read it',
    staging('fine', 'fine * 2 as fine'),
    { stg_loans: '~fine', loans: '~fine', income: '~gross', x: '~a', y: '~a' },
  ],
  ['a new column upstream passes by', staging('fine', 'fine, waived'), { stg_loans: '+waived', loans: '+waived' }],
])('around an unlisted function, %s', async (_, change, models) => {
  const base = { ...model('x', 'f(fine):a as a, f(days) as b'), ...model('y', 'a', 'x') };
  expect(summary(await impactOf(change, base))).toEqual(models);
});

test.each(['uuid_string()', 'mint()', 'current_timestamp'])('two tables do not share one %s', async (call) => {
  const twins = { ...model('x', `${call} as k`), ...model('twin', `${call} as k`) };
  const changeTo = async (items, from) =>
    summary(await impactOf(model('y', items, from), { ...twins, ...model('y', 'k', 'x') }));
  expect(await changeTo('k', 'twin')).toEqual({ y: '~k' });
  expect(await changeTo(`${call} as k`, 'x')).toEqual({ y: '~k' });
});
