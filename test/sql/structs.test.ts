import { describe, expect, test } from '@jest/globals';
import { analyse, compare, lineage } from './support.js';

const deduplicated = (table, order, group) =>
  `select kept.* from (select array_agg(t order by ${order} limit 1)[offset(0)] kept from ${table} t group by ${group})`;

const PAIR = 'struct(price as p, pages as n)';
const BY_FIELD = { p: 'books.price', n: 'books.pages' };
const codes = (sql, dialect = 'bigquery') => analyse(sql, dialect).problems.map(({ code }) => code);

describe('lineage by field', () => {
  test('a row picked from each group keeps its columns', () => {
    expect(lineage(deduplicated('authors', 'born desc', 'name'), 'bigquery')).toEqual({
      author_id: 'authors.author_id authors.born',
      name: 'authors.born authors.name',
      born: 'authors.born',
      '#rows': 'authors.name',
    });
  });

  test('open columns pass through a row', () => {
    const sql = deduplicated('shelf', 'depth', 'book_id');
    expect(analyse(sql, 'bigquery').openTables).toEqual(['shelf']);
    expect(lineage(`select aisle, width from (${sql})`, 'bigquery')).toEqual({
      aisle: 'shelf.aisle shelf.depth',
      width: 'shelf.depth shelf.width',
      '#rows': 'shelf.book_id',
    });
  });

  test.each(
    [
      ['bigquery', `select s.* from (select ${PAIR} as s from books)`],
      ['bigquery', `select s.p, (s).N from (select ${PAIR} as s from books)`],
      ['bigquery', `select ${PAIR}.* from books`],
      ['bigquery', 'select struct<p numeric, n int64>(price, pages).* from books'],
      ['bigquery', `select s.inner_one.* from (select struct(title, ${PAIR} as inner_one) as s from books)`],
      ['bigquery', 'select as struct price as p, pages as n from books'],
      ['bigquery', `select as value ${PAIR} from books`],
      ['bigquery', `select v.p, n from (select as value ${PAIR} from books) v`],
      ['bigquery', 'select (select as struct price as p, pages as n).* from books'],
      ['bigquery', `select (select as value ${PAIR}).* from books`],
      ['bigquery', 'select array(select as struct price as p, pages as n)[safe_offset(0)].* from books'],
      ['bigquery', `select any_value(${PAIR}).* from books`],
      ['bigquery', `select (first_value(${PAIR}) over ()).* from books`],
      ['bigquery', `select coalesce(${PAIR}, null, (price, pages)).* from books`],
      ['bigquery', `select s.* from (select ${PAIR} as s from books union all select null)`],
      [
        'bigquery',
        'select s.* except (title) replace (pages as n) from books, (select struct(1 as n, 2 as title) as s)',
        { n: 'books.pages' },
      ],
      ['bigquery', `select e.* from books, unnest([${PAIR}, struct(price, 0)]) as e with offset`],
      ['bigquery', 'select p, n from books, unnest(array<struct<p int64, n int64>>[(price, pages), (1, 2)])'],
      ['bigquery', `select e.p, n from (select array_agg(${PAIR}) as a from books) b, b.a as e`],
      ['trino', 'select r.* from (select cast(row(price, pages) as row(p decimal(9, 2), n bigint)) as r from books)'],
      ['trino', 'select p, n from books, unnest(array[cast(row(price, pages) as row(a int, b int))]) as u (p, n)'],
      ['trino', 'select cast(row(price, pages) as row(a int, b int)).* as (p, n) from books'],
      ['trino', 'select b.* as (p, n) from (select price, pages from books) b'],
      ['athena', 'select e.p, e.n from books, unnest(array[cast(row(price, pages) as row(p int, n int))]) as u (e)'],
      ['duckdb', "select s.* from (select {'p': price, 'n': pages} as s from books)"],
      ['duckdb', 'select unnest(struct_pack(p := price, n := pages)) from books'],
      ['duckdb', "select e.p, e['n'] from books, unnest([{'p': price, 'n': pages}]) as u (e)"],
      ['postgres', 'select (r).* from (select b as r from (select price as p, pages as n from books) b) x'],
      ['postgres', 'select ((array_agg(b))[1]).* from (select price as p, pages as n from books) b'],
      ['databricks', "select s.* from (select named_struct('p', price, 'n', pages) as s from books)"],
      ['databricks', `select e.* from books lateral view explode(array(${PAIR})) t as e`],
    ].map(([dialect, sql, expected = BY_FIELD]) => [dialect, sql, expected]),
  )('%s: %s', (dialect, sql, expected) => {
    expect(lineage(sql, dialect)).toEqual(expected);
  });

  test.each([
    [`select any_value(${PAIR} having max title).p from books`, 'books.price books.title'],
    [`select max_by(${PAIR}, title).p from books`, 'books.price books.title'],
    [`select if(title = 'a', ${PAIR}, struct(book_id, 1)).p from books`, 'books.book_id books.price books.title'],
    // Fields are paired by position, and those of `tags` are not known.
    [`select coalesce(${PAIR}, tags).p from books`, 'books.pages books.price books.tags'],
    [`select array_agg(distinct ${PAIR})[offset(0)].p from books`, 'books.pages books.price'],
    ['select to_json_string(a) as p from authors a', 'authors.author_id authors.born authors.name'],
    ['select name as p from (select name, born from authors) name', 'authors.born authors.name'],
    ['select _table_suffix as p from events', 'events._table_suffix'],
  ])('%s', (sql, sources) => {
    expect(lineage(sql, 'bigquery').p).toBe(sources);
  });
});

