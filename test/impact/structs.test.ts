import { expect, test } from '@jest/globals';
import { impactOf, staging, summary } from './project.js';

const latest = (from) =>
  `select kept.* from (select array_agg(t order by days desc limit 1)[offset(0)] kept from ${from} t group by member_id)`;
const packed = (fields, config = '') => `${config}select loan_id, struct(${fields}) as s from {{ ref('raw_loans') }}`;

const SOURCE = "{{ source('desk', 'returns') }}";
const PROJECT = {
  'models/sources.yml': 'sources:\n  - name: desk\n    tables:\n      - name: returns\n',
  'models/latest.sql': latest("{{ ref('stg_loans') }}"),
  'models/latest_fine.sql': "select fine from {{ ref('latest') }}",
  'models/hashed.sql': "select loan_id, to_json_string(t) as doc from {{ ref('stg_loans') }} t",
  'models/packed.sql': packed('days, fine'),
  'models/packed_days.sql': "select s.days from {{ ref('packed') }}",
  'models/spread.sql': "select s.* from {{ ref('packed') }}",
  'models/spread_fine.sql': "select fine from {{ ref('spread') }}",
  'models/returned.sql': `select member_id, days from ${SOURCE}`,
};

const effects = async (change, extra = {}) => summary(await impactOf(change, { ...PROJECT, ...extra }, 'bigquery'));

test('a new column passes through a picked row, and changes the hash of a whole one', async () => {
  expect(await effects(staging('fine\n', 'fine, waived\n'))).toEqual({
    stg_loans: '+waived',
    loans: '+waived',
    latest: '+waived',
    hashed: '~doc',
  });
});

test('a dropped column breaks its reader behind a picked row', async () => {
  expect(await effects(staging(',\n  fine', ''))).toMatchObject({
    latest: '-fine',
    latest_fine: expect.stringContaining('fails'),
  });
});

test("a changed field reaches only that field's readers", async () => {
  expect(await effects({ 'models/packed.sql': packed('days, fine + 1 as fine') })).toEqual({
    packed: '~s',
    spread: '~*',
    spread_fine: '~fine',
  });
});

test('a dropped field breaks its readers in other models', async () => {
  const found = await effects({ 'models/packed.sql': packed('waived') });
  expect([found.packed_days, found.spread_fine]).toEqual(['fails', 'fails']);
});

test('a field dropped from a table that keeps its rows is in doubt', async () => {
  const config = "{{ config(materialized='incremental') }}";
  const found = await effects(
    { 'models/packed.sql': packed('fine', config) },
    { 'models/packed.sql': packed('days, fine', config) },
  );
  expect(found.packed_days).toMatch(/^unknown/);
});

test('deduplicating a source removes none of the columns that were read from it', async () => {
  expect(await effects({ 'models/returned.sql': latest(SOURCE) })).toEqual({ returned: 'rows +*' });
});

test('columns left to a struct whose fields are not known are in doubt, not removed', async () => {
  expect(await effects({ 'models/returned.sql': `select detail.* from ${SOURCE}` })).toEqual({
    returned: 'unknown ~member_id ~days +*',
  });
});

test('a pseudo-column beside a star is a new column, and no duplicate', async () => {
  const star = (more) => ({ 'models/returned.sql': `select *${more} from ${SOURCE}` });
  expect(await effects(star(', _file_name'), star(''))).toEqual({ returned: '+_file_name' });
});
