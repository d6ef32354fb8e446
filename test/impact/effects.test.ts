import { describe, expect, test } from '@jest/globals';
import { estateOf, impactOf, LIBRARY, named, staging, summary } from './project.js';

const SOURCES = 'sources:\n  - name: raw\n    tables:\n      - name: cards\n';
const CARDS = { 'models/sources.yml': SOURCES, 'models/cards.sql': "select * from {{ source('raw', 'cards') }}" };
const FINE_CHANGES = { stg_loans: '~fine', loans: '~fine', income: '~gross' };
const FINE_DOUBLED = staging('fine', 'fine * 2 as fine');

describe('reach', () => {
  test.each([
    ['a value reaches only its readers', FINE_DOUBLED, 'changes-data', FINE_CHANGES],
    [
      'a filtered value moves rows',
      staging('days', 'days + 1 as days'),
      'changes-data',
      { stg_loans: '~days', loans: '~days', late: 'rows' },
    ],
    [
      'a new column follows stars',
      staging('days', 'days, waived'),
      'additive',
      { stg_loans: '+waived', loans: '+waived' },
    ],
    [
      'a macro edit',
      { 'macros/vat.sql': '{% macro vat(amount) %}{{ amount }} * 1.1{% endmacro %}' },
      'changes-data',
      { income: '~gross' },
    ],
    ['a var edit', { 'dbt_project.yml': 'name: library\nvars:\n  late_days: 7\n' }, 'changes-data', { late: 'rows' }],
    [
      'a seed cell',
      { 'seeds/raw_loans.csv': LIBRARY['seeds/raw_loans.csv'].replace(',6,', ',7,') },
      'changes-data',
      { raw_loans: '~fine', ...FINE_CHANGES },
    ],
    [
      'a seed row',
      { 'seeds/members.csv': `${LIBRARY['seeds/members.csv']}3,east\n` },
      'changes-data',
      { members: 'rows' },
    ],
    [
      'a seed column, put first',
      { 'seeds/members.csv': 'age,member_id,branch\n9,1,north\n8,2,south\n' },
      'breaking',
      { members: 'fails +age' },
    ],
    [
      'seed rows in another order',
      { 'seeds/members.csv': 'member_id,branch\r\n2,south\r\n1,north\r\n' },
      'no-change',
      {},
    ],
    [
      "a seed column's type",
      {
        'dbt_project.yml': `${LIBRARY['dbt_project.yml']}seeds:\n  library:\n    members:\n      +column_types: {branch: char(9)}\n`,
      },
      'changes-data',
      { members: '~branch' },
    ],
    [
      'a ref that skips a pass-through model',
      { 'models/late.sql': LIBRARY['models/late.sql'].replace("'loans'", "'stg_loans'") },
      'no-change',
      {},
    ],
    [
      'logic moved into a new model',
      {
        'models/overdue.sql': "select loan_id, days from {{ ref('loans') }} where days > {{ var('late_days') }}",
        'models/late.sql': "select loan_id from {{ ref('overdue') }}",
      },
      'additive',
      { overdue: '+loan_id +days' },
    ],
  ])('%s', async (_, change, verdict, models) => {
    const impact = await impactOf(change);
    expect(summary(impact)).toEqual(models);
    expect(impact.verdict).toBe(verdict);
  });

  test('a hard-coded table name carries the change too', async () => {
    const impact = await impactOf(FINE_DOUBLED, { 'models/a_copy.sql': 'select fine from db.main.loans' });
    expect(summary(impact)).toEqual({ ...FINE_CHANGES, a_copy: '~fine' });
  });

  test('the sides of a self-join can be swapped', async () => {
    const pairs = (from) => ({
      'models/x.sql': `select a.fine from ${from.replaceAll('#', "{{ ref('loans') }}")} on a.days > b.days`,
    });
    expect((await impactOf(pairs('# b join # a'), pairs('# a join # b'))).verdict).toBe('no-change');
    expect(summary(await impactOf(pairs('# a right join # b'), pairs('# a left join # b')))).toEqual({ x: 'rows' });
  });

  test('a chain of 3,000 models is followed to its end', async () => {
    const chain = Array.from({ length: 3000 }, (_, i) => [
      `models/m${i}.sql`,
      `select fine + 1 as fine from {{ ref('${i ? `m${i - 1}` : 'loans'}') }}`,
    ]);
    const impact = await impactOf(
      { 'models/m2999.sql': "select fine from {{ ref('m2998') }}" },
      Object.fromEntries(chain),
    );
    expect(summary(impact)).toEqual({ m2999: '~fine' });
  });
});

