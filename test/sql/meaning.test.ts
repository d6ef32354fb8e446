import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { analyseQuery, DIALECTS, OPEN_SHAPE, opaqueMeaning, queryMeaning, Symbols } from '../../src/sql/index.js';
import { analyse, compare } from './support.js';

const JOINED = 'from books b join authors a on a.author_id = b.author_id';

test.each([
  [
    'select title from books where price > 1 and pages < 9',
    'with c as (select * from books where 9 > pages) select title from c where 1 < price',
  ],
  [
    `select b.price + 1 as p ${JOINED}`,
    'with c as (select *, 1 + price as p from books) select p from authors a, c where c.author_id = a.author_id',
  ],
  [`select title ${JOINED}`, 'select title from books join authors using (author_id)'],
  [
    'select name from books b left join authors a on a.author_id = b.author_id',
    'select name from authors a right join books b on b.author_id = a.author_id',
  ],
  [
    'select name from books left join authors on born > 1 and name = title',
    'select name from books left join (select * from authors where born > 1) on name = title',
  ],
  ['select distinct upper(title) as t from books', 'select upper(title) as t from books group by t'],
  [
    'select sum(price * 2) + 1 as s from books group by pages',
    'with c as (select pages, price * 2 as d from books), g as (select sum(d) as s from c group by pages) select s + 1 as s from g',
  ],
  [
    'select pages from books group by 1 having count(1) > 1',
    'select pages from (select pages, count(*) as n from books group by all) where n > 1',
  ],
  [
    'select fine from loans qualify row_number() over (order by day) = 1',
    'select fine from (select *, row_number() over (order by day asc) as n from loans) where n = 1',
  ],
  [
    'select book_id from books union select book_id from loans',
    'select distinct * from (select book_id from loans union all select book_id from books)',
  ],
  [
    'select iff(price is not null, nvl(pages, 0), null)::text as x from books',
    'select cast(case when not price is null then coalesce(pages, 0) end as varchar) as x from books',
  ],
  [
    'select 1 as a from books where 1 = 1 and price between 1 and 2 and pages in (1, 2)',
    'select 1 as a from books where pages in (2, 1) and price <= 2 and price >= 1',
  ],
  [
    'select tags:a.b as v, transform(tags, x -> x + 1) as w from books',
    "select tags['a']['b'] as v, transform(tags, y -> y + 1) as w from books",
  ],
  ['select title from books order by price', 'select title from books'],
  ['select day, day + 1 as d from loans group by all', 'select day, day + 1 as d from loans group by day'],
  ['select fine + 1 as f from (select * from loans limit 3)', 'select fine + 1 as f from loans limit 3'],
  [
    'select a.fine * 2 as f from loans a left join loans b on a.day = b.fine where a.day > 1',
    'select f from (select *, fine * 2 as f from loans where day > 1) a left join loans b on a.day = b.fine',
  ],
  [
    'select name from books full join authors on born = pages',
    'select name from authors full join books on born = pages',
  ],
  [
    'select s.aisle from books left join shelf s on s.depth = pages',
    'select s.aisle from books left join (select aisle, depth from shelf) s on s.depth = pages',
  ],
])('the same: %s', (before, after) => {
  expect(compare(before, after)).toBe('same');
});

