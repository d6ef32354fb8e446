import { describe, expect, test } from '@jest/globals';
import { estateOf, impactOf, LIBRARY, named, staging } from './project.js';

const LOANS = "{{ ref('loans') }}";
const model = (sql) => ({ 'models/x.sql': sql });
const configured = (config, columns = 'loan_id, days') => `{{ config(${config}) }} select ${columns} from ${LOANS}`;
const verdict = async (adapter, before, after, extra = {}) =>
  (await impactOf(model(after), { ...extra, ...(before && model(before)) }, adapter)).verdict;
const built = async (adapter, sql, extra = {}) =>
  named((await estateOf({ ...LIBRARY, ...extra, ...model(sql) }, adapter)).assets, 'x');

test.each([
  ['trino', 'trino'],
  ['athena', 'athena'],
  ['databricks', 'databricks'],
  ['spark', 'spark'],
  ['glue', 'spark'],
  ['timescaledb', 'postgres'],
  ['clickhouse', 'clickhouse'],
  ['oracle', 'default'],
])('%s keeps its name, and dispatches to %s', async (adapter, prefix) => {
  const macros = 'default trino athena databricks spark postgres clickhouse generic'
    .split(' ')
    .map((each) => `{% macro ${each}__pick() %}${each}{% endmacro %}`);
  const sql = "select '{{ target.type }} {{ adapter.type() }} {{ adapter.dispatch('pick')() }}' as a";
  const { definition } = await built(adapter, sql, { 'macros/pick.sql': macros.join('') });
  expect(definition.full.sql).toBe(`select '${adapter} ${adapter} ${prefix}' as a`);
});

