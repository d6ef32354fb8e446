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