test.each([
  ['select tags:a.b as v from books', 'select tags:"a.b" as v from books', '1'],
  ['select tags:a as v from books', 'select tags:A as v from books', '1'],
  ['select tags:a[pages] as v from books', 'select tags:a[price] as v from books', '1'],
  ['select title || price + 1 as v from books', 'select title || (price + 1) as v from books', '1'],
  ['select price / 2 as v from books', 'select price / 2.0 as v from books', '1'],
  ['select price::number(9, 2) as v from books', 'select price::number(9, 1) as v from books', '1'],
  [
    'select lag(fine) over (order by day) as v from loans',
    'select lag(fine) ignore nulls over (order by day) as v from loans',
    '1',
  ],
  ['select random() as a, random() as b from books', 'select random() as a, a as b from books', '2'],
  ["select distinct 'a' as kind, title from books", "select distinct 'b' as kind, title from books", '1'],
  [
    'select 1 as flag from books left join authors on born = pages',
    'select flag from books left join (select *, 1 as flag from authors) on born = pages',
    '1',
  ],
  [
    'select count(*) over () as n from books where price > 1',
    'select n from (select *, count(*) over () as n from books) where price > 1',
    '1',
  ],
  [
    'select listagg(title) as t from (select * from books order by price)',
    'select listagg(title) as t from (select * from books order by pages)',
    '1',
  ],
  [
    'select title, (select max(fine) from loans where day = 1) as m from books',
    'select title, (select max(fine) from loans where day = 2) as m from books',
    '2',
  ],
  [
    'select price + 1 as cost, cost * 2 as d from crates',
    'select price + 1 as cost, (price + 1) * 2 as d from crates',
    '2',
  ],
  [
    'select 1 as a from books o where exists (select 1 from books i where i.price > o.pages)',
    'select 1 as a from books o where exists (select 1 from books i where o.price > i.pages)',
    'rows',
  ],
  ["select 1 as a from books where not title ilike 'a'", "select 1 as a from books where not tags ilike 'a'", 'rows'],
  [
    'select 1 as a from books where not price = any (select fine from loans)',
    'select 1 as a from books where price <> any (select fine from loans)',
    'rows',
  ],
  ['select title from books', 'select title from books sample (10)', 'rows'],
  ['select day + 1 as d from loans group by 1', 'select day + 1 as d from loans group by day', 'rows'],
  [
    'select a.fine from loans a, loans b where a.day > 1',
    'select a.fine from loans a, loans b where b.day > 1',
    'rows',
  ],
  [
    'select a, random() as b from (select *, random() as a from books)',
    'select a, a as b from (select *, random() as a from books)',
    '2',
  ],
  [
    'select day + 1 as d from loans group by rollup (day + 1)',
    'select day + 1 as d from loans group by rollup (day)',
    'rows',
  ],
  ['select title from books', 'select a.title from books a, books b', 'rows'],
  [
    'select title from books left join loans a on a.fine = price',
    'select title from books left join loans a on a.fine = price left join loans b on b.fine = price',
    'rows',
  ],
  [
    'select title from books, table(flatten(tags)) a',
    'select title from books, table(flatten(tags)) a, table(flatten(tags)) b',
    'rows',
  ],
  [
    'select * from (select title from books order by price) limit 1',
    'select * from (select title from books order by pages) limit 1',
    'rows',
  ],
  [
    'select title from (select * from books limit 5) where price > 1',
    'select title from books where price > 1 limit 5',
    'rows',
  ],
  ['select count(*) as n from books', "select count(*) as n from books group by 'x'", 'rows'],
  ['select day from loans group by day, fine', 'select day from loans group by rollup (day, fine)', 'rows'],
  [
    'select book_id from books except select book_id from loans',
    'select book_id from loans except select book_id from books',
    'rows',
  ],
])('different: %s', (before, after, effect) => {
  expect(compare(before, after)).toBe(effect);
});

test.each([
  ['databricks', 'select title from books order by price limit 1', 'order by', 'sort by', 'rows'],
  ['postgres', 'select name from books, loans right join authors on born = day', ',', ' cross join', 'rows'],
  ['bigquery', 'select struct(price) as s from (select *, price as cost from books)', '(price)', '(cost)', '1'],
])('different in %s: %s', (dialect, sql, from, to, effect) => {
  expect(compare(sql, sql.replace(from, to), dialect)).toBe(effect);
});

test('the formula that a loop applies to each open column is part of each', () => {
  const symbols = new Symbols();
  const [trimmed, raised] = ['trim', 'upper'].map((name) => {
    const { plan } = analyseQuery(`select depth from (select ${name}("‹column›") as "‹column›" from shelf)`, {
      dialect: 'duckdb',
      standIns: true,
      findTable: () => ({ id: 'shelf', shape: OPEN_SHAPE }),
    });
    return queryMeaning(symbols, plan, (id) => opaqueMeaning(symbols, id)).values[0].id;
  });
  expect(trimmed).not.toBe(raised);
});

test('a missing column is not taken for a field of an open table', () => {
  expect(analyse('select b.gone from books b, shelf', 'duckdb').problems[0].code).toBe('missing-column');
});

test("a record's declared columns are part of its meaning", () => {
  const record = (columns) => `select a from books, json_to_record(tags) as t (${columns})`;
  expect(compare(record('a int'), record('a text'), 'postgres')).toBe('rows');
});

test('a function that returns a set changes the rows', () => {
  expect(compare('select tags as t from books', 'select unnest(tags) as t from books', 'postgres')).toBe('rows');
});

test('any run of tokens is analysed or reported, and equals itself', () => {
  const vocabulary =
    `select select from from books shelf a b price ( ) ( ) , , . * as where join left on using group by all
    order limit union with recursive over case when then end 1 'x' "q" :: : [ ] -> = + and not in is null lateral
    flatten sum pivot for values exclude qualify distinct exists`.split(/\s+/);
  const tokens = fc.array(fc.constantFrom(...vocabulary), { maxLength: 9 });
  fc.assert(
    fc.property(tokens, tokens, fc.constantFrom(...DIALECTS), (items, rest, dialect) => {
      const sql = `select ${items.join(' ')} price from books ${rest.join(' ')}`;
      const { plan, problems } = analyse(sql, dialect);
      if (problems.length === 0) expect(compare(sql, sql, dialect)).toBe('same');
      else expect(plan !== undefined || problems[0].offset <= sql.length).toBe(true);
    }),
    { seed: 20, numRuns: 5000 },
  );
});
