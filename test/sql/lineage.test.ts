import { describe, expect, test } from '@jest/globals';
import { analyseQuery, columnsInExpression, type NamePart, normaliseSql, OPEN_SHAPE } from '../../src/sql/index.js';
import { analyse, lineage } from './support.js';

describe('Snowflake lineage', () => {
  test.each([
    [
      'a column wins over an alias',
      'select pages as price, price + 1 as p from books',
      { price: 'books.pages', p: 'books.price' },
    ],
    [
      'lateral aliases chain',
      'select price * 2 as a, a + pages as b from books where b > 1',
      { a: 'books.price', b: 'books.pages books.price', '#rows': 'books.pages books.price' },
    ],
    [
      'an alias feeds FLATTEN',
      'select split(title, 1) as parts, f.value from books, lateral flatten(input => parts) f',
      { parts: 'books.title', value: 'books.title', '#rows': 'books.title' },
    ],
    [
      'variant paths read their subscripts',
      'select tags:a[pages + 1]:b."c.d"::int as v, tags[3]:value as w from books',
      { v: 'books.pages books.tags', w: 'books.tags' },
    ],
    [
      'NOT hides nothing',
      "select 1 as one from books where not title ilike any ('a', 'b')",
      { one: '', '#rows': 'books.title' },
    ],
    [
      'a date part is no column',
      'select dateadd(day, fine, day) as due, last_day(day, month) as e from loans',
      { due: 'loans.day loans.fine', e: 'loans.day' },
    ],
    [
      'keywords serve as names',
      'with final as (select price as new, pages type from books) select new, type from final',
      { new: 'books.price', type: 'books.pages' },
    ],
    [
      'star modifiers combine',
      'select * exclude born replace (upper(name) as name) rename author_id as id from authors',
      { id: 'authors.author_id', name: 'authors.name' },
    ],
    [
      'USING puts the key first and takes the kept side',
      'select * exclude (title, price, pages, tags, born) from books right join authors using (author_id)',
      {
        author_id: 'authors.author_id',
        book_id: 'books.book_id',
        name: 'authors.name',
        '#rows': 'authors.author_id books.author_id',
      },
    ],
    [
      'EXCEPT takes values from the left only',
      'select book_id from books minus select book_id from loans',
      { book_id: 'books.book_id', '#rows': 'books.book_id loans.book_id' },
    ],
    ['ORDER BY alone decides no rows', 'select name from authors order by born', { name: 'authors.name' }],
    [
      'an outer LIMIT takes the inner order',
      'select name from (select * from authors order by born) limit 1',
      { name: 'authors.name', '#rows': 'authors.born' },
    ],
    [
      'a scalar subquery feeds the value, not the rows',
      'select (select sum(fine) from loans l where l.book_id = b.book_id) as f from books b',
      { f: 'books.book_id loans.book_id loans.fine' },
    ],
    [
      'named windows',
      'select sum(fine) over w as f from loans window w as (partition by book_id order by day)',
      { f: 'loans.book_id loans.day loans.fine' },
    ],
    [
      'ROLLUP by position',
      'select day, count(*) as n from loans group by rollup (1)',
      { day: 'loans.day', n: '', '#rows': 'loans.day' },
    ],
    [
      'PIVOT names',
      "select * from (select book_id, day, fine from loans) pivot (sum(fine) for day in ('mon', 'tue' as tue))",
      {
        book_id: 'loans.book_id',
        "'mon'": 'loans.day loans.fine',
        tue: 'loans.day loans.fine',
        '#rows': 'loans.book_id',
      },
    ],
    [
      'UNPIVOT drops null cells',
      'select book_id, n from books unpivot (n for measure in (price, pages))',
      { book_id: 'books.book_id', n: 'books.pages books.price', '#rows': 'books.pages books.price' },
    ],
    [
      'recursion reaches a fixed point',
      'with recursive r (a, b) as (select price, pages from books union all select b, a from r where a < 9) select a from r',
      { a: 'books.pages books.price', '#rows': 'books.pages books.price' },
    ],
    [
      'CONNECT BY',
      'select level as depth from books start with pages = 1 connect by prior book_id = author_id',
      { depth: '', '#rows': 'books.author_id books.book_id books.pages' },
    ],
    [
      'names pass through a star over open columns',
      'with s as (select * from shelf) select height + 1 as h from s',
      { h: 'shelf.height' },
    ],
    ['a star lists the known open columns', 'select * exclude aisle from shelf', { book_id: 'shelf.book_id' }],
    [
      'a documented column settles a name',
      'select aisle, depth from shelf, crates',
      { aisle: 'shelf.aisle', depth: 'crates.depth? shelf.depth?' },
    ],
    ['a whole open row', 'select object_construct(*) as doc from shelf', { doc: 'shelf.* shelf.aisle shelf.book_id' }],
    [
      'lists may end in a comma',
      'select name, from authors, where born > 1; // done',
      { name: 'authors.name', '#rows': 'authors.born' },
    ],
  ])('%s', (_, sql, expected) => {
    expect(lineage(sql)).toEqual(expected);
  });

  test('columns keep their order', () => {
    const { columns } = analyse('select * from loans join books using (book_id)');
    expect(columns.map(({ name }) => name).join(' ')).toBe('book_id loan_id day fine author_id title price pages tags');
  });

  test('offsets point at the expression that computes a column and at the name it reads', () => {
    const sql = "with a as (select * from books), b as (select '€😀', 2 * price as p from a) select p from b";
    const [column] = analyse(sql).columns;
    expect(column.offset).toBe(sql.indexOf('2 * price'));
    expect(column.sources[0].offset).toBe(sql.indexOf('price'));
  });

  test('an open star names the tables that it passes on', () => {
    expect(analyse('select s.*, b.title from shelf s, books b, crates').openTables).toEqual(['shelf']);
  });
});

