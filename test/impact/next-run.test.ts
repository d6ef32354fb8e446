import { describe, expect, test } from '@jest/globals';
import { impactOf, named, staging, summary } from './project.js';

const ledger = (columns, config = '', filter = '') => ({
  'models/ledger.sql': `{{ config(materialized='incremental', unique_key='loan_id', ${config}) }}
    select ${columns} from {{ ref('loans') }} {% if is_incremental() %}${filter}{% endif %}`,
});
const reader = (sql) => ({ 'models/report.sql': `select ${sql} from {{ ref('ledger') }}` });
const history = (columns, config = "unique_key='loan_id'") => ({
  'snapshots/ledger.sql': `{% snapshot ledger %}{{ config(strategy='check', check_cols=['loan_id'], ${config}) }}
    select ${columns} from {{ ref('loans') }}{% endsnapshot %}`,
});
const APPEND = "on_schema_change='append_new_columns'";
const SYNC = "on_schema_change='sync_all_columns'";

describe('a new column under on_schema_change: ignore', () => {
  const review = (after, config = '', before = reader('loan_id')) =>
    impactOf({ ...ledger('loan_id, fine', config), ...after }, { ...ledger('loan_id', config), ...before });

  test.each([
    ['copy into @exports/ledger from {{ this }}', 'changes-data'],
    [
      "insert into audit.fines select {{ adapter.get_columns_in_relation(this) | map(attribute='name') | last }} from {{ this }}",
      'changes-data',
    ],
    ['insert into audit.fines select max(fine) from {{ this }}', 'breaking'],
  ])('under the hook %s is %s', async (hook, verdict) => {
    const impact = await impactOf(ledger('loan_id, fine', `post_hook="${hook}"`), ledger('loan_id'));
    expect(impact.verdict).toBe(verdict);
  });

  test('breaks its reader, and the command is the refresh that mends it', async () => {
    const { verdict, models, deployment } = await review(reader('loan_id, fine'));
    expect(verdict).toBe('breaking');
    expect(named(models, 'report').faults).toMatchObject([
      { column: 'fine', fix: 'Deploy it with a full refresh of `ledger`.' },
    ]);
    expect(deployment.commands).toEqual(['dbt build --select ledger report --full-refresh']);
  });

  test('or there is no command, where the model refuses one', async () => {
    const { models, deployment } = await review(reader('loan_id, fine'), 'full_refresh=false');
    expect(named(models, 'report').faults[0].fix).toMatch(/^No refresh can mend `ledger`/);
    expect(deployment.commands).toEqual([]);
  });

  test('breaks a test of it', async () => {
    const tested = { 'models/p.yml': 'models: [{ name: ledger, columns: [{ name: fine, tests: [not_null] }] }]' };
    expect((await review(tested)).consumers).toMatchObject([{ type: 'not_null', effect: 'breaks' }]);
  });

  test('is additive for a star, and for a macro that asks which columns there are', async () => {
    const asking = reader("{{ adapter.get_columns_in_relation(ref('ledger')) | map(attribute='name') | join(', ') }}");
    expect((await review({}, '', reader('*'))).verdict).toBe('additive');
    expect((await review({}, '', asking)).verdict).toBe('additive');
  });

  test.each([APPEND, 'full_refresh=true'])('is additive under %s', async (config) => {
    expect((await review(reader('loan_id, fine'), config)).verdict).toBe('additive');
  });

  test('does not reach a table beside a star over unknown columns either', async () => {
    const open = (extra) => ({
      'models/ledger.sql': `{{ config(materialized='incremental') }} select *${extra} from raw.t`,
    });
    expect(
      summary(await impactOf({ ...open(', 1 as one'), ...reader('id, one') }, { ...open(''), ...reader('id') })).report,
    ).toContain('fails');
  });
});

test('a lost column stops the run under ignore, and what follows is skipped', async () => {
  const impact = await impactOf(ledger('loan_id'), { ...ledger('loan_id, fine'), ...reader('loan_id') });
  expect(summary(impact)).toEqual({ ledger: 'fails -fine', report: 'unknown' });
});

test('under append_new_columns it stays, so its reader builds on nulls until a refresh', async () => {
  const impact = await impactOf(ledger('loan_id', APPEND), { ...ledger('loan_id, fine', APPEND), ...reader('fine') });
  expect([impact.verdict, summary(impact).report]).toEqual(['changes-data', 'unknown ~fine']);
  expect(named(impact.models, 'report').gaps[0].message).toContain('but not on fresh ones');
});

