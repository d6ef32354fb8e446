import { expect, test } from '@jest/globals';
import { readStatements } from '../../src/sql/index.js';

test.each([
  ['delete from a.t using u where t.id = u.id', 'delete', 'a.t', 'select 1 as matched from a.t, u where t.id = u.id'],
  [
    'update t set a = b is distinct from c, t.d = f(1, 2) from u',
    'update',
    't',
    'select b is distinct from c as set_0, f(1, 2) as set_1 from t, u ',
  ],
  ['update t set (a, b) = (1, 2)', 'merge', 't', undefined],
  ['insert into t (a, b) values (1, 2)', 'insert', 't', 'select * from (values (1, 2)) as inserted'],
  ['insert into t (select 1)', 'insert', 't', '(select 1)'],
  ['create or replace transient table t as select 1', 'create', 't', 'select 1'],
  ["copy (select a from t) to 'out.csv' (header)", 'export', "'out.csv'", 'select a from t'],
  ['copy into @stage/a/b from t header = true', 'export', '@stage/a/b', 'select * from t'],
  ['copy into t from s3://bucket/key', 'load', 't', undefined],
  ['create unique index i on t using btree (a)', 'alter', 't', 'select 1 as keyed from t order by a'],
  ['create or replace function s.f(v int) returns int as $$ v; $$', 'define', 's.f', undefined],
  ['with gone as (select 1) delete from t', 'unknown', undefined, undefined],
  ['vacuum t retain 0 hours', 'unknown', undefined, undefined],
  ["alter session set timezone = 'UTC'", 'unknown', undefined, undefined],
])('%s', (sql, action, target, query) => {
  const [statement, ...rest] = readStatements(sql, 'snowflake');
  expect([statement.text, statement.action, statement.target, statement.query, rest]).toEqual([
    sql,
    action,
    target,
    query,
    [],
  ]);
});

test('a script is split at its semicolons, without comments', () => {
  const statements = readStatements(
    '-- first\ngrant select on t to r;; alter table t add a int, add column "b" text default \';\'',
    'snowflake',
  );
  expect(statements).toMatchObject([{ action: 'grant' }, { action: 'add-column', columns: ['A', 'b'] }]);
});

test('text that cannot be split is one unknown statement', () => {
  expect(readStatements("select 'open;\n  grant", 'snowflake')).toEqual([
    { text: "select 'open; grant", action: 'unknown' },
  ]);
});

test.each(['truncate', 'merge into', 'analyze', 'grant reader to bob', 'insert into', 'copy t', 'comment on table'])(
  '`%s` is read to its end, though it names no table there',
  (sql) => expect(readStatements(sql, 'postgres')).toMatchObject([{ text: sql }]),
);

test.each([
  ['insert overwrite into t select 1', { action: 'overwrite', positional: true }],
  ['merge into t using u on t.a = u.a when not matched then insert', { action: 'merge', positional: true }],
  ['alter table t rename a to b', { action: 'rename-column', columns: ['a', 'b'] }],
  ['grant select (a) on t to r', { action: 'grant', target: 't', check: 'select 1 as keyed from t order by a' }],
  ['grant select t r', { action: 'unknown' }],
])('%s', (sql, facts) => expect(readStatements(sql, 'postgres')).toMatchObject([facts]));