describe('other dialects', () => {
  test.each([
    ['bigquery', 'select `Title`, "x" as s from `my-project.lib.books` # note', { title: 'books.title', s: '' }],
    [
      'bigquery',
      'select * except (born) from my-project.lib.authors',
      { author_id: 'authors.author_id', name: 'authors.name' },
    ],
    [
      'bigquery',
      'select t.key, pos from books, unnest(tags) t with offset pos',
      { key: 'books.tags', pos: 'books.tags', '#rows': 'books.tags' },
    ],
    ['bigquery', 'select title from books, unnest(tags) as title', { title: 'books.tags', '#rows': 'books.tags' }],
    ['bigquery', 'select tag from books b, b.tags tag', { tag: 'books.tags', '#rows': 'books.tags' }],
    [
      'bigquery',
      "select (select value.text from unnest(tags) where key = 'a') as v, tags.x.y from books",
      { v: 'books.tags', y: 'books.tags' },
    ],
    [
      'bigquery',
      'select date_diff(day, day, day) as d, date_trunc(day, week(monday)) as w, to_json(l) as j from (select day from loans) l',
      { d: 'loans.day', w: 'loans.day', j: 'loans.day' },
    ],
    [
      'databricks',
      'select `TITLE`, tag from books lateral view outer explode(tags) t as tag',
      { title: 'books.title', tag: 'books.tags', '#rows': 'books.tags' },
    ],
    [
      'databricks',
      'select explode(tags) as tag, filter(tags, x -> x > pages) as f from books',
      { tag: 'books.tags', f: 'books.pages books.tags', '#rows': 'books.tags' },
    ],
    [
      'databricks',
      'select datediff(day, fine) as a, datediff(day, fine, fine) as b from loans left anti join books using (book_id)',
      { a: 'loans.day loans.fine', b: 'loans.fine', '#rows': 'books.book_id loans.book_id' },
    ],
    ['postgres', 'select Price as "Price", tags ->> \'a\' as a from books', { Price: 'books.price', a: 'books.tags' }],
    [
      'postgres',
      'select u.tag, u.n from books cross join lateral unnest(tags) with ordinality as u (tag, n)',
      { tag: 'books.tags', n: 'books.tags', '#rows': 'books.tags' },
    ],
    [
      'postgres',
      "select title <% 'a' as a, title %> tags as b, 'a' <<% tags as c, tags %>> 'a' as d from books",
      { a: 'books.title', b: 'books.tags books.title', c: 'books.tags', d: 'books.tags' },
    ],
    [
      'postgres',
      'select distinct on (book_id) fine from loans order by book_id, day desc',
      { fine: 'loans.fine', '#rows': 'loans.book_id loans.day' },
    ],
    [
      'redshift',
      'select "TITLE", t.label from books b, b.tags t at i',
      { title: 'books.title', label: 'books.tags', '#rows': 'books.tags' },
    ],
    [
      'redshift',
      'select top 1 convert(int, fine) as f, f + 1 as g from loans order by day',
      { f: 'loans.fine', g: 'loans.fine', '#rows': 'loans.day' },
    ],
    [
      'duckdb',
      'from books select "TITLE", unnest(tags) as tag',
      { title: 'books.title', tag: 'books.tags', '#rows': 'books.tags' },
    ],
    [
      'duckdb',
      'select [x + pages for x in tags if x > 0] as l, list_transform(tags, price -> price) as m from books',
      { l: 'books.pages books.tags', m: 'books.tags' },
    ],
    ['duckdb', 'select twice from books b, (select b.price * 2 as twice)', { twice: 'books.price' }],
  ])('%s: %s', (dialect, sql, expected) => {
    expect(lineage(sql, dialect)).toEqual(expected);
  });
});