test('the query runs before a column is added', async () => {
  const filter = 'where days > (select max(days) from {{ this }})';
  const change = ledger('loan_id, days', APPEND, filter);
  expect(summary(await impactOf(change, ledger('loan_id', APPEND))).ledger).toContain('fails');
  const hook = `${APPEND}, pre_hook='alter table {{ this }} add column if not exists days int'`;
  expect(
    named((await impactOf(ledger('loan_id, days', hook, filter), ledger('loan_id', APPEND))).models, 'ledger').fails,
  ).toBe(false);
});

test.each([
  ['an incremental model', (columns) => ledger(columns, SYNC)],
  ['a snapshot', history],
])('a column of %s loses its history when it is renamed', async (_, table) => {
  const impact = await impactOf(
    { ...table('loan_id, fine as fee'), ...reader('sum(fee) as total') },
    { ...table('loan_id, fine'), ...reader('sum(fine) as total') },
  );
  expect([impact.verdict, summary(impact).report]).toEqual(['changes-data', '~total']);
});

test.each([
  ['key', history('loan_id, loan_id as id', "unique_key='id'")],
  ['marker of deletes', history('loan_id', "unique_key='loan_id', hard_deletes='new_record'")],
  [
    'name for its own column',
    history('loan_id', "unique_key='loan_id', snapshot_meta_column_names={'dbt_valid_to': 'until'}"),
  ],
])("a snapshot's table lacks its new %s, for good", async (_, change) => {
  const { models } = await impactOf(change, history('loan_id'));
  expect(models[0].faults).toMatchObject([
    { code: 'schema-change', fix: expect.stringContaining('never rebuilds a snapshot') },
  ]);
});

test('a snapshot takes a new name for dbt_updated_at as a new column', async () => {
  const renamed = "unique_key='loan_id', snapshot_meta_column_names={'dbt_updated_at': 'seen'}";
  expect((await impactOf(history('loan_id', renamed), history('loan_id'))).verdict).toBe('changes-data');
});

test("DuckDB's merge writes the query's columns, so one may go but none may come", async () => {
  const [narrow, wide] = ['loan_id', 'loan_id, fine'].map((columns) => ledger(columns, "incremental_strategy='merge'"));
  expect((await impactOf(wide, narrow, 'duckdb')).verdict).toBe('breaking');
  expect((await impactOf(narrow, wide, 'duckdb')).verdict).toBe('changes-data');
});

test('a new order of columns matters only to a strategy that writes by position', async () => {
  const reordered = (config) => impactOf(ledger('loan_id, fine, days', config), ledger('loan_id, days, fine', config));
  expect(summary(await reordered("incremental_strategy='insert_overwrite'"))).toEqual({ ledger: '~days ~fine' });
  expect((await reordered("incremental_strategy='merge'")).verdict).toBe('no-change');
});

test('a seed is loaded into the table that it has, except where the adapter replaces it', async () => {
  const wider = { 'seeds/members.csv': 'member_id,branch,age\n1,north,9\n2,south,8\n' };
  expect(summary(await impactOf(wider))).toEqual({ members: 'fails +age' });
  expect((await impactOf(wider, {}, 'bigquery')).verdict).toBe('additive');
});

test("DuckDB copies a seed by position, and every adapter keeps its table's types", async () => {
  const members = (text) => ({ 'seeds/members.csv': text });
  expect((await impactOf(members('member_id,office\n1,north\n2,south\n'), {}, 'duckdb')).verdict).toBe('changes-data');
  expect((await impactOf(members('branch,member_id\nnorth,1\nsouth,2\n'), {}, 'duckdb')).verdict).toBe('breaking');
  expect((await impactOf(members('branch,member_id\nnorth,1\nsouth,2\n'))).verdict).toBe('no-change');
  expect((await impactOf(members('member_id,branch\nm1,north\n2,south\n'))).models[0].faults).toMatchObject([
    { message: expect.stringContaining('`member_id` cannot hold the text values') },
  ]);
});