describe('Trino and Athena', () => {
  const table = "materialized='table'";
  const hive = `${table}, partitioned_by=['days']`;
  const iceberg = `${hive}, table_type='iceberg'`;
  const kept = "materialized='incremental', on_schema_change='append_new_columns', partitioned_by=['days']";
  const properties = `materialized='table', properties={'partitioned_by': "ARRAY['days']"}`;

  test.each([
    ['athena', hive, 'loan_id, days, fine', 'breaking'],
    ['athena', hive, 'loan_id, fine, days', 'additive'],
    ['athena', hive, 'loan_id', 'breaking'],
    ['athena', iceberg, 'loan_id, days, fine', 'additive'],
    ['athena', kept, 'loan_id, days, fine', 'unknown'],
    ['trino', properties, 'loan_id, days, fine', 'unknown'],
    ['trino', properties, 'loan_id, fine, days', 'additive'],
    ['trino', '', 'loan_id, days, fine + 1', 'breaking'],
    ['trino', '', 'loan_id, days, fine + 1 as "fine + 1"', 'additive'],
    ['trino', "materialized='ephemeral'", 'loan_id, days, fine + 1', 'additive'],
  ])('%s, with %s, selecting %s is %s', async (adapter, config, columns, expected) => {
    expect(await verdict(adapter, configured(config), configured(config, columns))).toBe(expected);
  });

  test.each([
    ['athena', "incremental_strategy='merge', unique_key='loan_id'", 'Only an Iceberg table'],
    ['athena', "table_type='iceberg'", 'cannot take the strategy insert_overwrite'],
    ['athena', "table_type='iceberg', incremental_strategy='merge'", 'needs unique_key'],
    ['athena', "table_type='iceberg', incremental_strategy='merge', unique_key='loan_id'", undefined],
    ['athena', "catalog_name='lake', incremental_strategy='merge', unique_key='loan_id'", undefined],
    ['trino', "incremental_strategy='insert_overwrite'", 'no incremental strategy insert_overwrite for trino'],
    ['trino', "incremental_strategy='merge'", undefined],
  ])('%s judges an incremental model with %s', async (adapter, config, message) => {
    const { problems } = await built(adapter, configured(`materialized='incremental', ${config}`));
    expect(problems).toMatchObject(message ? [{ severity: 'fault', message: expect.stringContaining(message) }] : []);
  });

  test.each([
    ["on_table_exists='drop'", 'no-change'],
    ["on_table_exists='skip'", 'unknown'],
    ['views_enabled=false', 'no-change'],
    ["view_security='invoker'", 'unknown'],
    ["post_hook='alter table {{ this }} execute optimize'", 'no-change'],
    ["post_hook='alter table {{ this }} execute expire_snapshots'", 'unknown'],
  ])('setting %s is %s', async (config, expected) => {
    expect(await verdict('trino', configured(table), configured(`${table}, ${config}`))).toBe(expected);
  });

  test.each([
    ['athena', 'table', 'no-change'],
    ['trino', 'view', 'no-change'],
    ['trino', 'table', 'breaking'],
  ])('on %s, a semicolon after a %s is %s', async (adapter, materialized, expected) => {
    const sql = configured(`materialized='${materialized}'`);
    expect(await verdict(adapter, sql, `${sql};`)).toBe(expected);
  });

  test.each([
    ['group by late', 'breaking'],
    ['group by 1 having late', 'breaking'],
    ['group by 1 order by late', 'additive'],
  ])('only ORDER BY sees an alias, so %s is %s', async (clauses, expected) => {
    expect(await verdict('trino', '', `select days > 14 as late from ${LOANS} ${clauses}`)).toBe(expected);
  });

  test("a seed's table is made anew, so it may gain a column", async () => {
    const change = { 'seeds/members.csv': 'member_id,branch,floor\n1,north,1\n2,south,2\n' };
    expect((await impactOf(change, {}, 'trino')).verdict).toBe('additive');
  });

  test('their aggregates are known, and one that is also a scalar elsewhere is not taken for one', async () => {
    const grouped = `select member_id, checksum(days) as c, map_union(map(array[days], array[fine])) as m from ${LOANS} group by 1`;
    expect((await built('trino', grouped)).problems).toEqual([]);
    const { problems } = await built('trino', `select member_id, approx_set(days) as s from ${LOANS}`);
    expect(problems).toMatchObject([{ code: 'ungrouped-column' }]);
  });

  test("Athena's own macros and spellings of a relation", async () => {
    const sql = `{{ config(materialized='table', table_type='iceberg') }}select {{ dbt.current_timestamp() }} as t, '{{ this.render_pure() }} {{ this.render_hive() }}' as n`;
    expect((await built('athena', sql)).definition.full.sql).toBe(
      "select cast(now() as timestamp(6)) as t, 'db.main.x `main`.`x`' as n",
    );
  });
});