describe('problems', () => {
  const problemsOf = (sql, dialect) =>
    analyse(sql, dialect).problems.map(({ severity, code }) => `${severity} ${code}`);

  test.each([
    ['select cost from books', 'missing-column'],
    ['select "price" from books', 'missing-column'],
    ['select * exclude cost from books', 'missing-column'],
    ['select x.price from books b', 'missing-column'],
    ['select aisle from (select * exclude aisle from shelf)', 'missing-column'],
    ['select price from books group by 2', 'missing-column'],
    ['select 1 as a from books join authors using (title)', 'missing-column'],
    ['select author_id from books, authors', 'ambiguous-column'],
    ['select c.price as p from books, crates c where price > 1', 'ambiguous-column'],
    ['select price, pages as price from books', 'duplicate-column'],
    ['select * from books union all select * from authors', 'unbalanced-union'],
    ['select author_id, title, sum(price) as s from books group by 1', 'ungrouped-column'],
    ['select title, sum(price) as s from books', 'ungrouped-column'],
    ['select (1 from books', 'invalid-sql'],
    ["select 'a from books", 'invalid-sql'],
    ['select 1 /* from books', 'invalid-sql'],
    ['select price as a pages as b from books', 'invalid-sql'],
    ['select price,, pages from books', 'invalid-sql'],
    ['select price from books where and pages > 1', 'invalid-sql'],
    ['with a as (select 1) b as (select 2) select 3', 'invalid-sql'],
  ])('%s is a fault', (sql, code) => {
    expect(new Set(problemsOf(sql))).toContain(`fault ${code}`);
  });

  test.each([
    'select * from identifier($name)',
    'select 1; select 2',
    '-- nothing',
    `select ${'('.repeat(5000)}1${')'.repeat(5000)}`,
    `with t0 as (select * from books), ${Array.from({ length: 40 }, (_, i) => `t${i + 1} as (select *, * from t${i})`)} select * from t40`,
  ])('what we cannot follow is a gap: %#', (sql) => {
    expect(problemsOf(sql)).toEqual(['gap unsupported-sql']);
    expect(analyse(sql).plan).toBeUndefined();
  });

  test.each([
    'select b.author_id from books b, authors a group by author_id order by author_id',
    'select author_id, my_schema.my_aggregate(price) as m, upper(author_id) as u from books group by 1',
    'with unused as (select cost from books) select 1 as one',
    'select anything from shelf',
    'select (select min(day) from crates) as d from loans a, loans b',
    'select fine from loans a join loans b using (loan_id)',
  ])('%s is no fault', (sql) => {
    expect(problemsOf(sql)).toEqual([]);
  });

  test('USING settles a name that two open tables share in Snowflake alone', () => {
    const sql = 'select a.n as x, b.n as y from crates a join crates b using (k) where n > 1';
    expect([problemsOf(sql), problemsOf(sql, 'postgres')]).toEqual([[], ['fault ambiguous-column']]);
  });

  test('Postgres has no lateral aliases, and checks unused CTEs', () => {
    expect(problemsOf('select price as p, p + 1 as q from books', 'postgres')).toEqual(['fault missing-column']);
    expect(problemsOf('with unused as (select cost from books) select 1', 'postgres')).toEqual([
      'fault missing-column',
    ]);
  });
});

test('tables and columns can be listed without a schema', () => {
  const names: (readonly NamePart[])[] = [];
  analyseQuery('with a as (select * from db.raw."T") select * from a, b', {
    dialect: 'snowflake',
    findTable: (name) => ({ id: String(names.push(name)), shape: OPEN_SHAPE }),
  });
  expect(names.map((parts) => parts.map(({ text }) => text).join('.'))).toEqual(['db.raw.T', 'b']);
  expect(columnsInExpression("dateadd(day, 1, Opened) || '-' || id", 'snowflake')).toEqual(['opened', 'id']);
  expect(columnsInExpression('> 0', 'snowflake')).toBeUndefined();
});

test('normalised SQL drops layout and case, but not the case of strings or paths', () => {
  expect(normaliseSql("SELECT  T.Doc:Key.Sub, 'A' -- why\nFROM t", 'snowflake')).toBe(
    "select t . doc : Key . Sub , 'A' from t",
  );
});