test('the default strategy may be spelled out, but a refresh on every run is other data', async () => {
  expect((await impactOf(ledger('loan_id', "incremental_strategy='merge'"), ledger('loan_id'))).verdict).toBe(
    'no-change',
  );
  expect(summary(await impactOf(ledger('loan_id', 'full_refresh=true'), ledger('loan_id')))).toEqual({
    ledger: 'rows',
  });
});

describe('columns that config names', () => {
  test.each([
    ['snowflake', "merge_update_columns=['fine']"],
    ['snowflake', "incremental_predicates=['DBT_INTERNAL_DEST.fine > 0']"],
    ['bigquery', "partition_by={'field': 'fine', 'data_type': 'int64'}"],
  ])('on %s, %s needs its column', async (dialect, config) => {
    const [before, after] = ['loan_id, fine', 'loan_id'].map((columns) => ledger(columns, `${SYNC}, ${config}`));
    expect(named((await impactOf(after, before, dialect)).models, 'ledger').faults).toMatchObject([
      { code: 'invalid-config' },
    ]);
  });

  test("a predicate's column decides the rows", async () => {
    const base = ledger('loan_id, fine', "incremental_predicates=['DBT_INTERNAL_DEST.fine > 0']");
    expect(summary(await impactOf(staging('fine', 'fine * 2 as fine'), base)).ledger).toBe('rows');
  });
});

describe('microbatch', () => {
  const batched = (input = "ref('loans')") => ({
    'models/ledger.sql': `{{ config(materialized='incremental', incremental_strategy='microbatch', event_time='loan_id',
      begin='2024-01-01', batch_size='day') }} select loan_id from {{ ${input} }}`,
  });
  const timed = (column) => ({ 'models/p.yml': `models: [{ name: loans, config: { event_time: ${column} } }]` });

  test.each([
    ['another event_time on its input', timed('fine'), 'rows'],
    ['new values in that column', staging('days', 'days + 1 as days'), 'rows'],
    ['reading the whole input', batched("ref('loans').render()"), 'rows'],
    ['the loss of that column', staging('days', 'days as age'), 'fails'],
    ['new values in another', staging('fine', 'fine + 1 as fine'), undefined],
  ])('%s', async (_, change, effect) => {
    expect(summary(await impactOf(change, { ...batched(), ...timed('days') })).ledger).toBe(effect);
  });
});

test('a test for nulls in an appended column is in doubt, unless it only warns', async () => {
  const review = (test) =>
    impactOf(
      {
        ...ledger('loan_id, fine', APPEND),
        'models/p.yml': `models: [{ name: ledger, columns: [{ name: fine, tests: [${test}] }] }]`,
      },
      ledger('loan_id', APPEND),
    );
  expect((await review('not_null')).problems).toMatchObject([{ code: 'unfilled-column' }]);
  expect((await review('{ not_null: { config: { severity: warn } } }')).verdict).toBe('additive');
});

test('the incremental branch decides what a run selects', async () => {
  const base = ledger('loan_id, fine');
  const lost = await impactOf(ledger('loan_id {% if not is_incremental() %}, fine{% endif %}'), base);
  expect([lost.verdict, lost.deployment.commands]).toEqual(['breaking', []]);
  const kept = await impactOf(ledger('loan_id {% if is_incremental() %}, fine{% endif %}'), base);
  expect(kept.verdict).toBe('changes-data');
});

test('hooks meet the stored table, and may migrate it', async () => {
  const hook = "post_hook='update {{ this }} set fine = 0'";
  expect((await impactOf(ledger('loan_id, fine', hook), ledger('loan_id'))).verdict).toBe('breaking');
  const drop = "pre_hook='alter table {{ this }} drop column if exists fine'";
  expect((await impactOf(ledger('loan_id', drop), ledger('loan_id, fine'))).verdict).toBe('changes-data');
});

test('a reader cannot undo a swap of stored columns', async () => {
  const impact = await impactOf(
    { ...ledger('loan_id, days as b, fine as a'), ...reader('b as v') },
    { ...ledger('loan_id, days as a, fine as b'), ...reader('a as v') },
  );
  expect(summary(impact).report).toBe('~v');
});

test('the command refreshes what the fix names', async () => {
  const { deployment } = await impactOf({ 'seeds/members.csv': 'member_id,branch\nm1,north\n2,south\n' });
  expect(deployment.commands).toEqual(['dbt build --select members --full-refresh']);
});
