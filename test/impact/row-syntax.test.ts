import { expect, test } from '@jest/globals';
import { impactOf, named, staging, summary } from './project.js';

const RUNS = `select member_id, worst from {{ ref('loans') }} match_recognize (
  partition by member_id order by loan_id measures max(long.fine) as worst
  pattern (long{2,}) define long as days > 14)`;
const MARKED = `select l.loan_id, m.branch from {{ ref('loans') }} l, {{ ref('members') }} m
  where l.member_id = m.member_id (+)`;

test.each([
  ["a measure's source", 'fine', '-fine as fine', '~worst'],
  ["a definition's source", 'days', 'days * 2 as days', 'rows'],
])('a change to %s passes through MATCH_RECOGNIZE', async (_, from, to, effect) => {
  expect(summary(await impactOf(staging(from, to), { 'models/runs.sql': RUNS })).runs).toBe(effect);
});

test('a column that only a definition reads cannot be dropped', async () => {
  const impact = await impactOf(staging('  days,\n', ''), { 'models/runs.sql': RUNS });
  expect(named(impact.models, 'runs').faults).toMatchObject([{ code: 'missing-column', column: 'days', line: 3 }]);
});

test('removing (+) changes the rows, and writing it as a left join changes nothing', async () => {
  const editTo = (sql) => impactOf({ 'models/both.sql': sql }, { 'models/both.sql': MARKED });
  const inner = MARKED.replace(' (+)', '');
  expect(summary(await editTo(inner))).toEqual({ both: 'rows' });
  expect((await editTo(inner.replace('l, ', 'l left join ').replace('where', 'on'))).verdict).toBe('no-change');
});

const RAW = "{{ ref('raw_loans') }}";
const verdictOf = async (before: string, after: string, dialect: string) =>
  (await impactOf({ 'models/m.sql': after }, { 'models/m.sql': before }, dialect)).verdict;

test.each([
  [`select sum(fine) over w as s from ${RAW}`, 'breaking'],
  [`select sum(fine) over w as s from (select fine from ${RAW} window w as (order by days))`, 'unknown'],
  [`select sum(fine) over w as s from ${RAW} window v as (), w as (v)`, 'no-change'],
])('a named window must be defined: %s', async (sql, verdict) => {
  expect(await verdictOf(`select sum(fine) over () as s from ${RAW}`, sql, 'bigquery')).toBe(verdict);
});

test('the null row of an outer join is not a row of nulls, though their fields are alike', async () => {
  const joined = (item: string) =>
    `select ${item} from ${RAW} l left join {{ ref('members') }} m on l.days = m.member_id`;
  const both = (read: string) =>
    [`select ${read} from (${joined('m')})`, `select ${read} from (${joined('m.*')}) m`] as const;
  expect(await verdictOf(...both('to_json_string(m) as doc'), 'bigquery')).toBe('changes-data');
  const first = 'array_agg(m ignore nulls limit 1)[offset(0)].branch';
  expect(await verdictOf(...both(first), 'bigquery')).toBe('changes-data');
  expect(await verdictOf(...both('m.branch'), 'bigquery')).toBe('no-change');
});

test.each([
  ['trino', 'cast(fine as int)', 'fine::int', 'unknown'],
  ['athena', 'coalesce(fine, 0)', 'ifnull(fine, 0)', 'unknown'],
  ['bigquery', 'coalesce(fine, 0)', 'nvl(fine, 0)', 'unknown'],
  ['bigquery', 'coalesce(fine, 0)', 'ifnull(fine, 0)', 'no-change'],
  ['trino', 'fine::int', '(fine)::int', 'no-change'],
])('on %s, respelling %s as %s is %s', async (dialect, before, after, verdict) => {
  const model = (value: string) => `select ${value} as due from ${RAW}`;
  expect(await verdictOf(model(before), model(after), dialect)).toBe(verdict);
});

test('ordering by a column called `name` is not BY NAME', async () => {
  const sql = `select fine as name from ${RAW}`;
  expect(await verdictOf(sql, `${sql} order by name`, 'trino')).toBe('no-change');
});
