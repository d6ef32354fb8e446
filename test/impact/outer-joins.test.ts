import { expect, test } from '@jest/globals';
import { impactOf, summary } from './project.js';

const report = (join, rest, columns = 'l.loan_id, m.branch') => ({
  'models/report.sql': `select ${columns} from {{ ref('loans') }} l ${join} join {{ ref('members') }} m on m.member_id = l.member_id ${rest}`,
});

test.each([
  ['left', 'inner', "where m.branch = 'north'"],
  ['left', 'inner', 'where m.branch is not null'],
  ['left', 'inner', 'where m.member_id + l.days > 3'],
  ['left', 'inner', "where m.branch in ('north', 'south')"],
  ['left', 'inner', 'where m.member_id in (select days from db.main.stg_loans)'],
  ['right', 'inner', 'where l.days > 3'],
  ['full', 'left', 'where l.days > 3'],
])('a %s join becoming %s changes nothing %s', async (from, to, rest) => {
  expect((await impactOf(report(to, rest), report(from, rest))).verdict).toBe('no-change');
});

test.each([
  ['left', 'inner', ''],
  ['left', 'inner', 'where m.branch is null'],
  ['left', 'inner', 'where l.days > 3'],
  ['left', 'inner', "where coalesce(m.branch, 'north') = 'north'"],
  ['left', 'inner', "where m.branch = 'north' or l.days > 3"],
  ['left', 'inner', "where m.branch is distinct from 'north'"],
  ['left', 'inner', 'where m.member_id <> all (select days from db.main.stg_loans)'],
  ['left', 'inner', 'where m.member_id not in (select days from db.main.stg_loans)'],
  ['full', 'inner', 'where l.days > 3'],
])('a %s join becoming %s changes rows %s', async (from, to, rest) => {
  expect(summary(await impactOf(report(to, rest), report(from, rest)))).toEqual({ report: 'rows' });
});

test('a reader that drops the padded rows is not reached, unless a window has counted them', async () => {
  const columns = 'l.loan_id, m.branch, count(*) over () as everyone';
  const reader = (column) => `select ${column} from {{ ref('report') }} where branch = 'north'`;
  const readers = { 'models/north.sql': reader('loan_id'), 'models/share.sql': reader('everyone') };
  const impact = await impactOf(report('inner', '', columns), { ...report('left', '', columns), ...readers });
  expect(Object.keys(summary(impact)).sort()).toEqual(['report', 'share']);
});

test('a test for null that another filter implies is no change', async () => {
  const late = (filter) => ({ 'models/late.sql': `select loan_id from {{ ref('loans') }} where ${filter}` });
  expect((await impactOf(late('days > 14 and days is not null'), late('days > 14'))).verdict).toBe('no-change');
  expect((await impactOf(late('days > 14 and fine is not null'), late('days > 14'))).verdict).toBe('changes-data');
});