describe('an adapter that we do not know', () => {
  const plain = `select loan_id, days from ${LOANS} where fine > 0`;

  test.each([
    `select loan_id, rownum as n from ${LOANS}`,
    `select loan_id, late = days - 14 from ${LOANS}`,
    `select [loan_id], [days] from ${LOANS}`,
    `select loan_id, max(days) as days from ${LOANS}`,
    `select member_id from ${LOANS} l join {{ ref('members') }} m on l.member_id = m.member_id`,
    `select loan_id from ${LOANS} where count(*) > 1`,
    `select loan_id, days from ${LOANS} limit 1 by loan_id settings max_threads = 1`,
    `select loan_id, days from ${LOANS};`,
    `select {{ on_cluster_clause() }} loan_id from ${LOANS}`,
    `select {{ adapter.get_clickhouse_cluster_name() }} loan_id from ${LOANS}`,
    configured("materialized='dictionary'"),
    configured("materialized='incremental', incremental_strategy='legacy'"),
  ])('is named, and not blamed, for %s', async (sql) => {
    const impact = await impactOf(model(sql), {}, 'clickhouse');
    expect(impact.verdict).toBe('unknown');
    expect(named(impact.models, 'x').gaps[0].message).toContain('adapter `clickhouse`');
  });

  test.each(["select 1 as a from {{ ref('gone') }}", 'select {% if %}'])('still fails on %s', async (sql) => {
    expect(await verdict('clickhouse', plain, sql)).toBe('breaking');
  });

  test('still breaks a model and a test that read a column which goes', async () => {
    const extra = {
      ...model(`with l as (select * from ${LOANS}) select days from l`),
      'tests/short.sql': `select loan_id from ${LOANS} where days < 0`,
    };
    const { models, consumers } = await impactOf(staging('  days,\n', ''), extra, 'sqlserver');
    expect(models.filter(({ fails }) => fails).map(({ name }) => name)).toEqual(expect.arrayContaining(['late', 'x']));
    expect(named(consumers, 'short').effect).toBe('breaks');
  });

  test('doubts a new test of a name that is no column, and breaks one whose column goes', async () => {
    const tested = (column) => ({
      'models/loans.yml': `models:\n  - name: loans\n    columns:\n      - {name: ${column}, data_tests: [not_null]}`,
    });
    const doubtful = await impactOf(tested('_part'), {}, 'clickhouse');
    expect([doubtful.verdict, doubtful.problems[0].message]).toEqual([
      'unknown',
      expect.stringContaining('clickhouse'),
    ]);
    const { consumers, problems } = await impactOf(staging('  days,\n', ''), tested('days'), 'clickhouse');
    expect([consumers, problems]).toMatchObject([[{ effect: 'breaks', faults: [{ column: 'days' }] }], []]);
  });

  test('may have any key in its profile', async () => {
    const { problems } = await built('clickhouse', "select '{{ target.cluster.lower() }}' as a");
    expect(problems).toMatchObject([{ severity: 'gap', code: 'missing-target' }]);
  });

  test("does not take T-SQL's alias for a column that goes, nor a keyword in a test for a column", async () => {
    expect((await impactOf(staging('days,', 'days = days + 0,'), {}, 'sqlserver')).verdict).toBe('unknown');
    const change = { 'tests/first.sql': `select loan_id from ${LOANS} where rownum < 0` };
    expect((await impactOf(change, {}, 'oracle')).verdict).toBe('unknown');
  });

  test.each([
    [`-- Fined loans\nSELECT loan_id,\n days FROM ${LOANS} WHERE fine > 0`, 'no-change'],
    [plain.replace('days', 'days, fine, days * 2 as twice'), 'additive'],
    [plain.replace('days', 'days + 1 as days'), 'changes-data'],
    [plain.replace('days', 'Days'), 'unknown'],
    [plain.replace('days', '"days"'), 'unknown'],
    [plain.replace('days', 'days, days - 1 as fine'), 'unknown'],
    [plain.replace('days', 'days, days - 1 "fine"'), 'unknown'],
    [plain.replace('days', 'days, fine').replace('where', 'sorted where'), 'unknown'],
    [plain.replace('days', 'days, arrayJoin(array(1, 2)) as n'), 'changes-data'],
    [`{{ config(sort='days') }}${plain}`, 'unknown'],
  ])('judges %s as %s', async (sql, expected) => {
    expect(await verdict('clickhouse', plain, sql)).toBe(expected);
  });

  test.each([
    ['length(days) as n', 'unknown'],
    ["length(days) as n, {{ dbt.length('fine') }} as m", 'unknown'],
    ["{{ dbt.length( 'days' ) }} as n", 'no-change'],
    ["{{ dbt.length('days') }} as n, {{ dbt.length('fine') }} as m", 'additive'],
  ])("does not take a dbt macro for its default's SQL: %s", async (items, expected) => {
    const select = (list: string) => `select ${list} from ${LOANS}`;
    expect(await verdict('sqlserver', select("{{ dbt.length('days') }} as n"), select(items))).toBe(expected);
  });

  test('with a known dialect, only what the adapter adds is in doubt', async () => {
    expect(await verdict('timescaledb', '', configured("materialized='hypertable'"))).toBe('unknown');
    expect(await verdict('postgres', '', configured("materialized='hypertable'"))).toBe('breaking');
    expect(await verdict('timescaledb', '', configured('', 'nope'))).toBe('breaking');
  });
});
