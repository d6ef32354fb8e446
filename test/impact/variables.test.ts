import { expect, test } from '@jest/globals';
import { impactOf, staging, summary } from './project.js';

const PARTITIONED = "materialized='incremental', partition_by={'field': 'days', 'data_type': 'int64'}";
const recent = (config: string, filter: string) => ({
  'models/recent.sql': `{{ config(${config}) }} select loan_id, days from {{ ref('stg_loans') }} ${filter}`,
});
const SINCE_LAST = '{% if is_incremental() %} where loan_id > _dbt_max_partition {% endif %}';
const headed = (header: string, filter: string) => recent(`materialized='table', sql_header="${header}"`, filter);

test.each([
  ['additive', recent(PARTITIONED, SINCE_LAST)],
  ['breaking', recent(PARTITIONED, 'where days > _dbt_max_partition')],
  ['breaking', recent("materialized='incremental'", SINCE_LAST)],
  ['breaking', recent(PARTITIONED, SINCE_LAST.replace('loan_id', 'lent'))],
  ['additive', headed('declare lo, HI int64 default 1; declare step int64;', 'where days between lo and hi + step')],
  ['breaking', headed('declare lo int64 default 1;', 'where days between lo and hi')],
])('a new model that reads a variable is %s: %j', async (verdict, model) => {
  expect((await impactOf(model, {}, 'bigquery')).verdict).toBe(verdict);
});

test('only dbt-bigquery declares the last partition', async () => {
  expect((await impactOf(recent(PARTITIONED, SINCE_LAST), {}, 'snowflake')).verdict).toBe('breaking');
});

test('the partition column decides the rows of a model that reads its last partition', async () => {
  const impact = await impactOf(staging('days,', 'days + 1 as days,'), recent(PARTITIONED, SINCE_LAST), 'bigquery');
  expect(summary(impact).recent).toBe('rows');
});

test('a change to the table that a variable is selected from makes the model unknown', async () => {
  const model = headed('declare lo int64 default (select min(gross) from db.main.income);', 'where days > lo');
  const change = { 'macros/vat.sql': '{% macro vat(amount) %}{{ amount }} * 1.3{% endmacro %}' };
  expect(summary(await impactOf(change, model, 'bigquery')).recent).toContain('unknown');
});

test("a new value for a header's variable changes rows", async () => {
  const from = (value: number) => headed(`declare lo int64 default ${value};`, 'where days > lo');
  expect(summary(await impactOf(from(2), from(1), 'bigquery'))).toEqual({ recent: 'rows' });
});