describe('open columns', () => {
  const reader = { ...CARDS, 'models/holders.sql': "select holder from {{ ref('cards') }}" };
  test.each([
    [
      'documenting a source changes nothing',
      { 'models/sources.yml': `${SOURCES}        columns: [{name: holder}]\n` },
      {},
    ],
    [
      'a column beside the star is added',
      { 'models/cards.sql': "select *, 1 as one from {{ source('raw', 'cards') }}" },
      { cards: '+one' },
    ],
    [
      'a replaced column changes',
      { 'models/cards.sql': "select * replace (trim(holder) as holder) from {{ source('raw', 'cards') }}" },
      { cards: '~holder', holders: '~holder' },
    ],
    [
      'an excluded column breaks its reader',
      { 'models/cards.sql': "select * exclude holder from {{ source('raw', 'cards') }}" },
      { cards: '-holder', holders: 'fails' },
    ],
    [
      'spelling the star out may drop columns',
      { 'models/cards.sql': "select holder from {{ source('raw', 'cards') }}" },
      { cards: 'unknown' },
    ],
    [
      'a source that points elsewhere changes rows',
      { 'models/sources.yml': `${SOURCES}        identifier: cards_v2\n` },
      { cards: 'rows', holders: 'rows' },
    ],
  ])('%s', async (_, change, models) => {
    expect(summary(await impactOf(change, reader))).toEqual(models);
  });
});

test('an alias that is lost beside open columns is doubted', async () => {
  const cards = (items) => ({ 'models/x.sql': `select ${items} from {{ source('raw', 'cards') }}` });
  expect(
    summary(await impactOf(cards('due * 2 as twice'), { ...CARDS, ...cards('fee + 1 as due, due * 2 as twice') })).x,
  ).toMatch(/^unknown/);
});

describe('stored models', () => {
  const incremental = (config, filter) => ({
    'models/ledger.sql': `{{ config(materialized='incremental', ${config}) }}select loan_id, days, fine from {{ ref('loans') }} {% if is_incremental() %}${filter}{% endif %}`,
  });
  const NEWER = 'where days > (select max(days) from {{ this }})';
  const ledger = incremental("unique_key='loan_id'", NEWER);

  test.each([
    ['a value', FINE_DOUBLED, '~fine'],
    ['its key', staging('loan_id', 'loan_id % 2 as loan_id'), 'rows'],
    ['its incremental branch', incremental("unique_key='loan_id'", NEWER.replace('>', '>=')), 'rows'],
    ['its name, which starts its history again', incremental("unique_key='loan_id', alias='book'", NEWER), 'rows'],
    ['its unique_key', incremental("unique_key='days'", NEWER), 'rows'],
  ])('an incremental model feels a change to %s', async (_, change, effect) => {
    expect(summary(await impactOf(change, ledger)).ledger).toBe(effect);
  });

  test.each([
    ['fine', 'rows'],
    ['days', '~fine'],
  ])('a snapshot that checks %s', async (checked, effect) => {
    const config = `{{ config(strategy='check', unique_key='loan_id', check_cols=['${checked}']) }}`;
    const snapshot = {
      'snapshots/kept.sql': `{% snapshot kept %}${config}select * from {{ ref('loans') }}{% endsnapshot %}`,
    };
    expect(summary(await impactOf(FINE_DOUBLED, snapshot)).kept).toBe(effect);
  });

  test.each([
    ["materialized='table'", 'no-change', '`materialized` view → table'],
    ["post_hook='grant select on {{ this }} to role bi'", 'no-change', 'hooks changed'],
    ["post_hook=after_commit('vacuum')", 'no-change', 'hooks changed'],
    ["materialized='view', post_hook='call tidy()'", 'unknown', 'hooks changed'],
  ])('config(%s) is reported', async (config, verdict, edit) => {
    const impact = await impactOf({ 'models/late.sql': `{{ config(${config}) }}${LIBRARY['models/late.sql']}` });
    expect(impact.verdict).toBe(verdict);
    expect(named(impact.models, 'late').edits).toMatchObject([{ summary: edit }]);
  });
});