describe('faults', () => {
  test.each([
    `select s.gone from (select ${PAIR} as s from books)`,
    `select s.* except (gone) from (select ${PAIR} as s from books)`,
    `select gone from (${deduplicated('authors', 'born', 'name')})`,
    `select e.gone from books, unnest([${PAIR}]) e`,
    "select gone from books, unnest(split(title, ',')) as word",
  ])('a name that is surely not there: %s', (sql) => {
    expect(codes(sql)).toEqual(['missing-column']);
  });

  test.each([
    ['bigquery', 'select anything from (select tags.* from books)'],
    ['bigquery', 'select tags[offset(0)].*, e.anything from books, unnest(tags) e'],
    ['bigquery', `select s.anything from (select ${PAIR} as s from books union all select tags from books)`],
    ['bigquery', 'select a from authors a'],
    ['bigquery', 'select born from books as lib, `lib`.`main`.`authors`'],
    ['bigquery', "select term from unnest(['a']) as term join shelf s on term = s.term"],
    ['bigquery', 'select array(select as struct title, count(*) as n from books group by 1 order by n) as a'],
    ['bigquery', 'select s.aisle from shelf s group by s'],
    ['bigquery', 'select _partitiontime, b._file_name from books b'],
    ['trino', 'select "$path", b."$file_size" from books b'],
    ['trino', 'select tags[1], tags[2], current_path from books'],
    ['trino', 'select b.tags.x from books b group by tags'],
    ['postgres', 'select e.anything, (row(1, 2)).f1 from books, unnest(tags) e'],
    ['duckdb', 'select city from (select unnest(tags) from books)'],
  ])('none in %s: %s', (dialect, sql) => {
    expect(codes(sql, dialect)).toEqual([]);
  });

  test("a pseudo-column is an ordinary name in another's dialect", () => {
    expect(codes('select _file_name from books', 'snowflake')).toEqual(['missing-column']);
  });
});

describe('fingerprints', () => {
  const FEES = '(select book_id, day, fine * 2 as fee from loans)';
  const OPEN_FEES = '(select depth * 2 as fee, * from shelf)';

  test.each([
    [deduplicated(FEES, 'day', 'book_id'), 'fine * 2', 'fine * 3', '3'],
    [deduplicated(FEES, 'day', 'book_id'), 'by day', 'by day desc', '1,2,3'],
    [deduplicated(FEES, 'day', 'book_id'), 'group by book_id', 'group by book_id, day', 'rows'],
    [deduplicated(FEES, 'day', 'book_id'), 'offset(0)', 'offset(1)', '1,2,3'],
    [deduplicated(FEES, 'day', 'book_id'), /\bt\b/g, 'other', 'same'],
    [`select fee, aisle from (${deduplicated(OPEN_FEES, 'day', 'book_id')})`, '* 2', '* 3', '1'],
    [`select p, n from books, unnest([${PAIR}, (1, 2)])`, '(1, 2)', '(1, 3)', '2'],
    [`select p, n from books, unnest([${PAIR}, (1, 2)])`, '(1, 2)', '(1, 2), (1, 2)', 'rows'],
    [`select coalesce(${PAIR}, tags).p from books`, PAIR, 'struct(pages as n, price as p)', '1'],
    ['select to_json_string(t) as j from (select title from books) t', 'title', 'title, pages', '1'],
    [
      "select farm_fingerprint(format('%t', t)) as h from (select title, pages from books) t",
      'title, pages',
      'pages, title',
      '1',
    ],
    ['select to_json_string(struct(title as t)) as j from books', 'as t', 'as T', '1'],
    ['select array(select as struct title from books) as a', 'as struct', '', '1'],
    ['select a._table_suffix from events a, events b where a.x = 1', 'a._table', 'b._table', '1'],
  ])('%s, with %s as %s', (sql, from, to, effect) => {
    expect(compare(sql, sql.replace(from, to), 'bigquery')).toBe(effect);
  });

  test.each([
    'select any_value(price) as p, any_value(pages) as n from books',
    'select any_value(struct(price as p)).p, any_value(struct(pages as n)).n from books',
  ])('fields of one row are picked together, unlike %s', (apart) => {
    expect(compare(`select any_value(${PAIR}).* from books`, apart, 'bigquery')).not.toBe('same');
  });

  test('a row drawn at random is drawn once', () => {
    const drawn = `array_agg(${PAIR} order by rand() limit 1)[offset(0)]`;
    expect(compare(`select ${drawn}.* from books`, `select ${drawn}.p, ${drawn}.n from books`, 'bigquery')).not.toBe(
      'same',
    );
  });

  test('a struct that is taken apart again leaves no trace', () => {
    const sql = `select s.* from (select ${PAIR} as s from books)`;
    expect(compare(sql, 'select price, pages from books', 'bigquery')).toBe('same');
  });

  test('a long chain of choices between structs takes no longer than its length', () => {
    const steps = Array.from({ length: 60 }, (_, i) => `c${i + 1} as (select coalesce(s, s) as s from c${i})`);
    const sql = `with c0 as (select ${PAIR} as s from books), ${steps.join()} select s.* from c60`;
    expect(compare(sql, sql.replace('pages', 'title'), 'bigquery')).toBe('2');
  });
});
