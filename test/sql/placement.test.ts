import { expect, test } from '@jest/globals';
import { analyse, compare, lineage } from './support.js';

test.each([
  'select title from books where row_number() over (order by price) = 1',
  'select title from books where sum(price) > 1',
  'select max(sum(price)) from books group by title',
  'select title, sum(price) from books group by 1, 2',
  'select (select max(fine), 1 from loans) from books',
  'select title from books where book_id in (select * from loans)',
])('no warehouse takes %s', (sql) => {
  expect(analyse(sql).problems).toMatchObject([{ severity: 'fault', code: 'invalid-sql' }]);
});

test.each([
  'select sum(sum(price)) over () from books group by title',
  'select title, sum(price) as price from books where price > 1 group by 1',
  'select title from books where price > (select avg(price) from books)',
  'select title from books group by 1 having exists (select 1, 2 from loans where fine > max(price))',
  'select title from books where (book_id, price) in (select book_id, fine from loans)',
  'select title from books where not exists (select * from loans)',
])('%s is sound', (sql) => {
  expect(analyse(sql).problems).toEqual([]);
});

test.each([
  ['sum', 'rows 2 preceding', 'rows between 2 preceding and current row', 'same'],
  ['sum', '', 'range between unbounded preceding and current row', 'same'],
  ['sum', '', 'rows between unbounded preceding and current row', '1'],
  ['last_value', '', 'range between unbounded preceding and current row', '1'],
])('the frame of %s: "%s" and "%s"', (name, before, after, result) => {
  const windowed = (frame) => `select ${name}(fine) over (order by day ${frame}) from loans`;
  expect(compare(windowed(before), windowed(after))).toBe(result);
});

test("trunc's date part is no column", () => {
  expect(lineage('select trunc(day, month) as x from loans')).toEqual({ x: 'loans.day' });
});
