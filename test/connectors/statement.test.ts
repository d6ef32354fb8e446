import { expect, test } from '@jest/globals';
import { OPEN, outline, readsOf } from '../../src/connectors/statement/index.js';

function reads(sql, dialect = 'snowflake') {
  const { query } = outline(sql, dialect);
  const found = query && readsOf(query, (name) => ({ id: name.map(({ text }) => text).join('.'), shape: OPEN }));
  return found?.map(({ table, fromColumn = '*', toColumn = '*' }) => `${table}.${fromColumn} > ${toColumn}`);
}

test.each([
  ['create table t cluster by (a) as select a from s;', ['s.a > a']],
  ['create table t (k number(3, 0), v text) as (select a, b from s)', ['s.a > k', 's.b > v']],
  ['insert overwrite table t partition (d) select a from s', ['s.a > *']],
  ['insert into t (k) ((select a from s))', ['s.a > k']],
  ['merge into t using (select a from s) n on t.k = n.a when matched then delete', ['s.a > *']],
  ['create table t as select a + 123456789 from s', ['s.a > *']],
  ['insert into t values ((select max(a) from s))', undefined],
  ['select a from s; select b from s', undefined],
])('%s', (sql, expected) => {
  expect(reads(sql)).toEqual(expected);
});

test("a column list after BigQuery's hyphenated name is not passed over", () => {
  expect(reads('create table my-project.d.t (k int64) as select a from s', 'bigquery')).toEqual(['s.a > *']);
});
