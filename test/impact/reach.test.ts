import { expect, test } from '@jest/globals';
import { impactOf, staging, summary } from './project.js';

test('a change that comes back round a cycle of literal names is unknown', async () => {
  const files = {
    'models/seen.sql': 'select loan_id, fine from db.main.fresh',
    'models/fresh.sql':
      "select loan_id, fine from {{ ref('loans') }} where loan_id not in (select loan_id from {{ ref('seen') }})",
    'models/seen_fine.sql': "select fine from {{ ref('seen') }}",
  };
  expect(summary(await impactOf(staging('fine\n', 'fine * 2 as fine\n'), files))).toMatchObject({
    seen: 'unknown',
    seen_fine: 'unknown',
  });
});

test('a reader may take over the join of a model that the change also reaches', async () => {
  const join = "from {{ ref('loans') }} l join {{ ref('members') }} m on l.member_id = m.member_id";
  const files = {
    'models/joined.sql': `select l.*, m.branch ${join}`,
    'models/branches.sql': "select loan_id, branch from {{ ref('joined') }}",
  };
  const change = { ...staging('fine\n', 'fine, waived\n'), 'models/branches.sql': `select loan_id, branch ${join}` };
  expect((await impactOf(change, files)).verdict).toBe('additive');
});