describe('code that is not analysed', () => {
  const macro = (body) => ({ 'macros/tidy.sql': `{% macro tidy() %}${body}{% endmacro %}` });
  const custom = (body) => ({
    'macros/m.sql': `{% materialization view, adapter='snowflake' %}${body}{% endmaterialization %}`,
  });
  const onRunEnd = (sql) => ({ 'dbt_project.yml': `${LIBRARY['dbt_project.yml']}on-run-end: ["${sql}"]` });
  const hooked = { 'models/late.sql': `{{ config(post_hook='{{ tidy() }}') }}${LIBRARY['models/late.sql']}` };

  test.each([
    ["a hook's macro", macro('call b()'), { ...hooked, ...macro('call a()') }, 'unknown'],
    ['a macro that no hook uses', macro('delete from b'), macro('delete from a'), 'no-change'],
    ['a materialisation', custom('b'), custom('a'), 'unknown'],
    [
      "on-run-end's macro",
      macro('delete from b'),
      { ...onRunEnd('{{ tidy() }}'), ...macro('delete from a') },
      'unknown',
    ],
    ['an on-run-end grant', onRunEnd('grant usage on schema main to role bi'), {}, 'no-change'],
    ['a function', { 'functions/fee.sql': 'x * 2' }, { 'functions/fee.sql': 'x' }, 'unknown'],
  ])('an edit to %s', async (_, change, extra, verdict) => {
    expect((await impactOf(change, extra)).verdict).toBe(verdict);
  });
});

describe('explanations', () => {
  test('a column dropped from a CTE is quoted as the cause of the break', async () => {
    const wrapped = (inner) => ({
      'models/x.sql': `with c as (select ${inner} from {{ ref('loans') }}) select * exclude fine from c`,
    });
    const { faults, edits } = named((await impactOf(wrapped('days'), wrapped('days,\nfine'))).models, 'x');
    expect(faults.map(({ message }) => message)).toEqual(['Column `fine` does not exist in `c`.']);
    expect(edits).toEqual([
      {
        kind: 'column-unselected',
        column: 'fine',
        summary: 'no longer selected',
        before: { file: 'models/x.sql', line: 2, sql: 'fine' },
      },
    ]);
  });

  test('a name that could be in either open table gives inferred edges', async () => {
    const { assets } = await estateOf({ ...LIBRARY, 'models/x.sql': 'select n from erp.a.one, erp.a.two' });
    expect(named(assets, 'x').columns[0].sources.map(({ evidence }) => evidence)).toEqual(['inferred', 'inferred']);
  });

  test('an edit is quoted with its line, and readers say what they read', async () => {
    const { models } = await impactOf(FINE_DOUBLED);
    const file = 'models/stg_loans.sql';
    expect(named(models, 'stg_loans').edits).toEqual([
      {
        column: 'fine',
        kind: 'column-redefined',
        summary: 'redefined',
        before: { file, line: 5, sql: 'fine' },
        after: { file, line: 5, sql: 'fine * 2 as fine' },
      },
    ]);
    expect(named(models, 'income')).toMatchObject({
      edited: false,
      edits: [],
      via: [{ asset: 'model.library.loans', columns: ['fine'], evidence: 'parsed' }],
    });
  });

  test('a new join is named once, however many columns gain a qualifier', async () => {
    const sql =
      "select l.loan_id\nfrom {{ ref('loans') }} l\njoin {{ ref('members') }} m on m.member_id = l.member_id\nwhere l.days > 14";
    const [edit, ...rest] = named((await impactOf({ 'models/late.sql': sql })).models, 'late').edits;
    expect([edit.summary, edit.after.line, rest]).toEqual(['new join', 3, []]);
    expect(edit).toMatchObject({ kind: 'rows', step: 'join', change: 'added' });
  });

  test.each(['', ' where days > 0'])('a renamed column is a rename, downstream too%s', async (filter) => {
    const change = staging('fine', 'fine as fee');
    const { models } = await impactOf({ 'models/stg_loans.sql': change['models/stg_loans.sql'] + filter });
    for (const name of ['stg_loans', 'loans'])
      expect(named(models, name).renamed).toEqual([{ from: 'fine', to: 'fee' }]);
  });

  test('a renamed model is a rename, and its updated readers are unaffected', async () => {
    const impact = await impactOf({
      'models/stg_loans.sql': null,
      'models/base_loans.sql': LIBRARY['models/stg_loans.sql'],
      'models/loans.sql': "select * from {{ ref('base_loans') }}",
    });
    expect(impact.models.map(({ name, renamedTo, renamedFrom }) => [name, renamedTo ?? renamedFrom])).toEqual([
      ['stg_loans', 'model.library.base_loans'],
      ['base_loans', 'model.library.stg_loans'],
    ]);
  });
});
