import { expect, test } from '@jest/globals';
import { impactOf, summary } from './project.js';

const late = (filter) => ({ 'models/late.sql': `select loan_id, days from {{ ref('loans') }} where ${filter}` });

test.each([
  ['days > 14', 'days > 14 and days > 7', 'no-change'],
  ['days > 14', 'days > 14 and days >= 14', 'no-change'],
  ['days between 7 and 14', 'days between 7 and 14 and 30 > days', 'no-change'],
  ['days >= 14', 'days >= 14 and days > 14', 'changes-data'],
  ['days > 14', 'days > 14 and days >= 15', 'changes-data'],
  ['days < 14', 'days < 14 and days <= 13', 'changes-data'],
  ['days > 14', 'days > 14 and days < 7', 'changes-data'],
  ['days > 14', 'days > 14 and fine > 7', 'changes-data'],
  ["days > '14'", "days > '14' and days > '7'", 'changes-data'],
  ['days > 14', 'days > 14 or days > 7', 'changes-data'],
])('`%s` becoming `%s` is %s', async (from, to, verdict) => {
  expect((await impactOf(late(to), late(from))).verdict).toBe(verdict);
});

test('a moved bound does not reach a reader whose own is tighter', async () => {
  const reader = (days) => `select loan_id from {{ ref('late') }} where days > ${days}`;
  const readers = { 'models/lost.sql': reader(90), 'models/due.sql': reader(10) };
  const impact = await impactOf(late('days > 7'), { ...late('days > 14'), ...readers });
  expect(summary(impact)).toEqual({ late: 'rows', due: 'rows' });
});
